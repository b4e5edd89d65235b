import pytest

from job.config.settings import Settings
from job.config.topics import load_topics, named_topics, watched_terms
from job.errors import ConfigError

WIND = '[[topic]]\nname = "Wind"\nquery = \'"wind farm*" OR Ørsted\'\n'


@pytest.fixture
def listing(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "topics.toml").write_bytes(text.encode(encoding))
        return Settings(topics=tmp_path / "topics.toml")

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_is_read_as_people_save_it(listing, encoding):
    warnings = []
    (topic,) = load_topics(listing(WIND.replace("\n", "\r\n").replace(" = ", "\xa0= "), encoding), warnings.append)
    assert ["was guessed" in warning.title for warning in warnings] == [True] * (encoding == "cp1252")
    assert (topic.name, topic.query.typed) == ("Wind", '"wind farm*" OR Ørsted')


def test_only_a_file_that_was_named_has_to_exist(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_topics(Settings(), pytest.fail) == []
    with pytest.raises(ConfigError, match=r"topic\.toml: No such file"):
        load_topics(Settings(topics="topic.toml"), pytest.fail)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (WIND.replace('*"', "*"), "topic 'Wind': the query '\"wind farm* OR Ørsted' cannot be read: a quote is not"),
        (WIND + WIND.replace("Wind", "WIND"), "topic 'WIND': an earlier topic has that name"),
        (WIND + 'mute = "no"', "mute must be true or false"),
        (WIND.replace("query", "querry"), "querry is not a key"),
        ('[[topic]]\nquery = "wind"', "topic 1: it needs a name and a query"),
        ('[[topic]]\nname = "Wind"\nquery = ["wind", "sun"]', "each as one text"),
        (WIND.replace("topic", "topics"), "must begin with [[topic]]"),
        (WIND.replace("Ørsted", "L'Oréal"), "put three at each end"),
    ],
)
def test_a_mistake_is_named(listing, text, said):
    with pytest.raises(ConfigError) as raised:
        load_topics(listing(text), pytest.fail)
    assert said in str(raised.value)


def test_topics_are_chosen_by_name_in_any_case(listing):
    assert [topic.name for topic in named_topics(listing(WIND), ["wind", "WIND "], pytest.fail)] == ["Wind"]
    with pytest.raises(ConfigError, match=r"no topic 'sun'.* has Wind"):
        named_topics(listing(WIND), ["sun"], pytest.fail)


def test_operators_that_would_do_nothing_are_not_taken_in_silence(listing):
    warnings = []
    load_topics(listing(WIND.replace("OR", "or")), warnings.append)
    load_topics(listing('[[topic]]\nname = "Clients"\nquery = """\nNivea\nIkea\n"""'), warnings.append)
    watched_terms(Settings(watch="Apple AND antitrust, rock and roll"), warnings.append)
    assert [warning.title.rpartition("/")[2] for warning in warnings] == [
        "topics.toml, topic 'Wind': 'or' is searched for as text",
        "topics.toml, topic 'Clients': an article must match all of its lines",
        "JOB_WATCH looks for 'Apple AND antitrust' as one phrase",
    ]
