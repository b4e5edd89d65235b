"""Reading stored articles back, for `export`, `sync`, `send`, `prune` and `refetch`."""
