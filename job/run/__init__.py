"""One pass over the sources: `stages` has its order, `crawler` drives the pool, and `task` handles one source."""
