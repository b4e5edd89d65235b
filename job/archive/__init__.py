"""Reading stored articles back, for `export` and `prune`."""
