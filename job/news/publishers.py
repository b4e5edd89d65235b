"""Who is behind an article. One publisher may have many feeds, under many names and on several hosts."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from job import urls
from job.models import Article
from job.text import tokens


def key(name: str) -> str:
    """As a domain would spell it."""
    return "".join(tokens(name))


def of(article: Article) -> str:
    """The one that an aggregator names, or else the article's site."""
    return key(article.outlet) if article.outlet else _site(urls.origin(article.url)) or article.source


def joined(named: Sequence[tuple[Article, str]]) -> list[str]:
    """Each article's publisher, given its outlet's name. Sites are one publisher if two sources give them one name.

    The name of a single source says nothing, since it may link to any site.
    """
    known = [(of(article), key(name), article.source) for article, name in named]
    sources = defaultdict[str, set[str]](set)
    for _, name, source in known:
        sources[name].add(source)
    aliases = {site: name for site, name, _ in sorted(known) if len(sources[name]) > 1}
    return [aliases.get(site, site) for site, _, _ in known]


@lru_cache(maxsize=4096)
def _site(origin: str) -> str | None:
    """Without its ending, so that argus.com and argus.co.uk are one."""
    url = urls.absolute(origin)
    site = urls.site(url) if url else ""
    return key(site.partition(".")[0]) if site[-1:].isalpha() else site
