import pytest

from job.config.addresses import default_id, former_id, web_address
from job.config.settings import Settings
from job.config.sources import load_sources, source_names
from job.errors import ConfigError

GOOD = "https://a.example/rss"
FORMS = {
    "txt": ("", "{}\n"),
    "csv": ("name,url\n", 'Paper,"{}"\n'),
    "tsv": ("name\turl\n", "Paper\t{}\n"),
    "opml": ("<opml><body>", '<outline text="Paper" xmlUrl="{}"/>'),
    "toml": ("", '[[source]]\nname = "Paper"\nurl = "{}"\n'),
}


@pytest.fixture
def load(tmp_path):
    def load(form, *addresses):
        head, entry = FORMS[form]
        (path := tmp_path / f"list.{form}").write_text(head + "".join(map(entry.format, addresses)))
        warnings = []
        return [source.url for source in load_sources(Settings(sources=path), warnings)], list(map(str, warnings))

    return load


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "other",
    [
        "newsletter:88:daily",
        "mailto:desk@a.example",
        "query:Unread:link = https://b.example/",
        "Saved search: www.b.example outage",
        "user/123/label/x",
        "Local papers etc.",
        "ニュース。",
    ],
)
def test_what_is_no_address_is_named_and_skipped(load, form, other):
    followed, (warning,) = load(form, other, GOOD)
    assert followed == [GOOD]
    assert other in warning
    with pytest.raises(ConfigError, match="no source") as raised:
        load(form, other)
    assert other in str(raised.value)


def test_many_skipped_entries_are_one_short_warning_that_comes_first(load):
    _, (skipped, _twice) = load("txt", GOOD, GOOD, *(f"newsletter:{number}:x" for number in range(500)))
    assert skipped.startswith("Skipped 500 entries")
    assert skipped.endswith("line 21 ('newsletter:18:x') and 481 more.")


@pytest.mark.parametrize("slip", ["htps://b.example/", "https//b.example", "https://b,example/", ""])
def test_a_garbled_address_is_an_error_only_in_toml(load, slip):
    assert load("csv", slip, GOOD)[0] == [GOOD]
    with pytest.raises(ConfigError, match="source 1"):
        load("toml", slip, GOOD)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "mistake",
    [
        "me:hunter2@b.example/rss",
        "feed://me:hunter2@b.example",
        "https://b.example/?a=1 https://c.example/",
        "b.example/rss c.example/rss",
    ],
)
def test_a_password_or_a_second_address_is_still_an_error(load, form, mistake):
    with pytest.raises(ConfigError, match=r"password|one address") as raised:
        load(form, GOOD, mistake)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("feed://a.example/x", "http://a.example/x"),
        ("feed:a.example/x", "http://a.example/x"),
        ("feeds://a.example/x", "https://a.example/x"),
        ("FEED:HTTPS://a.example/x", "https://a.example/x"),
        ("feed://https://a.example/x", "https://a.example/x"),
        ("feed/https://a.example/x", "https://a.example/x"),
        ("feed.example/x", "https://feed.example/x"),
        ("feed:8080/x", "https://feed:8080/x"),
    ],
)
def test_the_feed_scheme(given, url):
    assert web_address(given) == url


@pytest.mark.parametrize("form", FORMS)
def test_a_space_within_a_query(load, form):
    assert load(form, f"{GOOD}?q=red deer&l=en") == ([f"{GOOD}?q=red%20deer&l=en"], [])


@pytest.mark.parametrize("form", FORMS)
def test_a_query_may_name_a_site(load, form):
    assert load(form, f"{GOOD}?q=deer www.b.example&l=en") == ([f"{GOOD}?q=deer%20www.b.example&l=en"], [])


def test_a_login_under_another_scheme_is_skipped_and_not_repeated(load):
    followed, (warning,) = load("opml", "newsletter://me:hunter2@in.example/123", GOOD)
    assert (followed, "newsletter://…@in.example/123" in warning) == ([GOOD], True)


@pytest.mark.parametrize("end", ["?q=red deer", "/red deer/feed", "/red deer.xml", "?q=a&l=en The Bugle"])
def test_a_text_list_says_how_it_read_a_space_that_might_begin_a_name(load, end):
    followed, (warning,) = load("txt", GOOD + end)
    assert followed == [GOOD + end.replace(" ", "%20")]
    assert "is read as one address" in warning


@pytest.mark.parametrize("address", [GOOD, f"feed:{GOOD}", "a.example/rss", "10.0.0.1:81/rss", "https://a.example"])
def test_a_text_list_refuses_a_name_after_an_address(load, address):
    with pytest.raises(ConfigError, match="line 1 must hold one address"):
        load("txt", f"{address} The Bugle")


@pytest.mark.parametrize(
    ("rest", "slug"),
    [
        ("rss?api_key=hunter2222", "t-co-rss-api-key"),
        ("rss?password=SunFlower", "t-co-rss-password"),
        ("rss?apikey=qzkxwmvbtrp", "t-co-rss-apikey"),
        ("rss?pw=hunter2", "t-co-rss-pw"),
        ("rss?k=77c0ffee12ab34cd56ef&l=en", "t-co-rss-k"),
        ("p/Zq81xT0pLmWv/rss", "t-co-p"),
        ("p/feed-kwjeh4nbvqpzx7rtyu.xml", "t-co-p-feed"),
        ("Qk-3u_Zq81xT0pLmWv%2Bx%3D", "t-co"),
        ("rss?u=kQx-7Rm_pLw2-ZtYb", "t-co-rss-u"),
        ("123e4567-e89b-12d3-a456-426614174000", "t-co"),
        ("alerts/01234567890123456789/1", "t-co-alerts"),
    ],
)
def test_a_default_id_ends_before_a_key(rest, slug):
    url = f"https://t.co/{rest}"
    assert default_id(url) == slug + former_id(url)[-7:]


@pytest.mark.parametrize(
    "given",
    [
        "t.co/TheDailyBugleUKNews",
        "t.co/bundesliga2026/top10",
        "t.co/2026-12-30/1234567890123456789.rss",
        "t.co/rss?key=politics&q=covid19 vaccine2026",
        "t.co/أخبار-العالم/rss",
        "t.co/?key=${SOURCE_A1B2C3D4E5F6G7}&p={page}",
        "d1a2b3c4d5e6f7.cdn.example/rss",
        "videos.example/feeds/videos.xml?channel_id=UCZq81xT0pLmWv77c0ffee12",
    ],
)
def test_an_id_that_shows_no_key_is_the_one_that_is_stored(given):
    assert default_id(web_address(given)) == former_id(web_address(given))


def test_records_under_a_former_id_keep_their_outlets_name(load, tmp_path):
    load("csv", url := f"{GOOD}?token=hunter2222")
    names = source_names(Settings(sources=tmp_path / "list.csv"), print)
    assert names == {default_id(url): "Paper", former_id(url): "Paper"}
