"""Groups the articles about each event, in three steps.

Average linkage makes small, sure groups. A large event is told from many angles, so groups whose centres are close are
joined next. Last, each article moves to the group whose centre is nearest, as in one round of k-means.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from heapq import heapify, heappop, heappush
from itertools import chain, combinations
from math import sqrt
from statistics import median

from job.news.likeness import Features, Vector, Vocabulary, dot, plus

# The least likeness for each of the three steps.
LEAST_MEAN, LEAST_BETWEEN_CENTRES, LEAST_TO_CENTRE = 0.21, 0.37, 0.23
# Centres count only where the mean is this far above that of any two articles, or a war would swallow its events.
LEAST_RELATED = 0.1
LONGEST_EVENT = timedelta(hours=48)
SAME_PUBLISHER_DISCOUNT = 0.65  # One publisher's articles share its style and its beat.
# These keep the work linear. An article is compared only with the few recent ones that share most of its key terms,
# and with the latest one that has its title.
KEY_TERMS, RECENT, CANDIDATES = 16, 20, 6
BATCH, SAMPLE = 1_000, 20

Link = tuple[int, int]
"""Two articles, each by its number in the order of time."""
_Measure = Callable[["_Group", "_Group"], float]


def group(features: Sequence[Features]) -> Iterator[dict[int, float]]:
    """Each event as its articles' places in `features`, earliest first, each with its cosine to the event's centre.

    Only two days' vectors are held at a time.
    """
    in_order = sorted(range(len(features)), key=lambda place: features[place].time)
    vocabulary, events = Vocabulary(features), _OpenEvents()
    for start in range(0, len(features), BATCH):
        batch = [features[place] for place in in_order[start : start + BATCH]]
        events.add((number, article, vocabulary.vector(article)) for number, article in enumerate(batch, start))
        is_last = start + BATCH >= len(features)
        for event in events.close(None if is_last else batch[-1].time):
            yield {in_order[number]: fit for number, fit in event.items()}


class _Group:
    """Some articles' sums, from which their likeness to any others follows."""

    __slots__ = ("first", "last", "members", "publishers", "square", "total")

    def __init__(self, number: int, article: Features, vector: Vector) -> None:
        self.members, self.publishers, self.total = {number}, {article.publisher: 1.0}, vector
        self.square = 1.0  # Of the total's length, with the terms that a vector leaves out.
        self.first = self.last = article.time

    def __len__(self) -> int:
        return len(self.members)

    def mean_likeness(self, other: "_Group") -> float:
        """Over all pairs of the two groups' articles."""
        pairs = len(self) * len(other)
        if not pairs or max(self.last, other.last) - min(self.first, other.first) > LONGEST_EVENT:
            return 0
        same_publisher = dot(self.publishers, other.publishers) / pairs
        return dot(self.total, other.total) * (1 - SAME_PUBLISHER_DISCOUNT * same_publisher) / pairs

    def centre_likeness(self, other: "_Group", least_mean: float) -> float:
        """The cosine between the sums of their vectors."""
        mean = self.mean_likeness(other)
        return mean * len(self) * len(other) / sqrt(self.square * other.square) if mean >= least_mean else 0

    def add(self, other: "_Group") -> None:
        self.square += other.square + 2 * dot(self.total, other.total)
        self.total, self.publishers = plus(self.total, other.total), plus(self.publishers, other.publishers)
        self.members |= other.members
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)

    def remove(self, other: "_Group") -> None:
        self.members -= other.members
        self.total, self.publishers = plus(self.total, other.total, -1), plus(self.publishers, other.publishers, -1)
        self.square -= other.square + 2 * dot(self.total, other.total)


class _OpenEvents:
    """The groups that later articles may still join."""

    def __init__(self) -> None:
        self._alone: dict[int, _Group] = {}
        self._home: dict[int, _Group] = {}
        self._recent = defaultdict[str, list[int]](list)  # By key term. A deque would take far more memory.

    def add(self, articles: Iterable[tuple[int, Features, Vector]]) -> None:
        links: dict[Link, float] = {}
        for number, article, vector in articles:
            self._alone[number] = alone = _Group(number, article, vector)
            self._home[number] = _Group(number, article, vector)
            for other in self._candidates(number, article.title, vector):
                if other in self._alone and (mean := alone.mean_likeness(self._alone[other])) >= LEAST_RELATED:
                    links[number, other] = mean
        # Two articles of general news are hardly alike at all, but not two that share a subject or a template.
        sample = [alone.total for alone in self._alone.values()][:: len(self._alone) // SAMPLE + 1]
        usual = median([dot(*pair) for pair in combinations(sample, 2)] or [0])
        by_centres = partial(_Group.centre_likeness, least_mean=usual + LEAST_RELATED)
        self._join([link for link, mean in links.items() if mean >= LEAST_MEAN], _Group.mean_likeness, LEAST_MEAN)
        self._join(links, by_centres, LEAST_BETWEEN_CENTRES)
        self._reassign(links, by_centres)

    def close(self, now: datetime | None) -> Iterator[dict[int, float]]:
        """Gives up the events that are over by `now`, or all."""
        for event in dict.fromkeys(self._home.values()):
            if now is None or now - event.first > LONGEST_EVENT:
                length = sqrt(event.square)
                yield {n: dot(self._alone[n].total, event.total) / length for n in sorted(event.members)}
                for number in event.members:
                    del self._home[number], self._alone[number]

    def _candidates(self, number: int, title: str, vector: Vector) -> set[int]:
        sharing = [self._recent[term] for term in sorted(vector, key=vector.__getitem__)[-KEY_TERMS:]]
        votes = Counter(chain.from_iterable(sharing))
        same_title = self._recent.get(title, [])[-1:]
        found = {*sorted(votes, key=votes.__getitem__)[-CANDIDATES:], *same_title}
        for numbers in sharing:
            numbers.append(number)
            del numbers[:-RECENT]
        return found

    def _join(self, links: Iterable[Link], measure: _Measure, least: float) -> None:
        """Joins the linked groups, the most alike first. A link is measured again if either group has grown since."""
        home = self._home

        def measured(one: int, other: int) -> tuple[float, int, int, int]:
            return -measure(home[one], home[other]), len(home[one]) + len(home[other]), one, other

        between = {frozenset((home[one], home[other])): (one, other) for one, other in links}
        queue = [measured(*link) for groups, link in between.items() if len(groups) == 2]
        heapify(queue)
        while queue:
            negated, size, one, other = heappop(queue)
            smaller, larger = sorted((home[one], home[other]), key=len)
            if smaller is larger:
                continue
            if len(smaller) + len(larger) > size:
                heappush(queue, measured(one, other))
            elif -negated >= least:
                larger.add(smaller)
                home.update(dict.fromkeys(smaller.members, larger))

    def _reassign(self, links: Iterable[Link], measure: _Measure) -> None:
        linked = defaultdict[int, list[int]](list)
        for one, other in links:
            linked[one].append(other)
            linked[other].append(one)
        for number in sorted(linked):
            alone, home = self._alone[number], self._home[number]
            homes = dict.fromkeys(self._home[other] for other in linked[number])
            offers = {event: measure(alone, event) for event in homes if event is not home and len(event) > 1}
            if max(offers.values(), default=0) >= LEAST_TO_CENTRE:
                home.remove(alone)  # Or it would vouch for itself.
                offers[home] = measure(alone, home)
                self._home[number] = nearest = max(offers, key=offers.__getitem__)
                nearest.add(alone)
