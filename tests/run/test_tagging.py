import json
import shutil
from dataclasses import replace

import pytest

from job.simulated.web import reply
from job.storage.redaction import WHY
from tests.support import written_by


class Sections:
    """Two sections of one paper, each with a tag. The first lists its one story, and the second when told to."""

    def __init__(self, web, **keys):
        self.site = web.add(1)
        (self.story,) = self.site.paper.stories
        self.site.overrides["/money"] = reply(200, replace(self.site.paper, stories=[]).listing("/feed.xml"))
        self.sources = (
            {"url": self.site.url(), "tags": ["local"]} | keys,
            {"url": self.site.url("/money"), "tags": "money"},
        )

    def list_in_both(self):
        self.site.overrides["/money"] = reply(200, self.site.paper.listing("/feed.xml"))


def versions(runner):
    return [(one.get("reason"), one["tags"]) for one in (*runner.articles(), *runner.revisions())]


def test_tags_of_one_pass_are_in_the_first_record(web, runner):
    (paper := Sections(web)).list_in_both()
    runner.follow(*paper.sources).run()
    assert [(reason, sorted(tags)) for reason, tags in versions(runner)] == [(None, ["local", "money"])]


def test_later_tags_make_one_revision_from_the_branch_and_no_request(web, remote, new_runner):
    paper = Sections(web)
    new_runner().follow(*paper.sources, results_remote=remote.url).run()
    paper.list_in_both()
    web.hits.clear()
    run = (runner := new_runner()).follow(*paper.sources, results_remote=remote.url).run()
    assert (versions(runner), run.revised_articles) == ([("tags", ["local", "money"])], 1)
    assert [one["text"] for one in runner.revisions()] == written_by(paper.site)
    assert paper.story.path not in {hit.path for hit in web.hits}
    assert new_runner().follow(*paper.sources, results_remote=remote.url).run().revised_articles == 0


@pytest.mark.parametrize("refetch", [None, ["a"]])
def test_a_later_revision_keeps_the_other_sources_tags(web, runner, advance, refetch):
    paper = Sections(web)
    paper.site.overrides[paper.story.path] = reply(403)
    runner.follow(*paper.sources).run()
    paper.list_in_both()
    runner.run()
    del paper.site.overrides[paper.story.path]
    advance(minutes=5)
    runner.run(refetch=refetch)
    (latest,) = runner.latest()
    assert ([latest["text"]], latest["tags"]) == (written_by(paper.site), ["local", "money"])


def test_tags_wait_while_a_source_outside_the_run_may_be_revising_the_story(web, runner, advance):
    paper = Sections(web)
    paper.site.overrides[paper.story.path] = reply(403)
    runner.follow(*paper.sources).run()
    paper.list_in_both()
    del paper.site.overrides[paper.story.path]
    for only in "bab":
        advance(minutes=5)
        runner.run(only=only)
    assert versions(runner) == [(None, ["local"]), ("retry", ["local"]), ("tags", ["local", "money"])]


def test_tags_reach_the_record_that_a_story_was_merged_with(web, runner):
    site, (other, third) = web.add(1), (web.add(0), web.add(0))
    (story,) = site.paper.stories
    other.overrides["/go"] = reply(301, "", {"Location": site.url(story.path)})
    feed = f"<rss><channel><item><title>{story.title}</title><link>{other.url('/go')}</link></item></channel></rss>"
    other.overrides["/feed.xml"] = third.overrides["/feed.xml"] = reply(200, feed)
    runner.follow(site).run()
    runner.follow(site, {"url": other.url(), "tags": "b"}, {"url": third.url(), "tags": "c"}).run()
    assert [sorted(one["tags"]) for one in runner.latest()] == [["b", "c"]]


def test_tags_that_racing_runs_gave_to_two_copies_are_joined_by_the_next_pass(web, new_runner, advance):
    (paper := Sections(web)).list_in_both()
    apart = new_runner().follow(*paper.sources)
    apart.run(only="b")
    runner = new_runner().follow(*paper.sources)
    advance(minutes=1)
    runner.run(only="a")
    shutil.copytree(apart.data, runner.data, dirs_exist_ok=True)
    advance(minutes=5)
    runner.run()
    assert [sorted(one["tags"]) for one in runner.revisions()] == [["local", "money"]]


def test_a_record_that_lost_its_text_to_push_protection_still_gets_later_tags(web, runner):
    paper = Sections(web)
    runner.follow(*paper.sources).run()
    (path,), (record,) = runner.data.glob("articles/**/*.jsonl"), runner.articles()
    path.write_text(json.dumps(record | {"text": None, "note": f"text left out: {WHY}"}) + "\n")
    paper.list_in_both()
    runner.run()
    assert versions(runner)[1:] == [("tags", ["local", "money"])]
