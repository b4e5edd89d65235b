"""Runs `parse/`, the filters and users' own parsers in child processes, where they cannot hold up the pass."""
