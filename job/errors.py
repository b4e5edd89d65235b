"""What can go wrong. A `SourceError` costs one source or page; a `FatalError` ends the command."""

from collections.abc import Callable
from enum import StrEnum, auto
from typing import NamedTuple

from job.text import one_line, shorten


class Cause(StrEnum):
    UNREACHABLE = auto()
    CERTIFICATE = auto()
    SLOW = auto()
    BROKEN = auto()
    RATE_LIMITED = auto()
    OUT_OF_TIME = auto()
    REFUSED = auto()
    ROBOTS = auto()
    WALL = auto()
    PRIVATE = auto()
    GONE = auto()
    WITHDRAWN = auto()
    PAYWALL = auto()
    TOO_LARGE = auto()
    UNREADABLE = auto()
    EMPTY = auto()
    MISCONFIGURED = auto()
    PARSER = auto()
    BUG = auto()

    @property
    def retryable(self) -> bool:
        """Whether another try, seconds later, may succeed."""
        return self in (Cause.UNREACHABLE, Cause.SLOW, Cause.BROKEN, Cause.RATE_LIMITED)

    @property
    def transient(self) -> bool:
        """Whether a later pass may succeed."""
        return self.retryable or self in (Cause.CERTIFICATE, Cause.OUT_OF_TIME, Cause.PARSER, Cause.BUG)

    @property
    def mendable(self) -> bool:
        """Whether a page that was refused or missing is worth a few more tries."""
        return self in (Cause.REFUSED, Cause.WALL, Cause.GONE)


class SourceError(Exception):
    """One address could not be fetched or read."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(cause, message)  # Pickle rebuilds it from these when a parser process raises it.
        self.cause, self.message = cause, shorten(one_line(message), 300)  # It may quote a server, and is stored.

    def __str__(self) -> str:
        return self.message


class DeliveryError(Exception):
    """One address could not be sent its digest. The message is whole sentences, and shows no secret."""


class Notice(NamedTuple):
    """A warning for the summary that concerns no single source."""

    title: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.title}. {self.detail}".strip()


Warn = Callable[[Notice], object]


class FatalError(Exception):
    """An expected failure of the whole command: what happened, and what to do about it."""

    exit_code = 1

    def __init__(self, title: str, *details: str, hint: str = "") -> None:
        super().__init__(" ".join((f"{title}.", *details, hint)).strip())
        self.title, self.details, self.hint = title, details, hint


class ConfigError(FatalError):
    exit_code = 2


class InternalError(FatalError):
    def __init__(self, error: Exception) -> None:
        super().__init__("newspool has a bug", repr(error), hint="Please report it, with this run's log.")
