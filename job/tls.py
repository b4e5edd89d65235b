"""Which certificates the HTTPS clients trust."""

import ssl
from pathlib import Path
from typing import Literal

import certifi


def trust() -> ssl.SSLContext | Literal[True]:
    """aiohttp's `ssl` argument: its default, or certifi's authorities where Python has none, as on macOS."""
    paths = ssl.get_default_verify_paths()
    if paths.cafile or (paths.capath and any(Path(paths.capath).glob("*"))):
        return True
    return ssl.create_default_context(cafile=certifi.where())
