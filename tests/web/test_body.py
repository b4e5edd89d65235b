import gzip
import random
import zlib

import brotli
import pytest

from job.errors import Cause, SourceError
from job.web.body import MOST_FRAMES, unpack, zstd

TEXT = random.Random(1).randbytes(30_000).hex().encode()


@pytest.fixture(
    params=[
        pytest.param(("gzip", gzip.compress), id="gzip"),
        pytest.param(("deflate", zlib.compress), id="deflate"),
        pytest.param(("deflate", lambda data: zlib.compress(data, wbits=-15)), id="bare deflate"),
        pytest.param(("br", lambda data: brotli.compress(data, quality=1)), id="br"),
        pytest.param(("zstd", zstd.compress), id="zstd"),
        pytest.param(("", gzip.compress), id="gzip file"),
        pytest.param(("zstd", lambda data: zstd.compress(gzip.compress(data))), id="gzip file in zstd"),
    ]
)
def packing(request):
    return request.param


def test_content_up_to_the_limit_is_whole(packing):
    encoding, pack = packing
    assert unpack(pack(TEXT), encoding, len(TEXT)) == TEXT


@pytest.mark.parametrize("size", [10_001, 1_000_000])
def test_unpacking_stops_one_byte_past_the_limit(packing, size):
    encoding, pack = packing
    assert len(unpack(pack(bytes(size)), encoding, 10_000)) == 10_001


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-1], lambda data: data[: len(data) // 2], lambda data: data[:2] + b"\xff" * 99],
    ids=["last byte", "half", "garbage"],
)
def test_damage_is_a_passing_fault(packing, damage):
    encoding, pack = packing
    with pytest.raises(SourceError) as raised:
        unpack(damage(pack(TEXT)), encoding, 10**6)
    assert raised.value.cause is Cause.BROKEN


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_frames_are_joined_and_what_follows_them_is_ignored(encoding, pack):
    assert unpack(pack(TEXT) + pack(b"") + pack(TEXT) + b"\n<!-- cached -->", encoding, 10**6) == TEXT * 2


def test_a_skippable_zstd_frame_does_not_end_the_content():
    skippable = b"\x50\x2a\x4d\x18\x02\x00\x00\x00hi"
    assert unpack((zstd.compress(TEXT) + skippable) * 2, "zstd", 10**6) == TEXT * 2


def test_empty_frames_are_bounded_too():
    assert unpack(gzip.compress(b"") * MOST_FRAMES, "gzip", 1000) == b""
    with pytest.raises(SourceError, match="more than 10,000 pieces"):
        unpack(gzip.compress(b"") * (MOST_FRAMES + 1), "gzip", 1000)


def test_a_charset_given_as_the_encoding_is_ignored():
    assert unpack(TEXT, "utf-8", 10**6) == TEXT
