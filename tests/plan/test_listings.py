from datetime import UTC, datetime, timedelta

import pytest

from job.models import Entry, Listing
from job.plan import listings

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
WEEK_AGO = NOW - timedelta(days=7)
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
    found = listings.candidates(
        Listing(kind="HTML page", entries=links, feeds=feeds), SITE + page, [f"{SITE}/news.xml"]
    )
    assert found == [SITE + path for path in expected]


def test_only_sitemaps_that_are_recent_and_changed_are_read():
    old, same, older, newer = (Entry(url=f"{SITE}/{n}", published=NOW - timedelta(days=n)) for n in (30, 3, 2, 1))
    assert listings.sitemaps_to_read([old, same, older, newer], {same.url: same.published}, WEEK_AGO) == [newer, older]


def test_undated_sitemaps_are_ordered_by_their_names():
    names = ["pages.xml", "map-2025-12.xml", "map-2026-2.xml", "map-2026-10.xml", "news.xml"]
    ordered = listings.sitemaps_to_read([Entry(url=f"{SITE}/{name}") for name in names], {}, WEEK_AGO)
    assert [child.url.removeprefix(f"{SITE}/") for child in ordered] == names[::-1]


def test_todays_bare_date_does_not_tell_whether_a_sitemap_changed():
    midnight = NOW.replace(hour=0)
    assert [listings.tells_changes(t, NOW) for t in (midnight, NOW, midnight - timedelta(days=3))] == [
        False,
        True,
        True,
    ]
