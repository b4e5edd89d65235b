"""The polite client: every request of a pass goes through here."""
