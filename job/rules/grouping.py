"""Groups the articles about one event into a story, by average linkage. A missed link is better than a wrong one."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import chain, islice

from job.rules.likeness import Gist, Vector, Vocabulary, dot

LEAST_LIKENESS = 0.23
LONGEST_STORY = timedelta(hours=48)
SAME_SOURCE_DISCOUNT = 0.5  # One source's articles share its style and its stock phrases.
# These keep the work linear. An article is compared only with the few recent ones that share most of its key terms,
# and with the latest one that has its title.
KEY_TERMS, RECENT, CANDIDATES = 16, 12, 4
BATCH = 5_000


class _Cluster:
    __slots__ = ("first", "last", "members", "sources", "total")

    def __init__(self, number: int, gist: Gist, vector: Vector) -> None:
        self.members, self.sources, self.total = [number], {gist.source: 1.0}, vector
        self.first = self.last = gist.time

    def likeness(self, other: "_Cluster") -> float:
        """The mean over all pairs of their articles, which is the dot product of their sums."""
        if max(self.last, other.last) - min(self.first, other.first) > LONGEST_STORY:
            return 0
        pairs = len(self.members) * len(other.members)
        same_source = dot(self.sources, other.sources) / pairs
        return dot(self.total, other.total) / pairs * (1 - SAME_SOURCE_DISCOUNT * same_source)

    def absorb(self, other: "_Cluster") -> None:
        self.members += other.members
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        for ours, theirs in ((self.total, other.total), (self.sources, other.sources)):
            ours.update({key: ours.get(key, 0) + value for key, value in theirs.items()})


def group(gists: Sequence[Gist]) -> Iterator[list[int]]:
    """Each story as its articles' places in `gists`, earliest first. Only two days' vectors are held at a time."""
    in_order = sorted(range(len(gists)), key=lambda place: gists[place].time)
    vocabulary, stories = Vocabulary(gists), dict[int, _Cluster]()
    recent: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=RECENT))
    for start in range(0, len(gists), BATCH):
        batch, links = [gists[place] for place in in_order[start : start + BATCH]], []
        for number, gist in enumerate(batch, start):
            vector = vocabulary.vector(gist)
            stories[number] = story = _Cluster(number, gist, vector)
            sharing = [recent[term] for term in sorted(vector, key=vector.__getitem__)[-KEY_TERMS:]]
            votes = Counter(chain.from_iterable(sharing))
            same_title = islice(reversed(recent.get(gist.title, ())), 1)
            for other in {*sorted(votes, key=votes.__getitem__)[-CANDIDATES:], *same_title}:
                if other in stories and (likeness := story.likeness(stories[other])) >= LEAST_LIKENESS:
                    links.append((likeness, number, other))
            for numbers in sharing:
                numbers.append(number)
        for _, number, other in sorted(links, reverse=True):
            _join(stories, number, other)
        for story in dict.fromkeys(stories.values()):
            if start + BATCH >= len(gists) or batch[-1].time - story.first > LONGEST_STORY:
                yield [in_order[number] for number in sorted(story.members)]
                for number in story.members:
                    del stories[number]


def _join(stories: dict[int, _Cluster], one: int, other: int) -> None:
    smaller, larger = sorted((stories[one], stories[other]), key=lambda story: len(story.members))
    if smaller is not larger and smaller.likeness(larger) >= LEAST_LIKENESS:
        larger.absorb(smaller)
        stories.update(dict.fromkeys(smaller.members, larger))
