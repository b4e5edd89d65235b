"""Keeps requests away from loopback, private and link-local addresses, where a runner's secrets live."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from aiohttp.abc import AbstractResolver, ResolveResult

from job.errors import Cause, SourceError

_CARRY_IPV4 = tuple(map(ip_network, ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
_AZURE_HOST = IPv4Address("168.63.129.16")  # In a public range, but hosted runners use it for internal services.


def is_private(name: str) -> bool:
    """Whether this host is localhost or a non-public IP address in any spelling. Other names are not looked up."""
    name = name.rstrip(".")
    try:
        # inet_aton reads the old spellings too, as a resolver would: 127.1, 0x7f000001, 2130706433.
        address = ip_address(name if ":" in name else socket.inet_aton(name))
    except (OSError, ValueError):
        return f".{name}".endswith(".localhost")
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return True
        carried = any(address in network for network in _CARRY_IPV4)
        address = IPv4Address(address.packed[-4:]) if carried else address.sixtofour or address
    return not address.is_global or address.is_multicast or address.is_reserved or address == _AZURE_HOST


def refuse_private(url: str) -> None:
    """Check the host as it is written, since aiohttp does not pass IP addresses to the resolver."""
    name = urlsplit(url).hostname or ""
    if is_private(name):
        raise SourceError(Cause.PRIVATE, f"{name} is a private address")


class PublicResolver(AbstractResolver):
    """Filters the DNS answer that aiohttp connects to. A separate lookup could get a different answer."""

    def __init__(self, inner: AbstractResolver) -> None:
        self._inner = inner

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        public = [found for found in await self._inner.resolve(host, port, family) if not is_private(found["host"])]
        if not public:
            raise SourceError(Cause.PRIVATE, f"{host} leads to a private address")
        return public

    async def close(self) -> None:
        await self._inner.close()
