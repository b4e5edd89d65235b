from datetime import UTC, date, datetime, time, timedelta

import pytest

from job import clock
from job.cli import scrape
from job.config.settings import load_settings
from job.deadline import Deadline
from job.delivery.ledger import day_due
from job.errors import ConfigError

MIDNIGHT = datetime.combine(clock.now().date() + timedelta(days=1), time.min, UTC)


@pytest.fixture
def pass_at(web, runner, remote, parsers, inbox, monkeypatch, capfd):
    """Publishes a story, and makes a whole pass this many hours after a midnight. Gives its exit code."""
    site = web.add(0)
    runner.follow(site, results_remote=remote.url, digest_to=inbox.address("a"), digest_at="06:00")
    monkeypatch.setattr(parsers, "close", lambda: None)

    def pass_at(hours, **settings):
        monkeypatch.setattr(
            clock, "now", lambda: MIDNIGHT.replace(tzinfo=None).astimezone(UTC) + timedelta(hours=hours)
        )
        for name, value in (runner.settings | {"shard": "1/1", "dry_run": False} | settings).items():
            monkeypatch.setenv(f"JOB_{name.upper()}", str(value))
        site.paper.publish(1)
        return scrape.scrape(clock.now(), parsers, Deadline())

    return pass_at


def counts(inbox):
    return [message.split(" in ")[1].split()[0] for message in inbox.messages["a"]]


def test_the_first_pass_at_or_after_the_time_sends_each_day(pass_at, inbox, capfd):
    sent = [pass_at(hours) or len(inbox.messages["a"]) for hours in (3, 6, 9, 29, 35, 36, 100)]
    assert (sent, counts(inbox)) == ([0, 1, 1, 1, 2, 2, 3], ["2", "3", "2"])
    assert "A digest of 3 new articles was sent to JSON (address 1)." in capfd.readouterr().out


def test_a_time_late_in_the_evening_is_kept_after_midnight(pass_at, inbox):
    sent = [pass_at(hours, digest_at="23:00") or len(inbox.messages["a"]) for hours in (21, 25, 28)]
    assert sent == [0, 1, 1]


def test_a_failure_is_red_and_the_next_pass_tries_again(pass_at, inbox, remote):
    inbox.down.add("a")
    assert (pass_at(7), len(remote.articles())) == (1, 1)
    inbox.down.clear()
    assert (pass_at(10), counts(inbox)) == (0, ["2"])


@pytest.mark.parametrize("settings", [{"shard": "2/2"}, {"dry_run": True}, {"digest_at": ""}])
def test_some_passes_never_send(pass_at, inbox, settings):
    assert (pass_at(7, **settings), counts(inbox)) == (0, [])


def test_a_pass_that_could_not_push_does_not_send(pass_at, inbox, remote):
    pass_at(3)
    remote.before_receiving("exit 1")
    assert (pass_at(7), counts(inbox)) == (1, [])


@pytest.mark.parametrize("to", ["", "slakc://a/b/c"])
def test_a_wrong_address_is_red_at_once_but_does_not_stop_the_collecting(pass_at, remote, to):
    assert (pass_at(3, digest_to=to), len(remote.articles())) == (2, 1)


@pytest.mark.parametrize(("typed", "at"), [("06:00", time(6)), (" 6:05 ", time(6, 5)), ("00:00", time.min)])
def test_the_time_is_read_as_people_type_it(monkeypatch, typed, at):
    monkeypatch.setenv("JOB_DIGEST_AT", typed)
    assert load_settings().digest_at == at
    assert day_due(at, datetime.combine(date(2026, 1, 31), at)) == date(2026, 1, 31)


@pytest.mark.parametrize("typed", ["6", "360", "6pm", "24:00", "06:00+02:00"])
def test_an_unclear_time_is_refused(monkeypatch, typed):
    monkeypatch.setenv("JOB_DIGEST_AT", typed)
    with pytest.raises(ConfigError, match="JOB_DIGEST_AT must be a time of day"):
        load_settings()
