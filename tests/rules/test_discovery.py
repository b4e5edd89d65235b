import pytest

from job.models import Entry, Listing, ListingKind
from job.rules import discovery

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
    found = discovery.candidates(
        Listing(kind=ListingKind.PAGE, entries=links, feeds=feeds), SITE + page, [f"{SITE}/news.xml"]
    )
    assert found == [SITE + path for path in expected]


def test_a_general_sitemap_serves_only_a_page_without_links():
    sitemaps = ["https://news.example/all.xml"]
    assert discovery.candidates(Listing(kind=ListingKind.PAGE), SITE, sitemaps) == sitemaps
    assert discovery.candidates(Listing(kind=ListingKind.PAGE, entries=(Entry(url=f"{SITE}/1"),)), SITE, sitemaps) == []
