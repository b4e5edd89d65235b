"""Recent runs as small charts, the month's cost so far, and the archive's growth."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

from job.cost import bill
from job.outcomes import Run
from job.report.markdown import table
from job.state import PastRun
from job.text import count, duration, size

_BARS = "▁▂▃▄▅▆▇█"
_LONGEST_FORECAST_DAYS = 3650


def trends(run: Run) -> Iterator[str]:
    runs = bill.recent_runs(run, run.settings.shard)

    def row(name: str, value: Callable[[PastRun], float], show: Callable[[float], str]) -> tuple[str, ...]:
        values = list(map(value, runs))
        return name, f"`{chart(values)}`", show(values[-1]), show(median(values)), show(max(values))

    if len(runs) > 1:
        rows = (
            row("Run time", lambda past: past.wall_s, duration),
            row("Cost", lambda past: past.cost_usd, bill.dollars),
            row("New articles", lambda past: past.new_articles, "{:,.0f}".format),
        )
        yield table(("", f"Last {len(runs)} runs", "This run:", "Median:", "Highest:"), rows)
    yield f"{_month(run)} {_archive(run)}"


def chart(values: Sequence[float]) -> str:
    """The scale starts at zero, so that a small change looks small."""
    return "".join(_BARS[round(value / (max(values) or 1) * (len(_BARS) - 1))] for value in values)


def _month(run: Run) -> str:
    runs = bill.this_month(run)
    minutes, spent = sum(past.billed_minutes for past in runs), bill.dollars(sum(past.cost_usd for past in runs))
    return (
        f"This month so far: at least {spent}, for {count(minutes, 'minute')} in {count(len(runs), 'run')} "
        "(a killed run leaves no record)."
    )


def _archive(run: Run) -> str:
    if bill.spares_the_branch(run):
        earlier = bill.archive_bytes(run)
        return "New articles go to release assets" + (f"; about {size(earlier)} are on the branch." if earlier else ".")
    holds, days = f"The archive holds about {size(bill.archive_bytes(run))}", bill.days_until_archive_is_large(run)
    if not days or days > _LONGEST_FORECAST_DAYS:
        return f"{holds}; GitHub advises under 1 GB."
    span = count(round(days / 30), "month") if days > 60 else count(round(days) or 1, "day")
    return f"{holds}, and will reach GitHub's advised 1 GB in about {span}."
