"""Runs the code in `parse/` in child processes, where a slow or fatal page cannot hold up the pass."""
