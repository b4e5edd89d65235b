import json
import random
import re
import smtplib
from types import SimpleNamespace

import pytest

from job.delivery.service import Service
from tests.benchmarks.wordy import words
from tests.storage.stock import contents

SLACK = "https://hooks.slack.com/services/T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
DISCORD = f"https://discord.com/api/webhooks/{'1' * 24}/{'t' * 64}"
TELEGRAM = "tgram://123456789:abcdefg_hijklmnop/12345"
LOUD = "@channel <!here> <@U12> &commat;all @everyone pay $5 at AT&T *now* [see](https://evil.example)"


@pytest.fixture
def posted(monkeypatch):
    """These services have fixed addresses, so Apprise's requests end here."""
    payloads = []

    def answer(*_, data, **__):
        payloads.append(json.dumps(json.loads(data), ensure_ascii=False))
        return SimpleNamespace(status_code=200, content=b"ok", text="ok", headers={})

    monkeypatch.setattr("requests.post", answer)
    monkeypatch.setattr("requests.request", answer)
    monkeypatch.setattr("apprise.URLBase.throttle", lambda *_, **__: None)
    return payloads


@pytest.mark.parametrize(
    ("url", "form"),
    [
        ("mailtos://me:password@example.org", "html"),
        ("mailtos://me:password@example.org?format=text", "text"),
        (SLACK, "chat"),
        (DISCORD, "chat"),
        (f"{DISCORD}?format=text", "text"),
        (TELEGRAM, "chat"),
        ("ntfy://localhost/news", "text"),
    ],
)
def test_each_service_gets_a_form_that_it_can_show(url, form):
    assert Service(url, 1).form == form


@pytest.mark.parametrize("url", [SLACK, DISCORD, TELEGRAM, "ntfy://localhost/news", "json://localhost?format=html"])
def test_no_headline_mentions_anyone_or_makes_a_link(arrive, send, posted, url):
    arrive("a", title=LOUD, summary=f"Said {LOUD}", outlet="@here", url="https://paper.example/a?b=1&c=2")
    send(url)
    [payload] = posted
    assert not re.search(r"@(?!media)\w|&(amp;)?commat|<[!@]\w(?!octype)|\]\(https://evil", payload)
    assert re.search(r"https://paper\.example/a\?b=1&(amp;)?c=2", payload)


def test_slack_gets_its_own_links_and_no_backslashes(arrive, send, posted):
    arrive("a", title="Pay $5 at AT&T, 2 * 3", url="https://paper.example/@here?b=1&c=2")
    send(SLACK)
    assert "*<https://paper.example/%40here?b=1&amp;c=2|Pay $5 at AT&amp;T, 2 ∗ 3>*" in posted[0]


@pytest.mark.parametrize(("url", "longest"), [(SLACK, 3_000), ("json://localhost", 32_768)])
def test_a_long_digest_is_cut_to_about_ten_messages_that_each_fit(arrive, send, posted, url, longest):
    draw = random.Random(1)
    for number in range(120):
        arrive(f"{number}{'x' * 3_000 * (longest > 3_000)}", title=words(draw, 10), summary=words(draw, 40))
    send(url, "--top", "500")
    texts = [max(re.findall(r'"(?:text|message)": (".*?[^\\]")', payload), key=len) for payload in posted]
    assert 5 < len(texts) <= 12
    assert max(len(json.loads(text)) for text in texts) <= longest
    assert re.search(r"And \d+ more stories", texts[-1])


@pytest.mark.parametrize(
    "wrong",
    [
        "slakc://a/b/hunter22",
        "slack://hunter22",
        "mailto:me:hunter22@example.org",
        "isue",
        "json://",
        "mailto://me:hunter22@example.org?to=nobody",
    ],
)
def test_a_misspelt_address_stops_all_and_is_not_shown(arrive, send, command, inbox, wrong):
    arrive("a")
    for printed in (send(f"{inbox.address('a')} {wrong}", expect=2), command("check", expect=2)):
        assert "Address 2 of JOB_DIGEST_TO" in printed.err
        assert "hunter22" not in printed.out + printed.err
    assert not inbox.messages


@pytest.mark.parametrize("options", ["", "?optional=yes"])
def test_a_failure_is_red_and_no_part_of_the_address_is_shown_or_stored(arrive, send, inbox, folder, options):
    arrive("a")
    inbox.down.add("hunter22")
    printed = send(inbox.address("hunter22") + options, expect=1)
    assert "error=500" in printed.err
    assert not re.search("hunter22|127.0.0.1", printed.out + printed.err + str(contents(folder.root)))


def test_without_an_address_or_apprise_it_says_what_to_do(arrive, send, monkeypatch):
    assert "Set JOB_DIGEST_TO" in send(" ", expect=2).err
    monkeypatch.setattr("job.delivery.addresses.find_spec", lambda _: None)
    assert "pip install '.[send]'" in send("json://localhost", expect=2).err


def test_a_mail_servers_refusal_is_quoted_without_the_password(arrive, send, monkeypatch):
    def refuse(*_, **__):
        raise smtplib.SMTPAuthenticationError(535, b"hunter22 is not the password")

    monkeypatch.setattr(smtplib, "SMTP", refuse)
    arrive("a")
    assert "(535, b'*** is not the password')" in send("mailto://me:hunter22@example.org", expect=1).err
