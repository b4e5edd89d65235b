"""Reading stored articles back, for `export`, `prune` and `refetch`."""
