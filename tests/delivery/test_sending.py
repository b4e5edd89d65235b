import re
import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest

from job import clock
from job.delivery.ledger import Ledger
from job.models import NEVER, Reason, Revision
from job.simulated.agency import REPORTS
from job.storage import checksummed, layout
from tests.storage.stock import add, article, pushing

LEDGER = layout.digest_file("default")


def told(inbox, box="a"):
    """For each message, the names of its articles."""
    return ["".join(sorted(re.findall(r"paper\.example/(\w+)", message))) for message in inbox.messages[box]]


@pytest.fixture(params=["arrive", "push"], ids=["in a folder", "on a branch"])
def store(request):
    return request.getfixturevalue(request.param)


def test_the_first_digest_covers_a_day_and_each_later_one_what_is_new(store, send, inbox, advance):
    for name, hours_later in (("a", 2), ("b", 23), ("c", 0)):
        store(name)
        advance(hours=hours_later)
    assert "A digest of 2 new articles was sent to JSON (address 1)." in send(inbox.address("a")).out
    assert "nothing new" in send(inbox.address("a")).out
    store("d")
    advance(days=5)
    send(inbox.address("a"))
    assert told(inbox) == ["bc", "d"]


def test_a_first_digest_that_fails_keeps_its_start(store, send, inbox, advance):
    store("a")
    inbox.down.add("a")
    send(inbox.address("a"), expect=1)
    advance(days=3)
    inbox.down.clear()
    send(inbox.address("a"))
    assert told(inbox) == ["a"]


def test_a_revision_is_not_news(arrive, folder, send, inbox):
    arrive("a")
    send(inbox.address("a"))
    revision = Revision.to(article("a", clock.now(), text="More"), clock.now(), Reason.RETRY)
    folder.append(layout.record_file(layout.REVISIONS, clock.now(), "later"), layout.encode_line(revision))
    send(inbox.address("a"))
    assert told(inbox) == ["a"]


@pytest.mark.parametrize("mended", ["broken", "corrected"])
def test_an_address_that_fails_catches_up_and_the_others_get_nothing_twice(store, send, inbox, mended):
    inbox.down.add("broken")
    for name in "ab":
        store(name)
        printed = send(f"{inbox.address('broken')} {inbox.address('a')}", expect=1)
        assert "To JSON (address 1): Failed to send" in printed.err
    inbox.down.clear()
    send(f"{inbox.address('a')}, {inbox.address(mended)}")
    assert (told(inbox), told(inbox, mended)) == (["a", "b"], ["ab"])


def test_an_added_address_joins_the_others(arrive, send, inbox):
    arrive("a")
    send(inbox.address("a"))
    arrive("b")
    send(f"{inbox.address('a')}\n{inbox.address('added')}")
    assert (told(inbox), told(inbox, "added")) == (["a", "b"], ["b"])


def test_a_named_digest_has_its_own_place_and_filters(arrive, send, inbox):
    arrive("a")
    arrive("b", source="other")
    send(inbox.address("other"), "--name", "Other", "--source", "other")
    send(inbox.address("a"))
    send(inbox.address("other"), "--name", "other")
    assert (told(inbox), told(inbox, "other")) == (["ab"], ["b"])


def test_what_top_leaves_out_is_counted_and_counts_as_sent(arrive, send, inbox):
    for name, report in zip("abc", REPORTS, strict=False):
        arrive(name, title=report.lead)
    for _ in range(2):
        send(inbox.address("a"), "--top", "1")
    [message] = inbox.messages["a"]
    assert message.endswith("And 2 more stories.")


def test_only_a_story_of_the_previous_digest_is_continuing(arrive, send, inbox, advance):
    storm, tides, train = (report.lead for report in REPORTS[:3])
    for name, summaries in zip("abc", ([storm], [storm, tides], [train]), strict=True):
        for number, summary in enumerate(summaries):
            arrive(f"{name}{number}", title=summary[:60], summary=summary, text=None)
        send(inbox.address("a"))
        advance(days=7)
    assert [re.findall(r"(.*)\n.*Continuing", message) for message in inbox.messages["a"]] == [[], [storm[:60]], []]


def test_a_dry_run_prints_markdown_and_moves_nothing(push, remote, send, command, inbox, monkeypatch):
    push("a")
    tip = remote.git("rev-parse", "results")
    monkeypatch.setenv("JOB_DRY_RUN", "true")
    assert "### [Headline a](https://paper.example/a)" in command("send").out
    assert "### [Headline a]" in send(inbox.address("a")).out
    assert (told(inbox), remote.git("rev-parse", "results")) == ([], tip)


def test_nothing_is_sent_that_could_not_be_written_down(push, remote, send, inbox):
    push("a")
    remote.before_receiving("exit 1")
    assert f"{LEDGER} could not be pushed" in send(inbox.address("a"), expect=1).err
    assert told(inbox) == []


def test_a_pass_that_pushes_meanwhile_loses_nothing(push, send, inbox):
    push("a")
    inbox.on_arrival = lambda: push("b")
    send(inbox.address("a"))
    inbox.on_arrival = lambda: None
    push("c")
    send(inbox.address("a"))
    assert told(inbox) == ["a", "bc"]


def test_a_folders_place_goes_with_it_to_a_branch(web, runner, remote, send, inbox, monkeypatch):
    runner.follow(web.add(1)).run()
    monkeypatch.setenv("JOB_DATA_DIR", str(runner.data))
    send(inbox.address("a"))
    monkeypatch.setenv("JOB_RESULTS_REMOTE", remote.url)
    runner.run()
    assert "nothing new" in send(inbox.address("a")).out


def test_two_runs_that_race_send_once(store, runner, inbox):
    store("a")
    inbox.on_arrival = lambda: time.sleep(0.3)
    racers = [runner.start("send", digest_to=inbox.address("a")) for _ in range(2)]
    said = sorted(racer.communicate(timeout=60)[0].splitlines()[-1][:8] for racer in racers)
    assert (told(inbox), said) == (["a"], ["A digest", "There is"])


def test_the_claim_of_a_killed_run_lapses(arrive, folder, send, inbox):
    arrive("a")
    folder.write(LEDGER, checksummed.encode(replace(Ledger(), claimed_at=clock.now() - timedelta(seconds=59.8))))
    send(inbox.address("a"))
    assert told(inbox) == ["a"]


@pytest.mark.parametrize("content", [b"", b"{}"])
def test_a_damaged_ledger_is_an_error(arrive, folder, send, inbox, content):
    arrive("a")
    folder.write(LEDGER, content)
    assert f"{LEDGER} is damaged" in send(inbox.address("a"), expect=1).err
    assert told(inbox) == []


@pytest.mark.parametrize(("box", "flags"), [("trial", []), ("a", ["--source", "typo"])], ids=["address", "filter"])
def test_a_trial_takes_nothing_from_the_usual_digest(arrive, send, inbox, box, flags):
    arrive("a")
    send(inbox.address("a"))
    arrive("b")
    send(inbox.address(box), *flags)
    arrive("c")
    send(inbox.address("a"))
    assert (told(inbox), told(inbox, "trial")) == (["a", "bc"], ["b"] if box == "trial" else [])


@pytest.mark.parametrize(("flags", "change"), [(["--tag", "wind"], {"tags": ("wind",)}), (["--query", "wind"], {})])
def test_an_article_is_sent_when_a_revision_first_makes_it_match(push, remote, tmp_path, send, inbox, flags, change):
    push("a")
    for text in ("The text of a.", "It is about wind.", "It is all about wind."):
        if "wind" in text:
            with pushing(tmp_path / text, remote, f"{clock.now():%Y%m%dT%H%M%S%f}", clock.now()) as results:
                add(results, Revision.to(article("a", clock.now(), text=text, **change), clock.now(), Reason.RETRY))
        send(inbox.address("a"), *flags)
    assert told(inbox) == ["a"]


def test_the_claim_is_renewed_while_a_delivery_lasts(arrive, folder, send, inbox, advance):
    def take_long():
        for _ in range(3):
            advance(seconds=30)
            while clock.now() - claimed_at() > timedelta(seconds=20):
                time.sleep(0.01)

    def claimed_at():
        return checksummed.decode(Ledger, folder.read(LEDGER)).claimed_at

    arrive("a")
    inbox.on_arrival = take_long
    send(inbox.address("a"))
    assert (told(inbox), claimed_at()) == (["a"], NEVER)


def test_an_address_that_hangs_is_given_up_and_the_next_is_served(arrive, send, inbox, monkeypatch):
    over = threading.Event()
    monkeypatch.setattr("job.delivery.sending.LONGEST_DELIVERY_S", 1)
    arrive("a")
    inbox.on_arrival = lambda: inbox.messages["a"] or over.wait()
    printed = send(f"{inbox.address('slow')} {inbox.address('a')}", expect=1)
    over.set()
    assert "To JSON (address 1): It was given up after" in printed.err
    assert told(inbox) == ["a"]


def test_a_copy_of_the_branch_does_not_send_in_its_place(push, send, inbox, tmp_path, monkeypatch):
    push("a")
    monkeypatch.delenv("JOB_RESULTS_REMOTE")
    monkeypatch.setenv("JOB_DATA_DIR", str(tmp_path / "kept"))
    assert "Set JOB_RESULTS_REMOTE" in send(inbox.address("a"), expect=2).err
