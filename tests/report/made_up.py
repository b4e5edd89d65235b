"""Runs that never happened, for the report to describe."""

from datetime import UTC, datetime, timedelta

from job.config.settings import Settings
from job.errors import SourceError
from job.outcomes import ListingReport, Load, Outcome, Run, Tally
from job.state import History, PastRun
from tests.support import source

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


def outcome(name, articles=3, response_s=2, cause=None, **more):
    """One request for the listing and one for each article, with a pause of 1 s between."""
    load = Load(articles + 1, (articles + 1) * response_s, articles)
    return Outcome(
        source=source(f"https://{name}.example/feed", id=str(name)),
        error=cause and SourceError(cause, cause.name.lower()),
        loads={f"{name}.example": load},
        **{"listing": ListingReport(read=cause is None), "tally": Tally(fetched=articles)} | more,
    )


def past(hours_ago, minutes=4, typical=True, shard="1/1", archive_bytes=1000):
    return PastRun(
        run_id=f"{hours_ago}-{shard}",
        started_at=NOW - timedelta(hours=hours_ago),
        shard=shard,
        wall_s=minutes * 60 - 20,
        billed_minutes=minutes,
        cost_usd=minutes * 0.006,
        new_articles=600,
        archive_bytes=archive_bytes,
        typical=typical,
    )


def run(*outcomes, earlier=(), wall_s=220, settings=None, **more):
    more = {"history": History(runs=tuple(earlier)), "crawl_s": max(0, wall_s - 15), "on_actions": True} | more
    return Run(
        id="now", started_at=NOW, wall_s=wall_s, outcomes=list(outcomes), settings=settings or Settings(), **more
    )
