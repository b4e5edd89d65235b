"""A remote that refuses keys as GitHub does: by path and line or by blob, one place at a time."""

import json
from dataclasses import replace

import pytest

from job.articles.decisions import WORDS_CUT
from job.errors import FatalError
from job.models import NoPage, Reason, Revision
from job.receipts import Receipt
from job.simulated.web import reply
from job.state import FailureStreak, History, HostState, ListingCache, ListingPage, OpenStory, RobotsFile, SourceState
from job.storage import notices
from job.storage.redaction import WHY
from tests.storage.stock import NOW, add, article, entry, keep, opened, pushing, seen, waiting_for

KEY = "MADEUP0KEY0FOR0TESTS"
PAGE, IMAGE = "https://paper.example/a", "https://paper.example/Photo0123456789abcdefABCDEF.jpg"
REFUSAL = "GH013: Repository rule violations found\n- GITHUB PUSH PROTECTION\n  - Push cannot contain secrets"


def refuse_blobs(remote, test=f"grep -q {KEY}"):
    """Names the first new blob whose content passes a shell's test."""
    remote.before_receiving(f"""read old new ref
        git rev-list --objects $new --not --all | while read blob path; do
            case $path in *.*) ;; *) continue ;; esac
            git cat-file blob $blob | {{ {test}; }} && echo "{REFUSAL}\n  - blob id: $blob" && exit 1
            true
        done""")


@pytest.fixture(params=["line", "blob"])
def by_line_or_blob(request, protected, remote):
    if request.param == "blob":
        refuse_blobs(remote)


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
@pytest.mark.usefixtures("by_line_or_blob")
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


@pytest.mark.usefixtures("by_line_or_blob")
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
        assert (paper.waiting, paper.cache) == ([OpenStory(entry("c"), NOW, is_cut=True)], ListingCache())
        assert (restored.damaged, restored.hosts["paper.example"].robots, results.branch.redactor.paths) == (
            set(),
            {},
            set(),
        )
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


def test_of_a_long_blob_only_the_records_with_a_key_lose_a_value(remote, tmp_path):
    refuse_blobs(remote)
    with pushing(tmp_path / "data", remote) as results:
        for number in range(70):
            keep(results, f"s{number}", image=IMAGE + f"?{KEY}" * (number in (7, 69)))
    assert [n for n, record in enumerate(remote.articles()) if record["image"] != IMAGE or record["note"]] == [7, 69]
    assert (len(remote.articles()), remote.git("rev-list", "--all", "--count")) == (70, "1\n")


def test_a_key_that_is_spread_over_two_records_costs_only_those_with_such_a_word(remote, tmp_path):
    refuse_blobs(remote, f"[ $(grep -c {KEY}) = 2 ]")
    with pushing(tmp_path / "data", remote) as results:
        keep(results, "a", "b", image=f"{PAGE}?{KEY}")
        keep(results, "c", image=PAGE)
    assert [(bool(one["text"]), one["image"]) for one in remote.articles()] == [
        (True, None),
        (True, None),
        (True, PAGE),
    ]
    assert remote.git("branch").split() == ["results"]


def test_a_refused_index_is_taken_off_the_branch_and_rebuilt(remote, tmp_path):
    with pushing(tmp_path / "data", remote) as results:
        keep(results, "a")
        results.push("A checkpoint")
        refuse_blobs(remote, "grep -q receipts")
        keep(results, "b")
    assert "state/seen/" in str(*notices.of_push(results.branch))
    with pushing(tmp_path / "fresh", remote, "next") as results:
        assert seen(results) == {entry("a").id, entry("b").id}


def test_a_state_file_that_no_dropping_mends_stays_as_it_was(remote, tmp_path):
    with pushing(tmp_path / "data", remote) as results:
        results.writer.save_source("paper", waiting_for("a"))
        results.push("A checkpoint")
        refuse_blobs(remote, "[ $(grep -c Headline) = 2 ]")
        results.writer.save_source("paper", waiting_for("a", "c"))
        keep(results, "b")
    assert "refused 1 whole file" in str(list(notices.of_push(results.branch)))
    with opened(tmp_path / "fresh", remote) as results:
        assert (results.restored.sources["paper"], len(remote.articles())) == (waiting_for("a"), 1)


def test_a_cut_address_in_the_state_is_marked_and_keeps_its_id(remote, tmp_path):
    keyed = OpenStory(entry("a", url=f"{PAGE}?{KEY}"), NOW)
    retry = replace(keyed, entry=entry("b", url=f"{PAGE}/{KEY}"), receipt=Receipt("", "", ""), reason=Reason.RETRY)
    plain = OpenStory(entry("c"), NOW)
    with pushing(tmp_path / "data", remote) as results:
        stories, unread = (keyed, retry, plain), (ListingPage(f"{PAGE}?page=2&{KEY}", 2),)
        results.writer.save_source(
            "paper", SourceState(open=stories, shown=tuple(s.id for s in stories), unread=unread, longest=3)
        )
    with opened(tmp_path / "fresh", remote) as results:
        state = results.restored.sources["paper"]
    kept = [
        (keyed.id, PAGE, NoPage.CUT),
        (retry.id, "https://paper.example/", NoPage.CUT),
        (plain.id, plain.entry.url, None),
    ]
    assert ([(story.id, story.entry.url, story.entry.no_page) for story in state.open], state.unread) == (kept, ())


@pytest.mark.usefixtures("by_line_or_blob")
def test_a_waiting_story_is_only_ever_requested_at_its_whole_address(web, remote, new_runner):
    site, asked = web.add(1), []
    (story,) = site.paper.stories
    feed = site.paper.listing("/feed.xml").replace(story.path, f"{story.path}?pass={KEY}")

    async def listing(request):
        asked.append(request.headers.get("If-None-Match"))
        return await reply(body=feed, headers={"ETag": '"same"'})(request)

    def run(**options):
        return new_runner().follow(site, results_remote=remote.url, retries=0).run(**options)

    site.overrides = {"/feed.xml": listing, story.path: reply(503)}
    assert "push protection" in str(run().warnings)
    del site.overrides[story.path]
    run()
    (record,) = remote.articles()
    assert (record["text"], asked) == ("\n".join(story.paragraphs), [None, None])
    web.hits.clear()
    assert "without a whole address" in str(run(refetch=["a"]).warnings)
    assert web.hits == []


@pytest.mark.usefixtures("protected")
def test_a_waiting_story_whose_whole_address_is_never_listed_again_is_stored_as_listed(web, remote, new_runner):
    site = web.add(1)
    (story,) = site.paper.stories
    feed = site.paper.listing("/feed.xml").replace(story.path, f"{story.path}?pass={KEY}")
    site.overrides = {"/feed.xml": reply(body=feed), story.path: reply(503)}
    new_runner().follow(site, results_remote=remote.url, retries=0).run()
    site.overrides.clear()
    site.paper.stories.clear()
    web.hits.clear()
    new_runner().follow(site, results_remote=remote.url).run()
    assert [(record["title"], record["note"]) for record in remote.articles()] == [(story.title, NoPage.CUT)]
    assert [hit.path for hit in web.hits] == ["/feed.xml"]


@pytest.mark.parametrize(("is_listed_again", "note"), [(True, f"summary left out: {WHY}"), (False, WORDS_CUT)])
def test_words_that_a_waiting_story_loses_are_not_lost_in_silence(web, remote, new_runner, is_listed_again, note):
    refuse_blobs(remote)
    site = web.add(1)
    (story,) = site.paper.stories
    item = f"<title>{story.title}</title><link>{story.path}</link><description>It is {KEY}.</description>"
    feed = f"<rss><channel><item>{item}</item></channel></rss>"
    site.overrides = {"/feed.xml": reply(body=feed), story.path: reply(503)}
    new_runner().follow(site, results_remote=remote.url, retries=0).run()
    site.overrides = {"/feed.xml": reply(body=feed if is_listed_again else "<rss><channel/></rss>")}
    new_runner().follow(site, results_remote=remote.url).run()
    assert [record["note"] for record in remote.articles()] == [note]
