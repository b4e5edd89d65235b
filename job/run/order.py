"""Which sources this job takes, and which it opens next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from statistics import median

from job import urls
from job.models import Source
from job.state import History, SourceState
from job.text import hashed

OPEN_PER_HOST = 2  # One source can make a request while the other's listing is parsed.


def in_shard(sources: list[Source], shard: str) -> list[Source]:
    """This shard's sources. They are split by site, so that no two shards ask one publisher at once."""
    index, total = map(int, shard.split("/"))
    return [s for s in sources if total == 1 or int(hashed(urls.site(s.url)), 16) % total == index - 1]


def usual_response_s(history: History) -> Callable[[str], float]:
    """How long a host took to reply in earlier passes. A new host is taken to be a typical one."""
    paces = {host: pace.response_s for host, pace in history.paces.items()}
    typical = median(paces.values()) if paces else 1.0
    return lambda host: paces.get(host, typical)


def in_pass(listed: list[Source], shard: str, refetched: Container[str] | None) -> list[Source]:
    return [source for source in in_shard(listed, shard) if refetched is None or source.id in refetched]


def by_urgency(
    sources: Sequence[Source], states: Mapping[str, SourceState], response_s: Callable[[str], float], now: datetime
) -> list[Source]:
    """Sources that earlier passes missed go first. Then come the slowest hosts, which need the earliest start."""
    work_s: defaultdict[str, float] = defaultdict(float)
    for source in sources:
        host, waiting = urls.host(source.url), len(states[source.id].waiting)
        requests = 5 + min(waiting, source.max_articles)
        work_s[host] += requests * (response_s(host) + source.delay_s)
    return sorted(sources, key=lambda source: (states[source.id].missed_since or now, -work_s[urls.host(source.url)]))


def spread(sources: Iterable[Source], open_at: Counter[str]) -> Iterator[Source]:
    """In order, but past those whose host is taken while another is idle. The caller counts down those that end."""
    left = list(sources)
    while left:
        source = left.pop(next((n for n, one in enumerate(left) if open_at[urls.host(one.url)] < OPEN_PER_HOST), 0))
        open_at[urls.host(source.url)] += 1
        yield source
