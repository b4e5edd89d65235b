"""What the summary says of the run as a whole: its verdict and figures, and how it compares with recent runs."""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from job.cost import bill
from job.outcomes import Run
from job.report.findings import Finding
from job.report.markdown import table
from job.state import PastRun
from job.text import count, duration, size

_BARS = "▁▂▃▄▅▆▇█"
_LONGEST_FORECAST_DAYS = 3650


def verdict(run: Run, found: Sequence[Finding]) -> str:
    if run.errors:
        return run.errors[0].title
    articles = count(run.new_articles, "new article") if run.new_articles else "No new articles"
    articles += f", {run.revised_articles:,} revised" if run.revised_articles else ""
    troubles = [finding for finding in found if finding.level != "notice"]
    if new := sum(not finding.reminder for finding in troubles):
        return f"{articles}, {count(new, 'thing needs', 'things need')} attention"
    if troubles:
        return f"{articles}, {count(len(troubles), 'known trouble')} and no new one"
    # A deleted branch looks the same as one that has never been.
    return f"{articles}, " + ("on a new results branch" if run.started_branch else "all is well")


def figures(run: Run) -> dict[str, str]:
    shown = {}
    if run.outcomes:
        healthy, reached = sum(o.status.healthy for o in run.outcomes), sum(o.reached for o in run.outcomes)
        shown["New articles"] = f"{run.new_articles:,}"
        if run.revised_articles:
            shown["Revised"] = f"{run.revised_articles:,}"
        shown["Sources healthy"] = f"{healthy:,} of {reached:,}" + (" reached" if reached < len(run.outcomes) else "")
    shown["Run time"] = duration(run.wall_s if run.wall_s < 10 else math.ceil(run.wall_s))  # Rounded up, as billed.
    if run.priced:
        shown |= {"Billed": f"{bill.billed_minutes(run.wall_s)} min", "Cost": bill.dollars(bill.cost_usd(run))}
    if run.priced and run.outcomes:
        ahead, allowance = bill.outlook(run), bill.dollars(run.settings.included_usd).removesuffix(".00")
        paid = f"{bill.dollars(ahead.usd)} of the {allowance} allowance"
        shown["Next 30 days"] = f"{ahead.minutes:,} min, free" if run.public else paid
    return shown


def remarks(run: Run) -> Iterator[str]:
    yield from run.digests_sent
    if run.settings.dry_run:
        yield "This was a dry run: nothing was stored or pushed."
    if run.priced and run.public:
        yield "A public repository pays nothing for standard runners."
    if run.settings.shard != "1/1":
        yield f"This is shard {run.settings.shard}" + (
            "; the 30-day estimate covers all shards." if run.priced else "."
        )
    if run.priced and run.outcomes and not run.public and not bill.outlook(run).settled:
        yield "The 30-day estimate is based on this run alone." + (
            " A first or catch-up pass has more to do, so expect less." if run.catching_up else ""
        )


def time_saved(run: Run) -> str:
    one_at_a_time = sum(outcome.seconds for outcome in run.outcomes)
    if one_at_a_time < run.crawl_s + 1:
        return ""
    saved, took = duration(one_at_a_time - run.crawl_s), duration(run.crawl_s)
    return f"Time saved: {saved}. Fetching took {took}, against {duration(one_at_a_time)} one source at a time."


def trends(run: Run) -> Iterator[str]:
    runs = bill.recent_runs(run, run.settings.shard)

    def row(name: str, value: Callable[[PastRun], float], show: Callable[[float], str]) -> tuple[str, ...]:
        values = list(map(value, runs))
        return name, f"`{chart(values)}`", show(values[-1]), show(median(values)), show(max(values))

    if len(runs) > 1:
        rows = [row("Run time", lambda past: past.wall_s, duration)]
        if run.priced:
            rows.append(row("Cost", lambda past: past.cost_usd, bill.dollars))
        rows.append(row("New articles", lambda past: past.new_articles, "{:,.0f}".format))
        yield table(("", f"Last {len(runs)} runs", "This run:", "Median:", "Highest:"), rows)
    yield f"{_month(run)} {_archive(run)}" if run.priced else _archive(run)


def chart(values: Sequence[float]) -> str:
    """The scale starts at zero, so that a small change looks small."""
    return "".join(_BARS[round(value / (max(values) or 1) * (len(_BARS) - 1))] for value in values)


def _month(run: Run) -> str:
    first = run.started_at.replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    runs = [past for past in (*run.history.runs, bill.past_run(run)) if past.started_at >= first]
    minutes, spent = sum(past.billed_minutes for past in runs), bill.dollars(sum(past.cost_usd for past in runs))
    return (
        f"This month so far: at least {spent}, for {count(minutes, 'minute')} in {count(len(runs), 'run')} "
        "(a killed run leaves no record)."
    )


def _archive(run: Run) -> str:
    stored, days = bill.archive_bytes(run), bill.days_until_archive_is_large(run)
    if bill.spares_the_branch(run):
        return "New articles go to release assets" + (f"; about {size(stored)} are on the branch." if stored else ".")
    holds = f"The archive holds about {size(stored)}"
    if not days or days > _LONGEST_FORECAST_DAYS:
        return f"{holds}; GitHub advises under 1 GB."
    span = count(round(days / 30), "month") if days > 60 else count(round(days) or 1, "day")
    return f"{holds}, and will reach GitHub's advised 1 GB in about {span}."
