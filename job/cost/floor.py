"""The least time that a pass's work can take, and how much work a pass that was cut short really had."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from job import urls
from job.outcomes import Load, Outcome, Run


@dataclass(frozen=True, order=True)
class Floor:
    """The least time in which any scheduler could have done this work, and the limit that sets it."""

    seconds: float
    bound_by: Literal["in flight", "workers", "host", "cpu"]
    host: str = ""


def floor_of(run: Run, in_flight: int = 0, workers: int = 0, shares: Mapping[str, float] | None = None) -> Floor:
    """With the run's own limits, unless others are given. No change is counted on to save CPU time.

    `shares` gives, by source id, the part of its work that is left after a change.
    """
    in_flight, workers = in_flight or run.settings.max_in_flight, workers or run.settings.workers
    responses = longest_source = 0.0
    hosts: defaultdict[str, float] = defaultdict(float)
    for outcome in run.outcomes:
        share = (shares or {}).get(outcome.source.id, 1)
        longest_source = max(longest_source, share * outcome.seconds)
        for host, load in outcome.loads.items():
            responses += share * load.response_s
            hosts[host] += share * (load.response_s + load.pause_s)
    busiest = max(hosts, key=hosts.__getitem__, default="")
    return max(
        Floor(responses / in_flight, "in flight"),
        Floor(sum(hosts.values()) / workers if workers < len(run.outcomes) else 0, "workers"),
        Floor(max(hosts[busiest], longest_source), "host", busiest),
        Floor(run.cpu_s / run.cores, "cpu"),
    )


def whole_pass(run: Run) -> Run:
    """The run as it would have gone with no budget, if the work that was left is like the work that was done."""
    done = sum((load for outcome in run.outcomes for load in outcome.loads.values()), Load())
    read = [outcome for outcome in run.outcomes if outcome.listing.read]
    if not run.stopped_by or not done.requests or not read:
        return run

    def pages_left(outcome: Outcome) -> int:
        return max(0, min(outcome.waiting, outcome.source.max_articles - outcome.tally.fetched))

    usual_requests = fmean(outcome.requests + pages_left(outcome) for outcome in read)

    def finished(outcome: Outcome) -> Outcome:
        left = pages_left(outcome) if outcome.reached else max(pages_left(outcome), usual_requests - outcome.requests)
        host = max(outcome.loads, key=lambda h: outcome.loads[h].requests, default=urls.host(outcome.source.url))
        had = outcome.loads.get(host, Load())
        pace = had if had.requests else done
        pause_s = max(run.settings.host_delay_s, had.pause_s / max(1, had.requests))
        rest = Load(round(left), left * pace.response_s / pace.requests, left * pause_s)
        return replace(outcome, loads={**outcome.loads, host: had + rest})

    outcomes = list(map(finished, run.outcomes))
    whole = replace(run, outcomes=outcomes, cpu_s=run.cpu_s * sum(o.requests for o in outcomes) / done.requests)
    longer_s = max(0, floor_of(whole).seconds - run.crawl_s)
    return replace(whole, wall_s=run.wall_s + longer_s, crawl_s=run.crawl_s + longer_s)
