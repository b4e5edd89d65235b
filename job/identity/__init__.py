"""The one place that decides whether two things are the same story. When in doubt, both are kept.

A story's id comes from its listed address, so no page can claim another story's id. `by_listing` settles the
exceptions: a story that has moved, and an address that is used for more than one. `by_page` has what needs the text.
"""
