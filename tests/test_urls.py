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


TOKEN = "9f86d081884c7d659a2feaa0c55ad015"
STORY, CARRIED = "https://paper.example/tram?id=7", "https%3A%2F%2Fpaper.example%2Ftram%3Fid%3D7"


@pytest.mark.parametrize(
    "href",
    [
        "https://paper.example/tram;jsessionid=7AC1.node1?id=7",
        "https://paper.example/(S(lit3py55t21z5v55vlm25s55))/tram?id=7",
        *(f"{STORY}&{name}={TOKEN}" for name in ("sid", "s", "SESSION_ID", "sessionid", "PHPSESSID", "osCsid")),
        f"{STORY}&CFID=12&CFTOKEN=34",
        f"/news/apiclick.aspx?tid={TOKEN}&url={CARRIED}%26utm_source%3Dx&c=1",
        f"/url?sa=t&q={CARRIED}",
        f"/r/{TOKEN}?u={CARRIED}",
        f"/out.php?to={STORY}",
        f"https://go.example/?url={CARRIED}",
    ],
)
def test_a_session_id_or_a_click_counter_is_taken_off(href):
    assert urls.clean(href, "https://example.org/") == STORY


@pytest.mark.parametrize(
    "path",
    [
        *(f"{page}?url={CARRIED}" for page in ("/share", "/login/redirect", "/fact-check", "/go/bridge-shut", "/")),
        f"/click?id=7&referrer={CARRIED}",
        "/click?url=javascript:alert(1)",
        "/article.php?sid=4711&page=2",
        f"/article.php?sid={TOKEN}",
        "/bills/12?session=2025-2026",
    ],
)
def test_a_parameter_that_may_be_the_story_is_kept(path):
    assert urls.clean(path, "https://example.org/") == f"https://example.org{path}"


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


def test_a_public_suffix_in_punycode_is_known():
    assert urls.site("https://news.paper.xn--55qx5d.cn/") == "paper.xn--55qx5d.cn"


PIECES = [
    "http://",
    "https://",
    "www.",
    "a.example",
    "A",
    ":80",
    ":8",
    "/",
    "/.",
    ".",
    "b-c",
    "%2f",
    ";",
    "?",
    "#",
    "@",
]


@given(st.sampled_from(["", "http://a.example", "https://www.b.example:8"]), st.lists(st.sampled_from(PIECES)))
def test_a_plain_address_is_cleaned_and_named_like_any_other(start, pieces):
    href, base = start + "".join(pieces), "https://c.example/news/feed"
    url = urls.clean(href, base)
    assert url == urls.clean(f"\n{href}", base)  # With white space, it is not plain.
    assert not url or urls.identity(url) == urls.identity(f"{url}#")
