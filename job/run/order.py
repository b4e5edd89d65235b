"""Which sources this job takes, and which it opens next."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from statistics import median

from job import urls
from job.models import Source
from job.state import History, SourceState
from job.text import hashed


def in_shard(sources: list[Source], shard: str) -> list[Source]:
    """This shard's sources. They are split by site, so that no two shards ask one publisher at once."""
    index, total = map(int, shard.split("/"))
    return [s for s in sources if total == 1 or int(hashed(urls.site(s.url)), 16) % total == index - 1]


def usual_response_s(history: History) -> Callable[[str], float]:
    """How long a host took to reply in earlier passes. A new host is taken to be a typical one."""
    paces = {host: pace.response_s for host, pace in history.paces.items()}
    typical = median(paces.values()) if paces else 1.0
    return lambda host: paces.get(host, typical)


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


class Picker(Iterator[Source]):
    """Gives sources in order, but passes over those whose host is taken while another host stands idle."""

    PER_HOST = 2  # One source can make a request while the other's listing is parsed.

    def __init__(self, sources: Iterable[Source]) -> None:
        self._left = deque(sources)
        self._open: Counter[str] = Counter()

    def __next__(self) -> Source:
        if not self._left:
            raise StopIteration
        source = next((s for s in self._left if self._open[urls.host(s.url)] < self.PER_HOST), self._left[0])
        self._left.remove(source)
        self._open[urls.host(source.url)] += 1
        return source

    def close(self, source: Source) -> None:
        self._open[urls.host(source.url)] -= 1
