import random
import re

import pytest
from markdown_it import MarkdownIt

from tests.benchmarks.wordy import words
from tests.delivery.issues import Issues


@pytest.fixture
def issues(github):
    return Issues(github)


def test_it_is_assigned_to_the_owner_and_closes_only_its_own_last_one(push, send, issues):
    issues.all.append({"number": 1, "state": "open", "body": None, "assignees": []})
    for name, flags in (("a", []), ("b", ["--name", "wind"]), ("c", [])):
        push(name)
        send("issue", *flags)
    assert [issue["state"] for issue in issues.all] == ["open", "closed", "open", "open"]
    assert issues.all[3]["assignees"] == [{"login": "owner"}]
    assert issues.all[2]["title"].startswith("News digest (wind), ")


@pytest.mark.parametrize("is_refused", [False, True])
@pytest.mark.parametrize("actor", ["member", "a-bot[bot]", ""])
def test_in_an_organisation_it_goes_to_the_actor_or_warns(push, send, issues, monkeypatch, actor, is_refused):
    issues.owner, issues.refuses_others = {"login": "firm", "type": "Organization"}, is_refused
    monkeypatch.setenv("GITHUB_ACTOR", actor)
    push("a")
    warned = "could not be assigned" in send("issue").err
    [issue] = issues.all
    assert (issue["assignees"], warned) == (([{"login": actor}], False) if actor == "member" else ([], True))


@pytest.mark.parametrize(("setting", "cause"), [("are_on", "Issues are turned off"), ("may_write", "`issues: write`")])
def test_a_refusal_names_its_cause_and_loses_nothing(push, send, issues, setting, cause):
    push("a")
    setattr(issues, setting, False)
    assert cause in send("issue", expect=1).err
    setattr(issues, setting, True)
    send("issue")
    assert "Headline a" in issues.all[0]["body"]


def test_one_whose_answer_was_lost_is_not_opened_again(push, send, issues):
    push("a")
    issues.answers = False
    send("issue", expect=1)
    send("issue")
    assert [issue["state"] for issue in issues.all] == ["open"]


def test_it_is_cut_to_githubs_limit(push, send, issues):
    draw = random.Random(1)
    push(*(f"{number}{'x' * 3_000}" for number in range(40)), title=None, text=None, summary=words(draw, 1))
    send("issue", "--top", "100")
    assert 50_000 < len(issues.all[0]["body"]) <= 65_536
    assert re.search(r"And \d+ more stories", issues.all[0]["body"])


def test_it_refers_to_no_person_and_no_other_issue(push, send, issues):
    push("a", title="@octocat closed other/project#12, GH-3 and #1", url="https://github.com/other/project/issues/12")
    send("issue")
    shown = MarkdownIt().render(issues.all[0]["body"])
    assert "@octocat closed other/project#12, GH-3 and #1" in shown.replace("\u200b", "")
    assert not re.search(r"@\w|#\d|GH-\d|//github\.com", shown)


def test_it_needs_a_repository(arrive, send):
    assert "needs a repository and a token" in send("issue", expect=2).err
