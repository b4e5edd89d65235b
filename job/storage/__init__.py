"""Where a pass keeps its articles and state: a folder on disk, a branch in git, and release assets."""
