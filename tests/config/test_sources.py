import re

import pytest

from job.config.settings import Settings
from job.config.sources import load_sources
from job.errors import ConfigError


@pytest.fixture
def load(tmp_path):
    def load(*entries, warnings=None, public=False, **settings):
        (tmp_path / "list.toml").write_text("".join(f"[[source]]\n{entry}\n" for entry in entries))
        settings = Settings(sources=tmp_path / "list.toml", **settings)
        return load_sources(settings, [] if warnings is None else warnings, public=public)

    return load


def test_an_address_without_a_scheme_is_https(load):
    assert [source.url for source in load('url = " News.example:8443/a "')] == ["https://news.example:8443/a"]


def test_a_default_id_does_not_depend_on_the_rest_of_the_list(load):
    (alone,) = load('url = "b.example/feed"')
    assert load('url = "a.example"', 'url = "b.example/feed"')[1].id == alone.id
    assert alone.id.startswith("b-example-feed-")


def test_a_source_overrides_the_settings(load):
    own, plain = load('url = "a.example"\ndelay_s = 0\nmax_articles = 3', 'url = "b.example"', host_delay_s=2)
    assert (own.delay_s, own.max_articles, plain.delay_s, plain.max_articles) == (0, 3, 2, 50)


def test_the_fingerprint_of_an_entry_is_the_one_that_earlier_versions_stored(load):
    assert load('url = "a.example"\njson = "[].a"\ntags = "uk"\ndelay_s = 2')[0].fingerprint == "e093b0fa"


def test_an_address_listed_twice_is_a_warning(load):
    warnings = []
    assert len(load('url = "a.example"', 'url = "https://a.example/"', warnings=warnings)) == 1
    assert "source 2: https://a.example/ is also in source 1" in warnings[0].title


def test_a_disabled_source_runs_only_when_named(load):
    entries = ('url = "a.example"\nid = "a"', 'url = "b.example"\nid = "b"\nenabled = false')
    assert [source.id for source in load(*entries)] == ["a"]
    assert [source.id for source in load(*entries, only="b")] == ["b"]


def test_an_unknown_id_is_given_the_nearest(load):
    with pytest.raises(ConfigError, match="did you mean gazette"):
        load('url = "a.example"\nid = "gazette"', only="gazete")


def test_a_public_repository_keeps_no_text_from_feeds_either(load):
    assert not load('url = "a.example"', public=True, full_text=False)[0].feed_text
    assert load('url = "a.example"', full_text=False)[0].feed_text


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('name = "x"', "url is missing"),
        ('url = "ftp://b.example"', "is not an http or https address"),
        ('url = "b.example, https://c.example"', "holds more than one address"),
        ('url = "https://me:hunter2@b.example"', "'https://…@b.example' holds a user name or password"),
        ('url = "b.example"\nincude = []', "incude is not a key (did you mean include?)"),
        ('url = "b.example"\nbody = "div["', "is not a CSS selector"),
        ('url = "b.example"\nexclude = ["("]', "is not a regular expression"),
        ('url = "b.example"\nexclude = "a{99999999999}"', "is not a regular expression"),
        ('url = "b.example"\nid = "a/b"', "must be up to 100 of"),
        ('url = "b.example"\nid = "A"', "the id 'A' is also in source 1"),
    ],
)
def test_an_error_names_the_file_the_entry_and_the_cause(load, entry, cause):
    with pytest.raises(ConfigError, match=rf"list\.toml, source 2: .*{re.escape(cause)}"):
        load('url = "a.example"\nid = "a"', entry)
