"""Which certificates the HTTPS clients trust."""

import ssl
from functools import cache

import certifi


@cache
def context() -> ssl.SSLContext:
    """The system's, or those of SSL_CERT_FILE, and certifi's too, since Python on macOS may have none."""
    trusted = ssl.create_default_context()
    trusted.load_verify_locations(certifi.where())
    trusted.set_alpn_protocols(["http/1.1"])  # As in aiohttp's own context.
    return trusted
