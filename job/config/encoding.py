"""Bytes to text, for the user's files and for what is fetched."""

from w3lib.encoding import html_to_unicode, resolve_encoding


def decoded(data: bytes, label: str | None, url: str | None = None) -> str:
    """As a browser would, but the bytes say whether it is UTF-8, since a label is often only a server's default."""
    as_utf8 = data.decode(errors="replace")
    non_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    is_utf8 = as_utf8.count("\ufffd") < non_ascii / 2  # In any other encoding, most of these would be invalid.
    other = label if label and resolve_encoding(label) != "utf-8" else ""
    return html_to_unicode(f"text/html; charset={'utf-8' if is_utf8 else other}", data, url=url)[1]
