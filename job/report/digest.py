"""A digest in HTML or Markdown, and an Atom feed. The templates escape every value, and are given no full text."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from job import __version__
from job.models import Article, Revision
from job.news import front_page
from job.news.events import Headline, News, independent
from job.report import markdown
from job.text import count, direction, one_line, timestamp

CONTENTS_FROM = 50  # A page with fewer events needs no table of contents.


def page(news: News, form: str, label: str, top: int | None, now: datetime, *, by_published: bool) -> Iterator[str]:
    """`label` names what the articles were chosen for. The heading's days go by the same date as that choice."""
    headlines = [headline for event in news.events for headline in event.headlines]
    times = [headline.article.time if by_published else headline.article.fetched_at for headline in headlines]
    first, last = (pick(times, default=now).astimezone() for pick in (min, max))
    sections = [section for section in front_page.sections(news, top) if section.entries]
    return _render(
        {"html": "digest.html", "markdown": "digest.md"}[form],
        days=_days(first.date(), last.date()),
        zone=last.tzname(),
        when=lambda headline: _local_time(headline.article.time, last.year),
        articles=len(times),
        events=len(news.events),
        outlets=len(independent(headlines)),
        sections=sections,
        has_contents=len(sections) > 1 and sum(len(section.entries) for section in sections) >= CONTENTS_FROM,
        rest="Other news" if news.topics else "Top stories",
        notes=" ".join(_notes(news, sections, is_narrowed=bool(label))),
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


def _notes(news: News, sections: Sequence[front_page.Section], *, is_narrowed: bool) -> Iterator[str]:
    """What a reader might miss, and why."""
    unheaded = [name for name in news.topics if all(section.topic != name for section in sections)]
    if (quiet := [name for name in unheaded if not news.topics[name]]) and news.events and not is_narrowed:
        yield f"Nothing on {', '.join(quiet)}."
    if elsewhere := [name for name in unheaded if news.topics[name]]:
        yield f"The articles on {', '.join(elsewhere)} are counted with stories under other headings."
    if news.muted:
        yield f"Your muted topics hide {count(news.muted, 'article')}."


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
