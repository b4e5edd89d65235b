"""What can go wrong. A `Fault` costs one source or page; a `Fatal` ends the command."""

from enum import Enum, auto

from job.text import one_line, shorten


class Cause(Enum):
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
    TOO_LARGE = auto()
    UNREADABLE = auto()
    EMPTY = auto()
    BUG = auto()

    @property
    def worth_retrying(self) -> bool:
        """Whether another try, seconds later, may succeed."""
        return self in (Cause.UNREACHABLE, Cause.SLOW, Cause.BROKEN, Cause.RATE_LIMITED)

    @property
    def passing(self) -> bool:
        """Whether a later pass may succeed."""
        return self.worth_retrying or self in (Cause.CERTIFICATE, Cause.OUT_OF_TIME, Cause.BUG)


class Fault(Exception):
    """One address could not be fetched or read."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(cause, message)  # Both, so that it survives the trip from a parser process.
        self.cause, self.message = cause, shorten(one_line(message), 300)  # It may quote a server, and is stored.

    def __str__(self) -> str:
        return self.message


class Fatal(Exception):
    """An expected failure of the whole command: what happened, and what to do about it."""

    exit_code = 1

    def __init__(self, title: str, *details: str, cure: str = "") -> None:
        super().__init__(" ".join((f"{title}.", *details, cure)).strip())
        self.title, self.details, self.cure = title, details, cure


class BadConfig(Fatal):
    exit_code = 2


class Bug(Fatal):
    def __init__(self, error: Exception) -> None:
        super().__init__("newspool has a bug", repr(error), cure="Please report it, with this run's log.")
