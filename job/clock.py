"""The calendar. Everything that needs the date asks `clock.now()`, so a test can move it in one place."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)  # noqa: TID251
