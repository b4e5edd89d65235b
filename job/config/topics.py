"""What the user is looking for: the topics file, and the words of `JOB_WATCH`."""

import re
from collections.abc import Sequence

from job.config.lists import as_text, toml_tables
from job.config.settings import Settings
from job.errors import ConfigError, Notice, Warn
from job.news.query import Query, QueryError, Topic
from job.news.terms import Term
from job.text import first_few, one_line

_OPERATOR = re.compile(r"\s(AND|OR|NOT)\s")
_EXAMPLE = (
    """An entry has three lines: [[topic]], then name = "Wind", then query = '"wind farm*" NOT golf'. """
    "The quotes must be straight, not curly, and mute = true is in lower case. "
    "If the query holds an apostrophe, put three at each end of it."
)


def load_topics(settings: Settings, warn: Warn) -> list[Topic]:
    topics: dict[str, Topic] = {}
    complaints = []
    for number, table in enumerate(_tables(settings, warn), 1):
        name = one_line(str(table.get("name", "")))
        place = f"{settings.topics}, topic {repr(name) if name else number}"
        try:
            query, mute = _keys_of(table)
            topic = Topic(name, read_query(query, place, warn), mute)
            if topics.setdefault(name.casefold(), topic) is not topic:
                raise ValueError("an earlier topic has that name")
        except ValueError as error:
            complaints.append(f"{place}: {error}.")
    if complaints:
        raise ConfigError("A topic is not valid", *complaints)
    return list(topics.values())


def digest_topics(settings: Settings, asked_for: Sequence[Topic], warn: Warn) -> list[Topic]:
    """A digest's headings, and what it mutes. Whoever asks for a muted topic by name sees all of it."""
    if not asked_for:
        return load_topics(settings, warn)
    if any(topic.mute for topic in asked_for):
        return [topic._replace(mute=False) for topic in asked_for]
    every = load_topics(settings, lambda notice: None)  # Any warnings were given when they were asked for.
    return [*asked_for, *(topic for topic in every if topic.mute)]


def named_topics(settings: Settings, names: Sequence[str], warn: Warn) -> list[Topic]:
    known = {topic.name.casefold(): topic for topic in load_topics(settings, warn)}
    for name in names:
        if one_line(name).casefold() not in known:
            listed = first_few([topic.name for topic in known.values()], 20)
            hint = (
                f"{settings.topics} has {listed}." if known else f"Define it in {settings.topics}, or set JOB_TOPICS."
            )
            raise ConfigError(f"There is no topic {name!r}", hint=hint)
    return list(dict.fromkeys(known[one_line(name).casefold()] for name in names))


def read_query(typed: str, place: str, warn: Warn) -> Query:
    """Raises `ValueError`, with the query and the cause."""
    try:
        query = Query(typed)
    except QueryError as error:
        raise ValueError(f"the query {one_line(typed)!r} cannot be read: {error}") from None
    if query.doubtful:
        hint = (
            'Only AND, OR and NOT in capitals, brackets and a final * are syntax. Put other signs in "double quotes".'
        )
        warn(Notice(f"{place}: {query.doubtful[0]!r} is searched for as text", hint))
    elif "\n" in typed.strip() and not _OPERATOR.search(typed):
        warn(Notice(f"{place}: an article must match all of its lines", "Put OR between them if one is enough."))
    return query


def watched_terms(settings: Settings, warn: Warn) -> list[Term]:
    for word in settings.watch:
        if _OPERATOR.search(word) or re.search("[;，、]", word):
            hint = "It takes words and phrases, with commas between. For AND, OR and NOT, define a topic."
            warn(Notice(f"JOB_WATCH looks for {word!r} as one phrase", hint))
    return [Term(word, ignore_capitals=True) for word in dict.fromkeys(settings.watch)]


def _tables(settings: Settings, warn: Warn) -> list[dict[str, object]]:
    path = settings.topics
    try:
        data = path.read_bytes()
        if "\N{REPLACEMENT CHARACTER}" in data.decode(errors="replace") and b"\0" not in data:
            hint = "A word that was read wrongly would never match. Save it as UTF-8."
            warn(Notice(f"{path} is not Unicode, so its encoding was guessed", hint))
        return toml_tables(as_text(data), "topic")
    except OSError as error:
        if isinstance(error, FileNotFoundError) and "topics" not in settings.model_fields_set:
            return []
        raise ConfigError("The topics cannot be read", f"{path}: {error.strerror}.", hint="Check JOB_TOPICS.") from None
    except ValueError as error:
        raise ConfigError("The topics are not valid", f"{path}: {error}.", hint=_EXAMPLE) from None


def _keys_of(table: dict[str, object]) -> tuple[str, bool]:
    if unknown := sorted(table.keys() - {"name", "query", "mute"}):
        raise ValueError(f"{unknown[0]} is not a key; a topic has a name and a query, and may have mute = true")
    if not isinstance(mute := table.get("mute", False), bool):
        raise ValueError("mute must be true or false, without quotes")
    match table:
        case {"name": str(name), "query": str(query)} if one_line(name):
            return query, mute
    raise ValueError("it needs a name and a query, each as one text in quotes")
