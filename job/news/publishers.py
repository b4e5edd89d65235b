"""Who is behind an article. One publisher may have many feeds, under many names and on several hosts."""

from functools import lru_cache

from job import urls
from job.models import Article


def of(article: Article) -> str:
    """The one that an aggregator names, or else the article's site."""
    if article.outlet:
        return article.outlet.casefold()
    return _site(urls.origin(article.url)) or article.source


@lru_cache(maxsize=4096)
def _site(origin: str) -> str | None:
    url = urls.absolute(origin)
    return url and urls.site(url)
