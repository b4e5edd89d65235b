"""What a reader looks for: queries, topics, and the events that articles are grouped into."""
