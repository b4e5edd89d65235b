"""The addresses of `JOB_DIGEST_TO`. All are checked before any is sent anything."""

import hashlib
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeAlias

from job.config.settings import Settings
from job.delivery.issue import Issue
from job.errors import ConfigError, Warn

if TYPE_CHECKING:
    from job.delivery.service import Service

Address: TypeAlias = "Issue | Service"
"""Each has a `name` that shows no secret, and its `deliver` raises `DeliveryError`."""
_EXTRA = (
    "In newspool's folder, run `pip install '.[send]'`, or start it with `.ci/uv run --extra send`. "
    "On Actions, put JOB_DIGEST_TO in the `env` of the action, which then installs it."
)


def load_addresses(settings: Settings, digest_name: str, warn: Warn) -> dict[str, Address]:
    """By the key that each has in the ledger."""
    if not settings.digest_addresses:
        hint = "Set JOB_DIGEST_TO to `issue`, or to Apprise URLs. JOB_DRY_RUN=true prints the digest instead."
        raise ConfigError("The digest has no address", hint=hint)
    addresses: dict[str, Address] = {}
    for number, typed in enumerate(dict.fromkeys(settings.digest_addresses), 1):
        if typed.lower() == "issue":
            addresses["issue"] = Issue(settings.releases, digest_name, warn)
        elif "://" not in typed:
            hint = "Put spaces between addresses, and write a space within one as %20."
            raise ConfigError(f"Address {number} of JOB_DIGEST_TO is neither `issue` nor a URL", hint=hint)
        elif not find_spec("apprise"):
            raise ConfigError("JOB_DIGEST_TO needs Apprise, which is not installed", hint=_EXTRA)
        else:
            from job.delivery.service import Service

            # Slow and short, since the results may be public and the address may hold a password.
            key = hashlib.pbkdf2_hmac("sha256", typed.encode(errors="replace"), b"newspool", 100_000, 4).hex()
            addresses[key] = Service(typed, number)
    return addresses
