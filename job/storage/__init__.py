"""Where a pass keeps its articles and state: a folder on disk, and a branch in git."""
