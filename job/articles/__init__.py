"""From a listed entry to a stored record: `identity` and `decisions` decide, and `recorder` writes."""
