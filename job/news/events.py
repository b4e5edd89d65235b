"""Articles as a reader sees them, in the summary and in a digest: by event, and marked with their topics."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain
from statistics import median_high, mode

from job import urls
from job.models import Article
from job.news.likeness import Features, stems
from job.news.sentences import is_whole
from job.news.tidying import TELLING_CHARS

HALF_LIFE = timedelta(hours=6)  # An event moves on, and a death toll or a "to vote" goes out of date.
# An article's claim to lead is multiplied by each of these that applies.
NO_SUMMARY, POOR_SUMMARY, OPINION_OR_LIVE, OTHER_LANGUAGE = 0.4, 0.7, 0.4, 0.4
HEADLINE_WORDS = 5  # A headline with fewer says little, however typical they are.
# Opinion, live blogs and the like are known by a part of the address, by a label on the headline, or because it asks.
_GENRES = (
    "live|live[- ]?(?:blog|news|ticker|updates?)|as it happened|opinions?|comment(?:ary)?|editorials?|columns?|"
    "analysis|letters|reviews?|videos?|watch|podcasts?|briefing|newsletters?|"
    "meinung|kommentar|(?:en[- ])?directo?|tribune|opini(?:ón|ão|ao|oni|e)|мнение|онлайн|رأي|مباشر|社説|社论|社論|사설"
)
_GENRE_IN_PATH = re.compile(rf"/(?:{_GENRES})/", re.I)
_GENRE_IN_TITLE = re.compile(rf"\b(?:{_GENRES})(?:[:：\]】]| [-–—|+])|[-–—|:] (?:{_GENRES})$|[?？؟]$", re.I)


@dataclass(frozen=True, slots=True, eq=False)
class Headline:
    article: Article
    """Without its text, and with its headline and summary tidied."""
    features: Features
    outlet: str
    topics: dict[str, str | None]
    """The names of the topics that it matches, each with a sentence or the words that show why."""
    watched: tuple[str, ...]
    publisher: str = ""
    """The same for all of one publisher's feeds, whatever their names."""
    fit: float = 1
    """How like the centre of its event it is."""

    @property
    def title(self) -> str:
        return self.article.title or self.article.url


@dataclass(frozen=True, eq=False)
class Event:
    """The articles of one event, earliest first."""

    headlines: Sequence[Headline]

    @cached_property
    def best_first(self) -> list[Headline]:
        """The best is a recent report that says what the others say. Of equal copies, the earliest comes first."""
        titles = {headline: set(stems(headline.article.title or "")) for headline in self.headlines}
        usage, newest = Counter(chain.from_iterable(titles.values())), max(one.article.time for one in self.headlines)
        language = mode([one.article.language for one in self.headlines if one.article.language] or [None])
        usual_fit = median_high(one.fit for one in self.headlines)

        def claim(headline: Headline) -> float:
            article, fit, title = headline.article, headline.fit, titles[headline]
            central = round(fit / usual_fit, 6) ** 2 if fit < usual_fit else 1  # Rounded, so that copies are equal.
            typical = sum(usage[stem] for stem in title) / max(len(title), HEADLINE_WORDS)
            familiar = 1 if article.language in (language, None) else OTHER_LANGUAGE
            fresh: float = 0.5 ** ((newest - article.time) / HALF_LIFE)
            return central * typical * fresh * familiar * _for_summary(article) * _for_genre(article)

        return sorted(self.headlines, key=claim, reverse=True)

    @property
    def lead(self) -> Headline:
        return self.best_first[0]

    @property
    def outlets(self) -> int:
        return len(independent(self.headlines))

    @property
    def by_title(self) -> list[list[Headline]]:
        """The articles that share each title, beginning with the lead."""
        titled: dict[str, list[Headline]] = {}
        for headline in self.best_first:
            titled.setdefault(headline.title, []).append(headline)
        return list(titled.values())


@dataclass(kw_only=True)
class News:
    events: Sequence[Event] = ()
    topics: dict[str, int] = field(default_factory=dict)
    """Every topic that is not muted, in the user's order, with its number of articles."""
    matched: int = 0
    """The new articles that match any of those."""
    watched: int = 0
    muted: int = 0
    retried: int = 0
    """The articles that are not new, but whose text is."""

    @property
    def headlines(self) -> list[Headline]:
        return [headline for event in self.events for headline in event.headlines]

    def most_covered(self, wanted: Callable[[Headline], object] = bool) -> list[Event]:
        """The events, with only their wanted articles."""
        events = (Event(kept) for event in self.events if (kept := list(filter(wanted, event.headlines))))
        return sorted(events, key=_rank, reverse=True)

    def on_topic(self, name: str) -> list[Event]:
        return self.most_covered(lambda headline: name in headline.topics)

    def on_watch(self) -> list[Event]:
        return self.most_covered(lambda headline: headline.watched)


def independent(headlines: Iterable[Headline]) -> list[Headline]:
    """The first of each publisher."""
    first: dict[str, Headline] = {}
    for headline in headlines:
        first.setdefault(headline.publisher, headline)
    return list(first.values())


def _rank(event: Event) -> tuple[int, bool, datetime]:
    has_title = any(headline.article.title for headline in event.headlines)
    return event.outlets, has_title, event.headlines[-1].article.time


def _for_summary(article: Article) -> float:
    if not (summary := article.summary):
        return NO_SUMMARY
    return 1 if len(summary) >= TELLING_CHARS and is_whole(summary) else POOR_SUMMARY


def _for_genre(article: Article) -> float:
    is_marked = _GENRE_IN_PATH.search(urls.after_origin(article.url)) or _GENRE_IN_TITLE.search(article.title or "")
    return OPINION_OR_LIVE if is_marked else 1
