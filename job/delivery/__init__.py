"""Sends digests, and keeps track of what each address has been sent."""
