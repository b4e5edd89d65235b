"""What to show a reader who wonders why an article matched."""

from job.models import Article
from job.news.query import Query
from job.news.sentences import sentences
from job.news.terms import Text, unfolded
from job.text import opening

MOST_CHARS = 240
_CHARS_BEFORE = 80


def matching_sentence(article: Article, query: Query) -> str | None:
    """The first with the most terms. There is none if only the title has any."""
    terms, best, most = query.find(Text.of(article)), None, 0
    for sentence in sentences(_body(article)):
        text = Text(sentence)
        starts = [match.start() for term in terms if (match := term.find(text))]
        if len(starts) > most and sentence != article.title:
            best, most = _around(sentence, unfolded(sentence, min(starts))), len(starts)
        if most == len(terms):
            break
    return best


def words_beyond_title(article: Article, query: Query) -> str | None:
    """For a digest, which may be published and so quotes no more of the text. They are as the article has them."""
    title, lines = Text(article.title or ""), _body(article).split("\n")
    if query.find(title):
        return None
    lacking = (term for term in query.find(Text.of(article)) if not term.find(title))
    words = (next(filter(None, map(term.as_written, lines)), None) for term in lacking)
    return ", ".join(dict.fromkeys(filter(None, words))) or None


def _body(article: Article) -> str:
    return f"{article.summary or ''}\n{article.text or ''}"


def _around(sentence: str, place: int) -> str:
    if len(sentence) > MOST_CHARS and place > _CHARS_BEFORE:
        start = max(place - _CHARS_BEFORE, sentence.find(" ", place - _CHARS_BEFORE, place) + 1)
        sentence = f"…{sentence[start:]}"
    return opening(sentence, MOST_CHARS)
