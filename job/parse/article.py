"""The record of a story, from its page and from what its listing said."""

from datetime import datetime

from job import urls
from job.models import Article, Entry, Reply, Source
from job.parse import walls
from job.parse.body import detected_text, selected_text
from job.parse.fronts import base_of
from job.parse.markup import decode, parse_html
from job.parse.metadata import read_metadata


def read_article(reply: Reply, entry: Entry, source: Source, now: datetime) -> Article:
    if walls.is_bot_check(reply.body):
        return Article.of(entry, source.id, now, note="a bot check stands in front of it")
    url = urls.clean(reply.url) or entry.url
    tree = parse_html(decode(reply))
    page = read_metadata(tree, base_of(tree, url))
    text = (source.body and selected_text(tree, source.body)) or detected_text(tree)
    if note := walls.wall(tree.findtext(".//title") or "", text or ""):
        return Article.of(entry, source.id, now, note=note)
    canonical = page.canonical
    plausible = canonical and urls.same_site(canonical, url) and not url.startswith(canonical)
    stamp = page.published
    return Article(
        id=urls.identity(canonical if canonical and plausible else url),
        source=source.id,
        url=url,
        title=page.title or entry.title,
        published=stamp.moment if stamp and (stamp.exact or not entry.published) else entry.published,
        authors=page.authors or entry.authors,
        summary=entry.summary or page.summary,
        text=text or entry.text,
        language=page.language or entry.language,
        image=page.image or entry.image,
        paywalled=page.paywalled,
        fetched_at=now.replace(microsecond=0),
        note=None if text else "no text was found on the page",
    )
