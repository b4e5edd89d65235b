"""Groups the articles about each event, by average linkage. A missed link is better than a wrong one."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import chain, islice

from job.news.likeness import Features, Vector, Vocabulary, dot

LEAST_LIKENESS = 0.23
LONGEST_EVENT = timedelta(hours=48)
SAME_SOURCE_DISCOUNT = 0.5  # One source's articles share its style and its stock phrases.
# These keep the work linear. An article is compared only with the few recent ones that share most of its key terms,
# and with the latest one that has its title.
KEY_TERMS, RECENT, CANDIDATES = 16, 12, 4
BATCH = 5_000


class _Cluster:
    __slots__ = ("first", "last", "members", "sources", "total")

    def __init__(self, number: int, article: Features, vector: Vector) -> None:
        self.members, self.sources, self.total = [number], {article.source: 1.0}, vector
        self.first = self.last = article.time

    def likeness(self, other: "_Cluster") -> float:
        """The mean over all pairs of their articles, which is the dot product of their sums."""
        if max(self.last, other.last) - min(self.first, other.first) > LONGEST_EVENT:
            return 0
        pairs = len(self.members) * len(other.members)
        same_source = dot(self.sources, other.sources) / pairs
        return dot(self.total, other.total) / pairs * (1 - SAME_SOURCE_DISCOUNT * same_source)

    def absorb(self, other: "_Cluster") -> None:
        self.members += other.members
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        for ours, theirs in ((self.total, other.total), (self.sources, other.sources)):
            ours.update({key: ours.get(key, 0) + value for key, value in theirs.items()})


def group(features: Sequence[Features]) -> Iterator[list[int]]:
    """Each event as its articles' places in `features`, earliest first. Only two days' vectors are held at a time."""
    in_order = sorted(range(len(features)), key=lambda place: features[place].time)
    vocabulary, events = Vocabulary(features), dict[int, _Cluster]()
    recent: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=RECENT))
    for start in range(0, len(features), BATCH):
        batch, links = [features[place] for place in in_order[start : start + BATCH]], []
        for number, article in enumerate(batch, start):
            vector = vocabulary.vector(article)
            events[number] = event = _Cluster(number, article, vector)
            sharing = [recent[term] for term in sorted(vector, key=vector.__getitem__)[-KEY_TERMS:]]
            votes = Counter(chain.from_iterable(sharing))
            same_title = islice(reversed(recent.get(article.title, ())), 1)
            for other in {*sorted(votes, key=votes.__getitem__)[-CANDIDATES:], *same_title}:
                if other in events and (likeness := event.likeness(events[other])) >= LEAST_LIKENESS:
                    links.append((likeness, number, other))
            for numbers in sharing:
                numbers.append(number)
        for _, number, other in sorted(links, reverse=True):
            _join(events, number, other)
        for event in dict.fromkeys(events.values()):
            if start + BATCH >= len(features) or batch[-1].time - event.first > LONGEST_EVENT:
                yield [in_order[number] for number in sorted(event.members)]
                for number in event.members:
                    del events[number]


def _join(events: dict[int, _Cluster], one: int, other: int) -> None:
    smaller, larger = sorted((events[one], events[other]), key=lambda event: len(event.members))
    if smaller is not larger and smaller.likeness(larger) >= LEAST_LIKENESS:
        larger.absorb(smaller)
        events.update(dict.fromkeys(smaller.members, larger))
