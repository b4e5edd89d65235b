"""The sentences and figures that open both the Markdown and the plain summary."""

import math
from collections.abc import Iterator, Sequence

from job.cost import bill
from job.outcomes import Run
from job.report.findings import Finding
from job.text import count, duration


def verdict(run: Run, found: Sequence[Finding]) -> str:
    if run.errors:
        return run.errors[0].title
    articles = count(run.new_articles, "new article") if run.new_articles else "No new articles"
    articles += f", {run.revised_articles:,} revised" if run.revised_articles else ""
    issues = sum(finding.level != "notice" for finding in found)
    return f"{articles}, " + (f"{count(issues, 'thing needs', 'things need')} attention" if issues else "all is well")


def figures(run: Run) -> dict[str, str]:
    healthy, ahead = sum(outcome.status.healthy for outcome in run.outcomes), bill.outlook(run)
    reached = sum(outcome.reached for outcome in run.outcomes)
    shown = {
        "New articles": f"{run.new_articles:,}",
        **({"Revised": f"{run.revised_articles:,}"} if run.revised_articles else {}),
        "Sources healthy": f"{healthy:,} of {reached:,}" + (" reached" if reached < len(run.outcomes) else ""),
        "Run time": duration(run.wall_s if run.wall_s < 10 else math.ceil(run.wall_s)),  # Rounded up, as billed.
        "Billed": f"{bill.billed_minutes(run.wall_s)} min",
        "Cost": bill.dollars(bill.cost_usd(run)),
    }
    if not run.outcomes:
        return {name: shown[name] for name in ("Run time", "Billed", "Cost")}
    if run.public:
        return shown | {"Next 30 days": f"{ahead.minutes:,} min, free"}
    allowance = bill.dollars(run.settings.included_usd).removesuffix(".00")
    return shown | {"Next 30 days": f"{bill.dollars(ahead.usd)} of the {allowance} allowance"}


def remarks(run: Run) -> Iterator[str]:
    if run.settings.dry_run:
        yield "This was a dry run: nothing was stored or pushed."
    if run.started_branch:
        yield "This run started a new results branch. If there was one before, it was deleted, with its articles."
    if run.public:
        yield "A public repository pays nothing for standard runners."
    if run.settings.shard != "1/1":
        yield f"This is shard {run.settings.shard}; the 30-day estimate covers all shards."
    if run.outcomes and not run.public and not bill.outlook(run).settled:
        yield "The 30-day estimate is based on this run alone." + (
            " A first or catch-up pass has more to do, so expect less." if run.catching_up else ""
        )


def time_saved(run: Run) -> str:
    one_at_a_time = sum(outcome.seconds for outcome in run.outcomes)
    if one_at_a_time < run.crawl_s + 1:
        return ""
    saved, took = duration(one_at_a_time - run.crawl_s), duration(run.crawl_s)
    return f"Time saved: {saved}. Fetching took {took}, against {duration(one_at_a_time)} one source at a time."
