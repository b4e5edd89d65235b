"""A digest in HTML or Markdown, and an Atom feed. The templates escape every value, and are given no full text."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from job import __version__
from job.models import Article, Revision
from job.news.events import Event, Headline, News
from job.report import markdown
from job.text import count, direction, one_line, timestamp

MOST_OTHERS = 5  # With `top`, so that an event from fifty papers does not fill a mail.
CONTENTS_FROM = 50  # A page with fewer events needs no table of contents.


class Section(NamedTuple):
    title: str
    topic: str | None
    articles: int
    events: Sequence[Event]
    left_out: int
    """Events that `top` leaves no room for."""


def page(news: News, form: str, label: str, top: int | None, now: datetime, *, by_published: bool) -> Iterator[str]:
    """`label` names what the articles were chosen for. The heading's days go by the same date as that choice."""
    articles = [headline.article for event in news.events for headline in event.headlines]
    times = [article.time if by_published else article.fetched_at for article in articles]
    first, last = (pick(times, default=now).astimezone() for pick in (min, max))
    sections = list(_sections(news, top))
    return _render(
        {"html": "digest.html", "markdown": "digest.md"}[form],
        days=_days(first.date(), last.date()),
        zone=last.tzname(),
        when=lambda headline: _local_time(headline.article.time, last.year),
        articles=len(times),
        events=len(news.events),
        outlets=len({headline.outlet for event in news.events for headline in event.headlines}),
        sections=sections,
        has_contents=len(sections) > 1 and sum(len(section.events) for section in sections) >= CONTENTS_FROM,
        most_others=top and MOST_OTHERS,
        quiet=[name for name, articles in news.topics.items() if not articles and not label],
        label=label,
    )


def feed(
    headlines: Sequence[Headline], label: str, archive: str, top: int | None, now: datetime, url: str | None = None
) -> Iterator[str]:
    """Its id follows from the archive's address and the label, so it stays the same from day to day."""
    title = f"News: {label}" if label else "News"
    identity = f"{archive} {title}"
    newest = sorted(headlines, key=lambda headline: headline.article.time, reverse=True)[:top]
    updated = max((_updated(headline.article) for headline in newest), default=now)
    return _render(
        "feed.xml", title=title, identity=identity, url=url, updated=updated, headlines=newest, version=__version__
    )


def _sections(news: News, top: int | None) -> Iterator[Section]:
    by_topic = [(name, name, news.on_topic(name)) for name in news.topics]
    rest = news.most_covered(lambda headline: not headline.topics)
    for title, topic, events in (*by_topic, ("Other news" if news.topics else "Top stories", None, rest)):
        if events:
            articles = sum(len(event.headlines) for event in events)
            yield Section(title, topic, articles, events[:top], len(events) - len(events[:top]))


def _days(first: date, last: date) -> str:
    if first == last:
        return f"{last:%A} {last.day} {last:%B %Y}"
    unshared = " %B %Y" if first.year != last.year else " %B" if first.month != last.month else ""
    return f"{first.day}{first.strftime(unshared)} to {last.day} {last:%B %Y}"


def _updated(article: Article) -> datetime:
    return article.revised_at if isinstance(article, Revision) else article.fetched_at


def _local_time(moment: datetime, usual_year: int) -> str:
    """A site that gives only a date is stored with midnight UTC, which is not a time to show or to convert."""
    has_time = moment.time() != time.min
    shown = moment.astimezone() if has_time else moment
    return f"{shown.day} {shown:%b}" + f" {shown:%Y}" * (shown.year != usual_year) + f" {shown:%H:%M}" * has_time


def _render(name: str, **values: object) -> Iterator[str]:
    environment = Environment(
        loader=PackageLoader("job.report"),
        autoescape=not name.endswith(".md"),
        finalize=_as_markdown if name.endswith(".md") else _printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.tests["web"] = markdown.is_web_address
    environment.filters |= {
        "count": count,
        "direction": direction,
        "timestamp": timestamp,
        "updated": _updated,
        "urn": lambda name: uuid.uuid5(uuid.NAMESPACE_URL, f"newspool:{name}").urn,
        "link": lambda headline, text: Markup(markdown.link(text, headline.article.url, 300)),
    }
    return environment.get_template(name).generate(values)


def _as_markdown(value: object) -> str:
    return value if isinstance(value, Markup) else markdown.escape(str(value))


def _printable(value: object) -> str:
    """XML cannot hold a control character, even an escaped one."""
    return value if isinstance(value, Markup) else one_line(str(value))
