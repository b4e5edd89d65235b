"""The news in the summary: each topic's articles, the watched words, and the most covered stories."""

from collections.abc import Iterator

from job.news import Coverage, News
from job.report.markdown import escape, folded, link
from job.text import count, first_few

SHOWN_OF_A_TOPIC, FOLDED_OF_A_TOPIC = 5, 45
MOST_WATCHED, MOST_COVERED, MOST_OUTLETS = 20, 10, 8
MOST_TOPIC_BYTES = 200_000
MOST_IN_A_TERMINAL = 5


def topics(news: News) -> Iterator[str]:
    matching = {name: articles for name, articles in news.topics.items() if articles}
    for name, articles in matching.items():
        yield _topic(news, name, articles, MOST_TOPIC_BYTES // len(matching))
    if quiet := [name for name in news.topics if name not in matching]:
        yield f"No new articles on {escape(first_few(quiet, 12))}."


def headlines(news: News) -> Iterator[str]:
    if stories := news.on_watch()[:MOST_WATCHED]:
        yield f"### Watched words: {count(news.watched, 'article')}"
        yield "\n".join(_line(story) + _watched_words(story) for story in stories)
        yield _not_shown(news.watched, stories)
    if stories := news.most_covered()[:MOST_COVERED]:
        yield "### Most covered stories" if stories[0].outlets > 1 else "### Newest headlines"
        yield "\n".join(map(_line, stories))


def as_text(news: News) -> Iterator[str]:
    def lines(title: str, articles: int, stories: list[Coverage]) -> Iterator[str]:
        yield from ("", f"{title}: {count(articles, 'article')}.")
        for story in stories[:MOST_IN_A_TERMINAL]:
            yield f"  {story.lead.title} {story.lead.article.url}"

    for name, articles in news.topics.items():
        yield from lines(f"Topic {name}", articles, news.on_topic(name))
    if news.watched:
        yield from lines("Watched words", news.watched, news.on_watch())


def _topic(news: News, name: str, articles: int, room: int) -> str:
    stories, lines = [], []
    for story in news.on_topic(name)[: SHOWN_OF_A_TOPIC + FOLDED_OF_A_TOPIC]:
        sentence = story.lead.topics[name]
        line = _line(story) + (f"\n  > {escape(sentence)}" if sentence else "")
        if (room := room - len(line.encode())) >= 0:
            stories.append(story)
            lines.append(line)
    shown, rest = lines[:SHOWN_OF_A_TOPIC], lines[SHOWN_OF_A_TOPIC:]
    blocks = (
        f"### {escape(name, 100)}: {count(articles, 'new article')}",
        "\n".join(shown),
        folded(count(len(rest), "more story", "more stories"), "\n".join(rest)) if rest else "",
        _not_shown(articles, stories),
    )
    return "\n\n".join(filter(None, blocks))


def _line(story: Coverage) -> str:
    """Each other outlet links to its own article."""
    lead = story.lead
    others = {headline.outlet: headline for headline in reversed(story.others) if headline.outlet != lead.outlet}
    outlets = [escape(lead.outlet, 60), *(link(name, others[name].article.url, 60) for name in reversed(others))]
    more = len(story.headlines) - story.outlets
    return f"- {link(lead.title, lead.article.url)} · {first_few(outlets, MOST_OUTLETS)}" + (
        f" · {count(len(story.headlines), 'article')}" if more else ""
    )


def _watched_words(story: Coverage) -> str:
    words = list(dict.fromkeys(word for headline in story.headlines for word in headline.watched))
    return "".join(f" · **{escape(word)}**" for word in words[:5])


def _not_shown(articles: int, stories: list[Coverage]) -> str:
    rest = articles - sum(len(story.headlines) for story in stories)
    return f"`newspool export` finds the other {rest:,}." if rest else ""
