import pytest

from job.listings import candidates
from job.models import Entry, Listing, ListingKind
from tests.articles.test_schedule import NOW, entry

SITE = "https://a.example"


@pytest.mark.parametrize(
    ("page", "has_links", "expected"),
    [
        ("/", True, ["/feed", "/sport/feed", "/news.xml"]),
        ("/index.html", True, ["/feed", "/sport/feed", "/news.xml"]),
        ("/sport/", True, ["/sport/feed"]),
        ("/arts/", True, []),
        ("/arts/", False, ["/feed", "/sport/feed", "/news.xml"]),
    ],
)
def test_a_section_is_not_traded_for_the_whole_site(page, has_links, expected):
    feeds, links = (f"{SITE}/feed", f"{SITE}/sport/feed"), (Entry(url=f"{SITE}/1"),) * has_links
    found = candidates.for_page(
        Listing(kind=ListingKind.PAGE, entries=links, feeds=feeds), SITE + page, [f"{SITE}/news.xml"]
    )
    assert found == [SITE + path for path in expected]


def test_a_general_sitemap_serves_only_a_page_without_links():
    sitemaps = ["https://news.example/all.xml"]
    assert candidates.for_page(Listing(kind=ListingKind.PAGE), SITE, sitemaps) == sitemaps
    assert candidates.for_page(Listing(kind=ListingKind.PAGE, entries=(Entry(url=f"{SITE}/1"),)), SITE, sitemaps) == []


@pytest.mark.parametrize(
    ("days_old", "on_page", "frozen"), [(10, "xyz", True), (10, "abx", False), (1, "xyz", False), (40, "abc", True)]
)
def test_a_feed_is_frozen_when_it_is_old_and_the_page_has_moved_on(days_old, on_page, frozen):
    feed = Listing(kind=ListingKind.RSS, entries=tuple(entry(name, days_old) for name in "abc"))
    page = Listing(kind=ListingKind.PAGE, entries=tuple(map(entry, on_page)))
    assert candidates.is_frozen(feed, page, NOW) is frozen
