"""What `newspool status` shows: each source, the worst first, and then the last 30 days."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import groupby
from statistics import median

from job.cost.bill import dollars
from job.health.readings import DAY_S
from job.outcomes import Status
from job.report.hints import BACKING_OFF, CONCERN_HINTS, HINTS, Hint, figures_of
from job.report.overview import chart
from job.state import History, Sign, SourceHistory
from job.text import count, duration, first_few, size, timestamp

COLUMNS = 100
DAYS = 30
WIDEST_ID = 36
_MISSED = Hint("went unread for over a day", "Passes end too soon. The summary says which limit to raise.")
Sources = Mapping[str, SourceHistory]


def as_records(sources: Sources, now: datetime) -> list[dict[str, object]]:
    return [
        {
            "id": name,
            "status": source.status,
            "concerns": source.concern_names,
            "since": source.status and timestamp(_since(source)),
            "checked_at": source.status and timestamp(source.checked_at),
            "details": _details(source),
            "stories_a_day": _stories_a_day(source, now),
        }
        for name, source in _worst_first(sources)
    ]


def as_text(sources: Sources, history: History, now: datetime) -> Iterator[str]:
    ordered, width = _worst_first(sources), min(max(map(len, ["Source", *sources])), WIDEST_ID)
    for last in history.runs[-1:]:
        yield f"As of the last run, which began {duration(max(0, (now - last.started_at).total_seconds()))} ago."
    if not history.sources:
        yield "These results do not tell of their sources yet. They will after the next pass."
    yield _columns(width, "Source", "State", "Since", f"Stories a day, last {DAYS} days", "Median")
    for worst, group in groupby(ordered, lambda item: _hints(item[1])[:1]):
        members = list(group)
        said = f"{worst[0].what}. {worst[0].hint}" if worst else "with nothing known to be wrong."
        yield from ("", *_wrapped(f"{count(len(members), 'source')} {said}"))
        for name, source in members:
            yield from _row(width, name, source, now)
    yield ""
    if troubled := [name for name, source in ordered if _hints(source)]:  # A long list's top has scrolled away.
        yield from _wrapped(f"In trouble: {len(troubled):,} of {len(sources):,} ({first_few(troubled)}).")
    yield from _wrapped(_month(history, now))


def _worst_first(sources: Sources) -> list[tuple[str, SourceHistory]]:
    def rank(item: tuple[str, SourceHistory]) -> tuple[object, ...]:
        name, source = item
        if source.error or _is_missed(source):
            return 0, not source.error, _hints(source)[0], _since(source), name
        if source.concerns:
            return 1, list(Sign).index(source.concerns[0].sign), _since(source), name
        return 2, name

    return sorted(sources.items(), key=rank)


def _hints(source: SourceHistory) -> list[Hint]:
    failure = [HINTS.get(source.cause or "", BACKING_OFF)] if source.error else [_MISSED] * _is_missed(source)
    return [*failure, *(CONCERN_HINTS[concern.sign] for concern in source.concerns)]


def _is_missed(source: SourceHistory) -> bool:
    """Whether passes have gone by for a day or more, and none has come to it."""
    read_at = source.readings[-1].at if source.readings else source.since.timestamp()
    return source.status == Status.SKIPPED and source.checked_at.timestamp() - read_at > DAY_S


def _details(source: SourceHistory) -> list[str]:
    return [*filter(None, [source.error]), *map(figures_of, source.concerns)]


def _since(source: SourceHistory) -> datetime:
    return source.concerns[0].since if source.concerns and not source.error else source.since


def _state(source: SourceHistory) -> str:
    """A healthy source's status changes from pass to pass, so it is called by one name."""
    if source.error:
        return "resting" if source.status == Status.SKIPPED else str(source.status)
    if source.concerns:
        return source.concerns[0].name
    return "healthy" if source.readings and not _is_missed(source) else "not read"


def _stories_a_day(source: SourceHistory, now: datetime) -> list[int | None]:
    """Up to today. It is None for a day on which the listing was not read."""
    stories, today = Counter[int](), int(now.timestamp()) // DAY_S
    for reading in source.readings:
        stories[reading.at // DAY_S] += reading.stories - reading.too_old
    return [stories.get(day + 1) for day in range(today - DAYS, today)]


def _row(width: int, name: str, source: SourceHistory, now: datetime) -> Iterator[str]:
    days, since = _stories_a_day(source, now), _since(source)
    known = [stories for stories in days if stories is not None]
    tallest = 3 * median([*filter(None, known)] or [0])  # A backfill or a burst would flatten all the other days.
    bars = chart([min(stories or 0, tallest) for stories in days])
    drawn = "".join(bar if n else " " if n is None else "·" for bar, n in zip(bars, days, strict=True))
    if len(name) > width:  # It is not cut, so that it can be copied.
        yield from _wrapped(name)
    cells = f"{since.day} {since:%b %Y}" if source.status else "", drawn, f"{median(known):,.0f}" if known else ""
    yield _columns(width, "" if len(name) > width else name, _state(source), *cells)
    for detail in (*_details(source), *(f"It also {what}. {hint}" for what, hint in _hints(source)[1:])):
        yield from _wrapped(detail, indent="    ")


def _columns(width: int, name: str, state: str, since: str, days: str, median: str) -> str:
    return f"{name:{width}}  {state:10}  {since:>11}  {days:{DAYS}} {median:>6}".rstrip()


def _month(history: History, now: datetime) -> str:
    runs = [run for run in history.runs if now - run.started_at < timedelta(days=DAYS)]
    minutes, articles = sum(run.billed_minutes for run in runs), sum(run.new_articles for run in runs)
    return (
        f"Last {DAYS} days: {count(len(runs), 'run')}, {count(articles, 'article')}, {count(minutes, 'minute')} and "
        f"{dollars(sum(run.cost_usd for run in runs))}. The archive holds about {size(history.archive_bytes_now)}, "
        "without any release assets."
    )


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(text, COLUMNS, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
