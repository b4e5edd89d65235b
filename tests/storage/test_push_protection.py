"""A remote that refuses keys as GitHub does: by commit, path and line, one place at a time."""

import json
from dataclasses import replace

import pytest

from job.errors import FatalError
from job.models import Reason, Revision
from job.receipts import Receipt
from job.state import FailureStreak, History, HostState, ListingCache, OpenStory, RobotsFile, SourceState
from job.storage import notices
from tests.storage.stock import NOW, add, article, entry, keep, opened, pushing

KEY = "MADEUP0KEY0FOR0TESTS"
PAGE, IMAGE = "https://paper.example/a", "https://paper.example/Photo0123456789abcdefABCDEF.jpg"
REFUSAL = "GH013: Repository rule violations found\n- GITHUB PUSH PROTECTION\n  - Push cannot contain secrets"


@pytest.fixture(autouse=True)
def protected(remote, tmp_path):
    remote.before_receiving(f"""read old new ref; echo >> {tmp_path}/pushes
        hit=$(git grep -n {KEY} $(git rev-list $new --not --all) | cut -d: -f2,3 | head -n 1)
        [ -z "$hit" ] || {{ echo "{REFUSAL}\n  - commit: $new\n    path: $hit"; exit 1; }}""")


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"image": f"{IMAGE}?key={KEY}"}, {"image": None}),
        ({"text": f"It was {KEY}."}, {"text": None}),
        ({"text": f"It was {KEY}.", "summary": f"See {KEY}"}, {"text": None, "summary": None}),
        ({"authors": ("Ann Lee", KEY)}, {"authors": ["Ann Lee"]}),
        ({"url": f"{PAGE}?key={KEY}"}, {"url": PAGE}),
        ({"url": f"{PAGE}/{KEY}?page=1"}, {"url": "https://paper.example/"}),
    ],
)
def test_only_the_value_with_the_key_is_left_out(remote, tmp_path, given, kept):
    with pushing(tmp_path / "data", remote) as results:
        add(results, article("a", **{"image": IMAGE} | given))
        keep(results, "b", image=IMAGE)
    first, second = remote.articles()
    whole = {"url": PAGE, "title": "Headline a", "text": "The text of a.", "image": IMAGE}
    assert first == first | whole | kept
    assert "push protection" in first["note"]
    assert (second["image"], second["note"]) == (IMAGE, None)
    assert "articles/2026/01/31/run.jsonl" in str(*notices.of_push(results.branch))


def test_a_key_reaches_no_commit_from_any_file_and_does_not_come_back(remote, tmp_path):
    signed = f"{IMAGE}?key={KEY}"
    revision = Revision.to(article("a", image=signed), NOW, Reason.EDIT)
    streak = FailureStreak(fingerprint="", since=NOW, passes=1, error=f"no {KEY}")
    state = SourceState(open=(OpenStory(entry("c", image=signed), NOW),), streak=streak)
    with pushing(tmp_path / "data", remote) as results:
        keep(results, "a", image=signed)
        results.writer.save_source("paper", state)
        results.push("A checkpoint")
        keep(results, "b")
        results.writer.add(revision, Receipt.of(revision, NOW.date()))
        results.writer.save_source("paper", replace(state, cache=ListingCache(url=signed, etag="1")))
        results.writer.save_host(HostState(host="paper.example", robots={PAGE: RobotsFile(f"# {KEY}", NOW)}))
        results.writer.save_run({"sources": [{"id": "paper", "error": signed}]}, History())
    assert KEY not in remote.git("log", "-p", "results")
    assert json.loads(remote.read("revisions/2026/01/31/run.jsonl"))["image"] is None
    for folder in ("data", "fresh"):
        with pushing(tmp_path / folder, remote, folder) as results:
            restored = results.restored
        paper = restored.sources["paper"]
        assert (paper.waiting, paper.cache) == ([OpenStory(entry("c"), NOW)], ListingCache())
        assert (restored.damaged, restored.hosts["paper.example"].robots, results.branch.redacted) == (set(), {}, set())
    assert len(remote.articles()) == 2


def test_one_key_in_many_records_takes_few_pushes(remote, tmp_path):
    with pushing(tmp_path / "data", remote) as results:
        for number in range(40):
            keep(results, f"s{number}", image=f"{PAGE}/{number}.jpg?key={KEY}")
    assert [(bool(record["text"]), record["image"]) for record in remote.articles()] == [(True, None)] * 40
    assert (tmp_path / "pushes").read_text().count("\n") == 4


def test_a_refusal_that_no_dropping_mends_is_shown_whole(remote, tmp_path):
    links = [f"https://github.example/unblock-secret/{number}" for number in range(40)]
    remote.before_receiving(f"echo '{REFUSAL}\npath: articles/2026/01/31/run.jsonl:1\n{' '.join(links)}'; exit 1")
    with opened(tmp_path / "data", remote) as results:
        keep(results, "a")
        with pytest.raises(FatalError, match="GitHub's link") as refused:
            results.push("A run")
    assert set(links) <= set(" ".join(refused.value.details).split())
    assert max(map(len, refused.value.details)) <= 500
