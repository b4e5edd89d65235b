import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from job import urls


@pytest.mark.parametrize(
    ("href", "cleaned"),
    [
        (" HTTPS://Example.ORG:443/Story#top ", "https://example.org/Story"),
        ("../tram", "https://example.org/tram"),
        ("//cdn.example.org", "https://cdn.example.org/"),
        ("/a?utm_source=x&id=7&fbclid=y", "https://example.org/a?id=7"),
        ("/a?ref=rss", "https://example.org/a"),
        ("/a?ref=4711", "https://example.org/a?ref=4711"),
        ("https://jo:secret@example.org/a", "https://example.org/a"),
        ("https://bücher.example/é b", "https://xn--bcher-kva.example/%C3%A9%20b"),
        ("/a%2Fb;c", "https://example.org/a%2Fb;c"),
        ("javascript:alert(1)", None),
        ("file:///notes.txt", None),
        ("https://example.org:port/", None),
        ("https://[broken/", None),
        pytest.param("/" + "a" * urls.MAX_URL_CHARS, None, id="too long"),
    ],
)
def test_cleaning(href, cleaned):
    assert urls.clean(href, "https://example.org/news/") == cleaned


def test_spellings_of_one_address_are_one_story():
    assert urls.identity("http://www.example.org/%7Ea/?x=1&y=2") == urls.identity("https://example.org/~a?y=2&x=1")


@pytest.mark.parametrize("other", ["https://example.org/a?id=2", "https://example.org/A?id=1", "https://b.org/a?id=1"])
def test_other_addresses_are_other_stories(other):
    assert urls.identity(other) != urls.identity("https://example.org/a?id=1")


def test_a_site_is_its_registrable_domain():
    assert urls.same_site("https://news.example.co.uk/", "https://www.example.co.uk/a")
    assert not urls.same_site("https://example.co.uk/", "https://other.co.uk/")
    assert not urls.same_site("http://127.0.0.1:81/", "http://127.0.0.1:82/")


PIECES = st.sampled_from([*"/?&=#%;:@. \\[]é", "..", "//", "%2e", "%41", ":443", "utm_a=1", "ref=rss", "id=1"])


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from(["", "http://", "https://example.org"]), st.lists(PIECES | st.text(max_size=3), max_size=10))
def test_cleaning_twice_changes_nothing(start, pieces):
    once = urls.clean(start + "".join(pieces), "https://example.org/news/")
    assert once is None or urls.clean(once) == once
