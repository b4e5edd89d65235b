"""Decisions on plain data: what to fetch, in which order, and what to remember. The time is always passed in."""
