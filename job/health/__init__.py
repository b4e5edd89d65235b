"""How each source does in the long run: its failures, its history, and the concerns that come from that."""
