"""Where results live: a folder on disk and a branch in git."""
