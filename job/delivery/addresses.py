"""The addresses of `JOB_DIGEST_TO`. All are checked before any is sent anything."""

import hashlib
from importlib.util import find_spec
from typing import Protocol

from job.config.settings import Settings
from job.delivery.issue import Issue
from job.errors import ConfigError, Warn
from job.report.digest import Form

_EXTRA = (
    "In newspool's folder, run `pip install '.[send]'`, or start it with `.ci/uv run --extra send`. "
    "On Actions, put JOB_DIGEST_TO in the `env` of the action, which then installs it."
)


class Address(Protocol):
    @property
    def name(self) -> str:
        """For messages. It shows no secret."""

    @property
    def form(self) -> Form: ...

    @property
    def most_chars(self) -> int: ...

    def deliver(self, title: str, body: str) -> None:
        """Raises `DeliveryError`."""


def load_addresses(settings: Settings, digest_name: str, warn: Warn) -> dict[str, Address]:
    """By the key that each has in the ledger."""
    typed = list(dict.fromkeys(settings.digest_addresses))
    if not typed:
        hint = "Set JOB_DIGEST_TO to `issue`, or to Apprise URLs. JOB_DRY_RUN=true prints the digest instead."
        raise ConfigError("The digest has no address", hint=hint)
    addresses: dict[str, Address] = {}
    for number, one in enumerate(typed, 1):
        if one.lower() == "issue":
            addresses["issue"] = Issue(settings.releases, digest_name, warn)
        else:
            addresses[_key(one)] = _service(one, number)
    return addresses


def _service(url: str, number: int) -> Address:
    if "://" not in url:
        hint = "Put spaces between addresses, and write a space within one as %20."
        raise ConfigError(f"Address {number} of JOB_DIGEST_TO is neither `issue` nor a URL", hint=hint)
    if not find_spec("apprise"):
        raise ConfigError("JOB_DIGEST_TO needs Apprise, which is not installed", hint=_EXTRA)
    from job.delivery.service import Service

    return Service(url, number)


def _key(url: str) -> str:
    """Slow and short, since the results may be public and the address may hold a password."""
    return hashlib.pbkdf2_hmac("sha256", url.encode(errors="replace"), b"newspool", 100_000, 4).hex()
