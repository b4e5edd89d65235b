"""The news in the summary: each topic's articles, the watched words, and the most covered events."""

from collections.abc import Iterator, Sequence

from job.news.events import Event, Headline, News, independent
from job.report.markdown import escape, folded, link
from job.text import count, first_few

EVENTS_OF_A_TOPIC, EVENTS_WATCHED, EVENTS_MOST_COVERED = 5, 20, 10
HEADLINES_OF_AN_EVENT, HEADLINES_FOLDED, HEADLINES_IN_A_TERMINAL = 4, 80, 5
MOST_OUTLETS = 8
MOST_TOPIC_BYTES, MOST_WATCHED_BYTES = 200_000, 50_000


def topics(news: News) -> Iterator[str]:
    matching = {name: articles for name, articles in news.topics.items() if articles}
    for name, articles in matching.items():
        yield f"### {escape(name, 100)}: {count(articles, 'article' if news.retried else 'new article')}"
        yield from _matches(news.on_topic(name), articles, name, EVENTS_OF_A_TOPIC, MOST_TOPIC_BYTES // len(matching))
    if quiet := [name for name in news.topics if name not in matching]:
        yield f"No new articles on {escape(first_few(quiet, 12))}."


def headlines(news: News) -> Iterator[str]:
    if news.watched:
        yield f"### Watched words: {count(news.watched, 'article')}"
        yield from _matches(news.on_watch(), news.watched, None, EVENTS_WATCHED, MOST_WATCHED_BYTES)
    if events := news.most_covered()[:EVENTS_MOST_COVERED]:
        yield "### Most covered stories" if events[0].outlets > 1 else "### Newest headlines"
        yield "\n".join(_item(event.best_first) for event in events)
    if news.retried:
        yield f"The news here includes {count(news.retried, 'older article')} whose text has just come by a retry."
    if news.muted:
        yield f"Your muted topics hide {count(news.muted, 'article')}."


def as_text(news: News) -> Iterator[str]:
    sections = [(f"Topic {name}", articles, news.on_topic(name)) for name, articles in news.topics.items()]
    if news.watched:
        sections.append(("Watched words", news.watched, news.on_watch()))
    for title, articles, events in sections:
        yield from ("", f"{title}: {count(articles, 'article')}.")
        leads_first = [*(event.lead for event in events), *(same[0] for s in events for same in s.by_title[1:])]
        yield from (f"  {one.title} {one.article.url}" for one in leads_first[:HEADLINES_IN_A_TERMINAL])


def _matches(events: Sequence[Event], articles: int, topic: str | None, most: int, room: int) -> Iterator[str]:
    """Each different headline gets a line, so that a wrong link between two articles hides neither."""
    lines = [
        (place >= most or rank >= HEADLINES_OF_AN_EVENT, rank > 0, same, event.lead)
        for place, event in enumerate(events)
        for rank, same in enumerate(event.by_title)
    ]
    shown: list[str] = []
    rest: list[str] = []
    for is_folded, follows, same, lead in sorted(lines, key=lambda line: line[0]):
        is_nested = follows and not is_folded
        item = _item(same) + _reason(same[0], topic, said_by=lead if is_nested else None)
        room -= len(item.encode())
        if room < 0 or len(rest) == HEADLINES_FOLDED:
            break
        (rest if is_folded else shown).append("  " + item.replace("\n", "\n  ") if is_nested else item)
        articles -= len(same)
    yield "\n".join(shown)
    yield folded(count(len(rest), "more headline"), "\n".join(rest)) if rest else ""
    yield f"`newspool export` finds the other {articles:,}." if articles else ""


def _item(headlines: Sequence[Headline]) -> str:
    """The first one's headline, and then the outlets. Each later one links to its own article."""
    first, *others = independent(headlines)
    outlets = [escape(first.outlet, 60), *(link(other.outlet, other.article.url, 60) for other in others)]
    more = f" · {len(headlines):,} articles" if len(headlines) > len(outlets) else ""
    return f"- {link(first.title, first.article.url)} · {first_few(outlets, MOST_OUTLETS)}{more}"


def _reason(headline: Headline, topic: str | None, said_by: Headline | None) -> str:
    """Its watched words, or the sentence on its topic unless the line above has the same."""
    if topic is None:
        return "".join(f" · **{escape(word)}**" for word in headline.watched[:5])
    sentence = headline.topics[topic]
    return f"\n  > {escape(sentence)}" if sentence and not (said_by and said_by.topics[topic] == sentence) else ""
