"""Parsing in processes of its own, where a slow or fatal page cannot hold up the event loop or the pass."""
