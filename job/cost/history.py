"""The rolling history: recent runs for the trends, and each host's pace for the next pass's order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from job.models import NEVER
from job.outcomes import Load, Outcome, Run
from job.state import History, Pace, PastRun, SourceState

KEEP_RUNS_FOR = timedelta(days=35)  # Long enough to cover any calendar month.
MOST_CATCH_UP_PASSES = 3
RECENT_RUNS = 10
KEEP_PACES_FOR = timedelta(days=7)


def is_catching_up(run: Run, states: Sequence[SourceState]) -> bool:
    """Whether this pass has more to do than a usual one: it is the first, or late, or much was left over."""
    recent = [past for past in run.history.runs if past.shard == run.settings.shard][-MOST_CATCH_UP_PASSES:]
    if len(recent) == MOST_CATCH_UP_PASSES and not any(past.typical for past in recent):
        return False  # The backlog is permanent, so such passes are the usual ones.
    behind = sum(state.changed_at == NEVER or bool(state.waiting or state.missed_since) for state in states)
    return not run.history.runs or run.long_gap is not None or behind > len(states) / 4


def is_first_round(run: Run) -> bool:
    """Whether all the runs so far are of this one's fellow shards, of which the first began the history."""
    shards, total = [past.shard for past in run.history.runs], run.settings.shard_total
    return bool(shards) and all(shard != run.settings.shard and shard.endswith(f"/{total}") for shard in shards)


def slowest_push_s(history: History) -> float | None:
    """Untimed runs count too: a large reserve can leave no time for a checkpoint, and would then never shrink."""
    return max((past.push_s for past in history.runs[-RECENT_RUNS:] if past.push_s is not None), default=None)


def extended(history: History, run: PastRun, outcomes: Iterable[Outcome]) -> History:
    now = run.started_at
    old = [past for past in history.runs if now - past.started_at > KEEP_RUNS_FOR]
    uncounted = [past for past in old if past.started_at > history.counted_to]
    return replace(
        history,
        runs=(*(past for past in history.runs if past not in old), run),
        paces=_paces(history, now, outcomes),
        archive_bytes=history.archive_bytes + sum(past.archive_bytes for past in uncounted),
        counted_to=max((past.started_at for past in uncounted), default=history.counted_to),
    )


def _paces(history: History, now: datetime, outcomes: Iterable[Outcome]) -> dict[str, Pace]:
    paces = {host: pace for host, pace in history.paces.items() if now - pace.measured_at < KEEP_PACES_FOR}
    loads: defaultdict[str, Load] = defaultdict(Load)
    for outcome in outcomes:
        for host, load in outcome.loads.items():
            loads[host] += load
    for host, load in loads.items():
        if load.requests:
            measured = load.response_s / load.requests
            before = paces[host].response_s if host in paces else measured
            paces[host] = Pace(round((measured + before) / 2, 3), now.replace(microsecond=0))
    return paces
