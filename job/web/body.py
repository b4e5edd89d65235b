"""Unpacking a body within a limit. aiohttp would take a stream that was cut short for a whole one."""

import io
import re
import sys
import zlib

import brotli

from job.errors import Cause, SourceError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ENCODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
MOST_FRAMES = 10_000  # Empty frames add no bytes, so the byte limit would not stop them.
GZIP_MAGIC = b"\x1f\x8b"
_FRAME = re.compile(rb"\x1f\x8b|\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # gzip, zstd, or zstd's padding.


def unpack(body: bytes, encoding: str, limit: int) -> bytes:
    """Stops at `limit` + 1 bytes of content, so that the caller can tell a body that is too large."""
    try:
        if encoding in ENCODINGS:
            body = _brotli(body, limit + 1) if encoding == "br" else _frames(body, encoding, limit + 1)
        # A file such as sitemap.xml.gz is still gzip after the Content-Encoding is undone.
        return _frames(body, "gzip", limit + 1) if body.startswith(GZIP_MAGIC) and len(body) <= limit else body
    except (zlib.error, brotli.error, zstd.ZstdError, EOFError):
        raise SourceError(Cause.BROKEN, "the compressed reply is damaged or cut off") from None


def _brotli(data: bytes, most: int) -> bytes:
    stream = brotli.Decompressor()
    content: bytes = stream.process(data, output_buffer_limit=most)
    if len(content) < most and not stream.is_finished():
        raise EOFError
    return content[:most]


def _frames(data: bytes, encoding: str, most: int) -> bytes:
    """Unpack each frame in turn. Other bytes after the last frame are ignored, as browsers ignore them."""
    # Some servers send deflate without its header, whose first byte ends in 8.
    bare = encoding == "deflate" and not data.startswith(GZIP_MAGIC) and int.from_bytes(data[:1]) & 0x0F != 8
    packed, content = io.BytesIO(data), io.BytesIO()
    for _ in range(MOST_FRAMES):
        frame = zstd.ZstdDecompressor() if encoding == "zstd" else zlib.decompressobj(-15 if bare else 47)
        while not frame.eof and content.tell() < most:
            if not (piece := packed.read(16_384)):  # Small reads, since a decompressor copies its unused input.
                raise EOFError
            content.write(frame.decompress(piece, most - content.tell()))
        end = packed.seek(-len(frame.unused_data), io.SEEK_CUR)
        if content.tell() >= most or not _FRAME.match(data, end):
            return content.getvalue()
    raise SourceError(Cause.TOO_LARGE, f"compressed in more than {MOST_FRAMES:,} pieces")
