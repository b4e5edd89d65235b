"""Finds words in articles: the terms, the queries that join them, and the sentence to show."""
