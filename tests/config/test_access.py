import pytest

from job.config.settings import Settings
from job.config.sources import load_sources
from job.errors import ConfigError

URL = 'url = "https://a.example/feed"\n'


@pytest.fixture
def load(tmp_path):
    def load(entry):
        (path := tmp_path / "sources.toml").write_text(f"[[source]]\n{entry}\n")
        warnings = []
        return load_sources(Settings(sources=path), warnings)[0], " ".join(map(str, warnings))

    return load


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ('url = "https://a.example/?token=hunter2222&k=${JOB_GIT_TOKEN}"', "only names that start with SOURCE_"),
        ('url = "https://a.example/?k=$SOURCE_KEY"', "as ${SOURCE_NAME}"),
        ('url = "https://a.example/?k={SOURCE_KEY}"', "as ${SOURCE_NAME}"),
        ('url = "https://${SOURCE_HOST}.example/"', "a secret in its host"),
        ('url = "${SOURCE_URL}"', "a secret in its host"),
        (URL + 'headers = { A = "${{ secrets.SOURCE_KEY }}" }', "as ${SOURCE_NAME}"),
        (URL + 'headers = { "Cookie: hunter2222" = "" }', "has a name with a space"),
        (URL + 'headers = { Cookie = "hunter2222\\nb" }', "a line break or a control character in Cookie"),
        (URL + 'headers = { Cookie = "hunter2222", cookie = "b" }', "has Cookie twice"),
        (URL + 'headers = { Host = "b.example" }', "cannot set Host"),
        (URL + 'headers = "Cookie: hunter2222"', "should be a valid dictionary"),
    ],
)
def test_a_mistake_is_named_without_the_credential(load, entry, complaint):
    with pytest.raises(ConfigError) as raised:
        load(entry)
    assert complaint in str(raised.value)
    assert "hunter2222" not in str(raised.value)


@pytest.mark.parametrize("name", ["key", "apiKey", "api-key", "access_token", "client_secret"])
def test_a_literal_key_gets_a_warning_that_does_not_repeat_it(load, name):
    _, warnings = load(f'url = "https://a.example/?{name}=hunter2222&page=1"')
    assert f"`{name}` in the url looks like a key" in warnings
    assert "hunter2222" not in warnings


@pytest.mark.parametrize("query", ["key=${SOURCE_KEY}", "key=politics", "sortkey=date_2026", "token=", "key=12"])
def test_other_parameters_get_none(load, query):
    assert load(f'url = "https://a.example/?{query}"')[1] == ""


def test_setting_a_secret_ends_a_back_off_and_changing_it_changes_nothing(load, monkeypatch):
    def with_key(value):
        monkeypatch.setenv("SOURCE_KEY", value)
        return load('url = "https://a.example/?key=${SOURCE_KEY}"')[0]

    unset, old, new = map(with_key, ("", "old-key", "new-key"))
    assert old == new
    assert (unset.id, unset.fingerprint == old.fingerprint) == (old.id, False)
