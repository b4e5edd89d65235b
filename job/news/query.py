"""Queries. SQLite's FTS5 reads their operators and brackets, and decides from the terms that a text has."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

import regex

from job.models import Article
from job.news.terms import Term, Text

_OPERATORS = ("AND", "OR", "NOT")
_PLAIN_SIGNS = str.maketrans("“”„‟«»＂「」（）[]{}＊", '"""""""""()()()*')
_TOKEN = regex.compile(r'\*?"[^"]*"\*?|[()"]|[^\s()"]+')
_REFUSED = {
    r'^"$': "a quote is not closed",
    r'[^\s"*]\*+[^\s"*]|(^"?|\s)\*+("?$|\s)': "a * may stand only at the start or the end of a word",
    r'(?V1)^[[\p{P}\p{Sm}\p{Sk}]--["#@.%&*]]|^[^"]*\|': (
        '{} holds a sign that is no operator; write AND, OR or NOT, or put it in "double quotes"'
    ),
}
# These are fair words to look for, but other search engines take them for syntax.
_DOUBTFUL = regex.compile(r'(?i:and|or|not)|NEAR(/\d+)?|#|[^"]*([,;，、]|\D[,;，、/:?~^]\w+)')


class QueryError(ValueError):
    """Its message is the cause."""


class Query:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.terms: list[Term] = []
        # A lone &, as in Johnson & Johnson, asks for both words, as a space does.
        tokens = [token for token in _TOKEN.findall(typed.translate(_PLAIN_SIGNS)) if token.strip("&")]
        self.doubtful = [token for token in tokens if token not in _OPERATORS and _DOUBTFUL.fullmatch(token)]
        """Words that are searched for as text, though they look like syntax."""
        self._expression = " ".join(self._translated(tokens))
        try:
            _satisfying(self._expression, ())
        except sqlite3.OperationalError as error:
            raise QueryError(_cause(self._expression, error)) from None

    def find(self, text: Text, *, every_term: bool = True) -> list[Term]:
        """The terms that make the text match, or none if it does not."""
        found: tuple[int, ...] = ()
        for number, term in enumerate(self.terms):
            if term.find(text):
                found += (number,)
                if not every_term and "NOT" not in self._expression and _satisfying(self._expression, found):
                    break  # No later term can undo the match, and a list of alternatives may be long.
        return [self.terms[number] for number in _satisfying(self._expression, found)]

    def matches(self, article: Article) -> bool:
        return bool(self.find(Text.of(article), every_term=False))

    def _translated(self, tokens: list[str]) -> Iterator[str]:
        """For FTS5, with a number in place of each term. It needs an AND beside a bracket, and none before NOT."""
        after_operand = False
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
            word = token if token in (*_OPERATORS, "(", ")") else self._numbered(token)
            if after_operand and (word, following) == ("AND", "NOT"):
                continue
            if after_operand and word not in (*_OPERATORS, ")"):
                yield "AND"
            yield word
            after_operand = word not in (*_OPERATORS, "(")

    def _numbered(self, token: str) -> str:
        if cause := next((cause for pattern, cause in _REFUSED.items() if regex.search(pattern, token)), None):
            raise QueryError(cause.format(token))
        if (term := Term(token.replace('"', ""))).is_empty:
            raise QueryError(f"{token} holds no word")
        self.terms.append(term)
        return str(len(self.terms) - 1)


class Topic(NamedTuple):
    name: str
    query: Query
    mute: bool = False


@lru_cache(maxsize=4096)
def _satisfying(expression: str, found: tuple[int, ...]) -> tuple[int, ...]:
    """Those of the found terms that FTS5 highlights in a document made of their numbers."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE document USING fts5(terms)")
        database.execute("INSERT INTO document VALUES (?)", [" ".join(map(str, found))])
        row = database.execute("SELECT highlight(document, 0, '<', '>') FROM document(?)", [expression]).fetchone()
    return tuple(map(int, regex.findall(r"<(\d+)>", row[0]))) if row else ()


def _cause(expression: str, error: sqlite3.OperationalError) -> str:
    if not expression:
        return "it has no word to look for"
    if expression.count("(") != expression.count(")"):
        return "a bracket is not closed" if expression.count("(") > expression.count(")") else "a bracket is not opened"
    match regex.findall(r'syntax error near "(.*)"', str(error)):
        case ["NOT"]:
            return "NOT needs a word before it, as in: wind NOT golf"
        case [place]:
            return f"a word is missing {f'before {place}' if place else 'at its end'}"
    return f"SQLite says: {error}"
