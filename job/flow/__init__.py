"""What happens in which order: one pass, and one source within it."""
