"""A digest in each of its forms, and an Atom feed. The templates escape every value, and are given no full text."""

import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property, partial
from typing import Literal
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from job import __version__
from job.models import Article, Revision
from job.news.events import Event, Headline, News, independent
from job.news.front_page import Section
from job.report import markdown
from job.text import count, direction, first_few, one_line, timestamp

Form = Literal["html", "markdown", "chat", "text"]

CONTENTS_FROM = 50  # A page with fewer events needs no table of contents.
MOST_TOPICS_NAMED = 10
_TEMPLATES = {"html": "digest.html", "markdown": "digest.md", "chat": "chat.html", "text": "digest.txt"}
# Within @name, #12, GH-12, <!here>, [words](link) and &commat;. No service lets a backslash stop all of these.
_LIVE = re.compile(r"(?i)(?<=[@＠])|(?<=#)(?=\w)|(?<=\bGH-)(?=\d)|(?<=<)(?=[!@#])|(?<=\])(?=\()|(?<=&)(?=commat;)")
_LOOK_ALIKES = str.maketrans("*_~`", "∗ˍ∼ʼ")  # Some chats have no way to escape their markup.


@dataclass(frozen=True)
class Digest:
    news: News
    sections: Sequence[Section]
    label: str
    """What the articles were chosen for."""
    by_published: bool
    """The heading's days go by the same date as that choice."""
    now: datetime
    name: str = ""
    is_continuing: Callable[[Event], bool] = lambda _: False

    @property
    def title(self) -> str:
        return f"News digest{f' ({self.name})' if self.name else ''}, {self._days}"

    def as_page(self, form: Form) -> Iterator[str]:
        return self._render(form, str)

    def as_message(self, form: Form) -> str:
        """No text in it can mention or notify anyone, wherever it is sent."""
        signs = _LOOK_ALIKES if form == "chat" else {}
        return "".join(self._render(form, lambda text: _LIVE.sub("\N{ZERO WIDTH SPACE}", text.translate(signs))))

    def _render(self, form: Form, finish: Callable[[str], str]) -> Iterator[str]:
        news, last, sections = self.news, self._span[1], [section for section in self.sections if section.entries]
        return _render(
            _TEMPLATES[form],
            finish,
            days=self._days,
            zone=last.tzname(),
            when=lambda headline: _local_time(headline.article.time, last.year),
            articles=len(news.headlines),
            events=len(news.events),
            outlets=len(independent(news.headlines)),
            sections=sections,
            has_contents=len(sections) > 1 and sum(len(section.entries) for section in sections) >= CONTENTS_FROM,
            rest="Other news" if news.topics else "Top stories",
            notes=" ".join(self._notes()),
            label=self.label,
            is_continuing=self.is_continuing,
        )

    @cached_property
    def _span(self) -> tuple[datetime, datetime]:
        times = [one.article.time if self.by_published else one.article.fetched_at for one in self.news.headlines]
        return min(times, default=self.now).astimezone(), max(times, default=self.now).astimezone()

    @property
    def _days(self) -> str:
        first, last = (moment.date() for moment in self._span)
        if first == last:
            return f"{last:%A} {last.day} {last:%B %Y}"
        unshared = " %B %Y" if first.year != last.year else " %B" if first.month != last.month else ""
        return f"{first.day}{first.strftime(unshared)} to {last.day} {last:%B %Y}"

    def _notes(self) -> Iterator[str]:
        """What a reader might miss, and why."""
        news, named = self.news, partial(first_few, most=MOST_TOPICS_NAMED)
        unheaded = {one.topic: one.left_out for one in self.sections if one.topic and not one.entries}
        if (quiet := [name for name in unheaded if not news.topics[name]]) and news.events and not self.label:
            yield f"Nothing on {named(quiet)}."
        if elsewhere := [name for name, left_out in unheaded.items() if news.topics[name] and not left_out]:
            yield f"The articles on {named(elsewhere)} are counted with stories under other headings."
        if crowded_out := [one.topic or "other news" for one in self.sections if one.left_out and not one.entries]:
            yield f"There was no room for {named(crowded_out)}."
        if news.muted:
            yield f"Your muted topics hide {count(news.muted, 'article')}."


def feed(
    headlines: Sequence[Headline], label: str, archive: str, top: int | None, now: datetime, url: str | None = None
) -> Iterator[str]:
    """Its id follows from the archive's address and the label, so it stays the same from day to day."""
    title = f"News: {label}" if label else "News"
    identity = f"{archive} {title}"
    newest = sorted(headlines, key=lambda headline: headline.article.time, reverse=True)[:top]
    updated = max((_updated(headline.article) for headline in newest), default=now)
    return _render("feed.xml", str, headlines=newest, title=title, identity=identity, url=url, updated=updated)


def _updated(article: Article) -> datetime:
    return article.revised_at if isinstance(article, Revision) else article.fetched_at


def _local_time(moment: datetime, usual_year: int) -> str:
    """A site that gives only a date is stored with midnight UTC, which is not a time to show or to convert."""
    has_time = moment.time() != time.min
    shown = moment.astimezone() if has_time else moment
    return f"{shown.day} {shown:%b}" + f" {shown:%Y}" * (shown.year != usual_year) + f" {shown:%H:%M}" * has_time


def _render(name: str, finish: Callable[[str], str], **values: object) -> Iterator[str]:
    """`finish` is given each text after it has been cleaned. XML cannot hold a control character, even escaped."""
    clean = markdown.escape if name.endswith(".md") else one_line
    as_markup = Markup.escape if name.endswith(".html") else Markup
    environment = Environment(
        loader=PackageLoader("job.report"),
        autoescape=name.endswith((".html", ".xml")),
        finalize=lambda value: value if isinstance(value, Markup) else finish(clean(str(value))),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["version"] = __version__
    environment.tests["web"] = markdown.is_web_address
    environment.filters |= {
        "count": count,
        "direction": direction,
        "timestamp": timestamp,
        "updated": _updated,
        "urn": lambda name: uuid.uuid5(uuid.NAMESPACE_URL, f"newspool:{name}").urn,
        "link": lambda headline, text: Markup(markdown.link(text, headline.article.url, 300, finish)),
        "href": lambda url: Markup.escape(one_line(url)),
        # Even within an address, some chats take an @ for a mention and a bracket for its end.
        "address": lambda url: as_markup(quote(url, safe="%/:?=&#+,;", errors="replace")),
    }
    return environment.get_template(name).generate(values)
