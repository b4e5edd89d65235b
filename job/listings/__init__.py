"""Fetches the stories that a source lists now. The entry point is `discovery.find_listing`."""
