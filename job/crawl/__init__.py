"""One pass over the sources: `run` has its stages, `crawler` drives the pool, and `task` handles one source."""
