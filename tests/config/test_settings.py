import pytest

from job.config.settings import Settings, load_settings, unknown_names
from job.errors import ConfigError, Notice
from tests.support import source


@pytest.mark.parametrize("blank", ["", "  "])
def test_a_blank_value_means_the_default(monkeypatch, blank):
    defaults = load_settings()
    for name in Settings.model_fields:
        monkeypatch.setenv(f"JOB_{name.upper()}", blank)
    assert load_settings() == defaults


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [
        ("WORKERS", "0", "a whole number from 1 to 10000"),
        ("HOST_DELAY_S", "1,5", "a number from 0"),
        ("TIME_BUDGET_S", "nan", "a number of seconds above 0"),
        ("DRY_RUN", "maybe", "true or false"),
        ("MAX_FAILED_SHARE", "50", "a share from 0 to 1"),
        ("SHARD", "3/2", "i/n with i from 1 to n"),
        ("SHARD", "2", "i/n with i from 1 to n"),
        ("RESULTS_BRANCH", "--force", "a branch name"),
        ("LOG_LEVEL", "loud", "debug, info, warning or error"),
        ("STARTED_AT", "1767225600000", "a Unix time in seconds"),
    ],
)
def test_a_bad_value_is_named_with_what_is_allowed(monkeypatch, name, value, allowed):
    monkeypatch.setenv(f"JOB_{name}", value)
    with pytest.raises(ConfigError, match=f"JOB_{name} must be {allowed}.*, not '{value}'"):
        load_settings()


@pytest.mark.parametrize(
    ("name", "value"),
    [("PROXY", "socks5://me:hunter2@proxy.invalid"), ("RESULTS_REMOTE", "https://me:hunter2@git.invalid/r.git")],
)
def test_a_refused_secret_is_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(f"JOB_{name}", value)
    with pytest.raises(ConfigError, match=f"JOB_{name}") as refused:
        load_settings()
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("level", ["debug", "info", "warning", "error"])
@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_a_log_level_is_read_in_any_letter_case(monkeypatch, level, case):
    monkeypatch.setenv("JOB_LOG_LEVEL", case(level))
    assert load_settings().log_level == level


@pytest.mark.parametrize("level", ["LOUD", "Loud"])
def test_an_unknown_log_level_is_refused_in_any_letter_case(monkeypatch, level):
    monkeypatch.setenv("JOB_LOG_LEVEL", level)
    with pytest.raises(ConfigError, match="JOB_LOG_LEVEL must be debug, info, warning or error"):
        load_settings()


def test_lists_are_split_at_commas_and_line_ends(monkeypatch):
    monkeypatch.setenv("JOB_WATCH", " wind farm,toll\r\nferry, ")
    assert load_settings().watch == ("wind farm", "toll", "ferry")


def test_a_misspelt_name_is_given_the_nearest(monkeypatch):
    monkeypatch.setenv("JOB_WORKER", "4")
    assert unknown_names() == [Notice("JOB_WORKER is not a setting", "Did you mean JOB_WORKERS?")]


def test_a_public_repository_stores_full_text_only_when_asked(monkeypatch):
    assert (load_settings().full_text, load_settings(public=True).full_text) == (True, False)
    monkeypatch.setenv("JOB_FULL_TEXT", "true")
    assert load_settings(public=True).full_text


def test_the_user_agent_names_the_repository():
    agent = load_settings(repository_url="https://git.invalid/me/news").user_agent
    assert agent.startswith("newspool/")
    assert agent.endswith(" (+https://git.invalid/me/news)")


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/me/my.news.git",
        "https://GitHub.com/me/my.news/",
        "git@github.com:me/my.news.git",
        "ssh://git@ssh.github.com:443/me/my.news",
    ],
)
def test_the_releases_api_follows_from_a_remote_on_github(remote):
    assert Settings(results_remote=remote).releases.url == "https://api.github.com/repos/me/my.news"


@pytest.mark.parametrize("remote", ["", "https://git.example/github.com/me/news.git"])
def test_releases_need_a_repository_that_has_them(monkeypatch, remote):
    monkeypatch.setenv("JOB_ARCHIVE", "Releases")
    monkeypatch.setenv("JOB_RESULTS_REMOTE", remote)
    with pytest.raises(ConfigError, match="JOB_RELEASES_API"):
        load_settings()


@pytest.mark.parametrize(("hosts", "limit"), [(0, 8), (35, 8), (36, 9), (100, 25), (256, 64), (1000, 64)])
def test_the_limit_in_flight_follows_the_hosts_and_not_the_sources(hosts, limit):
    sources = [source(f"https://paper-{n}.example/{feed}") for n in range(hosts) for feed in ("news", "sport")]
    assert load_settings().for_sources(sources).max_in_flight == limit


@pytest.mark.parametrize(("typed", "limit"), [("8", 8), ("200", 200), ("", 25)])
def test_a_limit_in_flight_that_was_set_is_kept(monkeypatch, typed, limit):
    monkeypatch.setenv("JOB_MAX_IN_FLIGHT", typed)
    sources = [source(f"https://paper-{n}.example/") for n in range(100)]
    assert load_settings().for_sources(sources).max_in_flight == limit
