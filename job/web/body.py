"""Unpacking a body within a limit. aiohttp would take a stream that was cut short for a whole one."""

import sys
import zlib

import brotli

from job.faults import Cause, Fault

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MAGIC = b"\x1f\x8b"


def too_large(limit: int) -> Fault:
    return Fault(Cause.TOO_LARGE, f"larger than the limit of {limit / 1e6:g} MB")


def unpack(body: bytes, encoding: str, limit: int) -> bytes:
    """At most `limit` + 1 bytes of the content, so that the caller can tell a body that is too large."""
    try:
        body = _decode(body, encoding, limit + 1)
        # A sitemap.xml.gz is a gzip file, whatever its transfer added on top.
        return _decode(body, "gzip", limit + 1) if body.startswith(GZIP_MAGIC) and len(body) <= limit else body
    except (zlib.error, brotli.error, zstd.ZstdError, EOFError):
        raise Fault(Cause.BROKEN, "the compressed reply is damaged or cut off") from None


def _decode(data: bytes, encoding: str, most: int) -> bytes:
    if encoding == "br":
        stream = brotli.Decompressor()
        content: bytes = stream.process(data, output_buffer_limit=most)
        if len(content) < most and not stream.is_finished():
            raise EOFError
        return content[:most]
    if encoding not in ("gzip", "x-gzip", "deflate", "zstd"):
        return data
    parts = bytearray()
    while True:
        # Some servers send deflate without its header, whose first byte ends in 8.
        bare = encoding == "deflate" and data[:1] != GZIP_MAGIC[:1] and int.from_bytes(data[:1]) & 0x0F != 8
        frame = zstd.ZstdDecompressor() if encoding == "zstd" else zlib.decompressobj(-15 if bare else 47)
        parts += frame.decompress(data, most - len(parts))
        if len(parts) < most and not frame.eof:
            raise EOFError
        another = frame.unused_data[:2] == data[:2]
        if len(parts) >= most or not another:
            return bytes(parts)
        data = frame.unused_data
