"""Addresses are judged by plain functions here. The only ones dialled are this test's own servers."""

import socket
from unittest.mock import AsyncMock

import aiohttp
import pytest

from job.errors import Cause, SourceError
from job.simulated.web import reply
from job.web import guard
from tests.web.support import error_of, get, paths, redirect

PRIVATE = """
    127.0.0.1 127.0.0.1. 127.1 0x7f.1 0x7f000001 0177.0.0.1 2130706433 0 0.0.0.0 localhost LOCALHOST. a.localhost
    10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 168.63.129.16 224.0.0.1 240.0.0.1 255.255.255.255
    [::] [::1] [0:0:0:0:0:0:0:1] [fe80::1] [fe80::1%25eth0] [fec0::1] [fd00::1] [ff02::1] [::127.0.0.1]
    [::ffff:127.0.0.1] [::ffff:7f00:1] [::ffff:0:10.0.0.1] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:a00:1::]
    jo@127.0.0.1 example.org@127.0.0.1:8080
"""
PUBLIC = "example.org localhost.example.org 10.example 172.32.0.1 [2a00::1] [::ffff:172.32.0.1] [64:ff9b::172.32.0.1]"


def resolver(*addresses):
    async def resolve(host, port, family):
        found = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [found | {"host": address} for address in addresses]

    return AsyncMock(resolve=resolve)


def is_refused(host):
    try:
        guard.refuse_private(f"http://{host}/")
    except SourceError as error:
        return error.cause is Cause.PRIVATE
    return False


def test_private_addresses_are_refused_in_every_spelling():
    assert [host for host in PRIVATE.split() if not is_refused(host)] == []


def test_public_ones_are_not():
    assert [host for host in PUBLIC.split() if is_refused(host)] == []


async def test_only_the_public_addresses_of_a_name_are_offered():
    found = await guard.PublicResolver(resolver("10.0.0.1", "172.32.0.1", "::1")).resolve("paper.test")
    assert [each["host"] for each in found] == ["172.32.0.1"]


@pytest.mark.parametrize("name", ["127.0.0.1", "paper.test"])
async def test_a_private_server_hears_nothing_unless_allowed(web, site, new_client, monkeypatch, name):
    monkeypatch.setattr(aiohttp, "DefaultResolver", lambda: resolver("127.0.0.1"))
    url = site.url().replace("127.0.0.1", name)
    cause, _ = await error_of(get(await new_client(allow_private_hosts=False), url))
    assert (cause, web.hits) == (Cause.PRIVATE, [])
    assert (await get(await new_client(allow_private_hosts=True), url)).url == url


@pytest.mark.parametrize(("path", "asked"), [("/story", ["/robots.txt", "/story", "/story"]), ("/robots.txt", None)])
async def test_a_redirect_cannot_lead_in(web, new_client, monkeypatch, path, asked):
    """Both servers are on loopback: the outer one passes for public, and the inner one is asked for as localhost."""
    monkeypatch.setattr(aiohttp, "DefaultResolver", lambda: resolver("127.0.0.1"))
    monkeypatch.setattr(guard, "is_private", lambda name, real=guard.is_private: name != "127.0.0.1" and real(name))
    client, outer, inner = await new_client(allow_private_hosts=False), web.add(), web.add()
    outer.overrides |= {"/robots.txt": reply(404), path: redirect(inner.url().replace("127.0.0.1", "localhost"))}
    for _ in range(2):
        assert await error_of(get(client, outer.url("/story"))) == (Cause.PRIVATE, "localhost is a private address")
    assert (paths(web), {hit.origin for hit in web.hits}) == (asked or [path], {outer.url("")})


async def test_a_name_that_is_not_found(new_client, monkeypatch):
    monkeypatch.setattr(aiohttp, "DefaultResolver", lambda: AsyncMock(resolve=AsyncMock(side_effect=OSError)))
    fault = await error_of(get(await new_client(allow_private_hosts=False), "https://paper.test/"))
    assert fault == (Cause.UNREACHABLE, "the host name was not found")
