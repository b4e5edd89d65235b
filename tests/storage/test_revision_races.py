"""Two real passes on fresh runners begin from the same branch, and both push."""

import pytest

from job.storage.results import Results
from tests.storage.revising import is_up_to_date, refuse, retitle, show_instead, versions


@pytest.fixture
def site(web):
    return web.add(2)


@pytest.fixture
def fresh_pass(site, new_runner, remote, advance):
    def run():
        advance(minutes=1)
        run = new_runner().follow({"url": site.url(), "track_edits": True}, results_remote=remote.url).run()
        assert not run.errors
        return run

    return run


@pytest.fixture
def race(site, fresh_pass, monkeypatch):
    """The first pass is refused the pages or else the second, which begins and ends just before the first pushes."""

    def run(first_refused, second_refused):
        def pass_with(refused):
            refuse(site) if refused else site.overrides.clear()
            fresh_pass()

        def overtaken(results, message, push=Results.push):
            monkeypatch.setattr(Results, "push", push)
            pass_with(second_refused)
            push(results, message)

        monkeypatch.setattr(Results, "push", overtaken)
        pass_with(first_refused)
        site.overrides.clear()

    return run


def on_branch(remote):
    return versions({path: remote.read(path) for path in remote.files() if path.endswith(".jsonl")})


@pytest.mark.parametrize("refused", [(False, False), (False, True), (True, False)], ids=["neither", "second", "first"])
@pytest.mark.parametrize("reason", ["retry", "edit"])
def test_a_revision_survives_a_race_and_is_not_written_again(site, remote, fresh_pass, race, reason, refused):
    if reason == "retry":
        refuse(site)
    fresh_pass()
    retitle(site)
    race(*refused)
    found = on_branch(remote)
    assert is_up_to_date(found, site)
    assert {record["reason"] for records in found.values() for record in records[1:]} == {reason}
    (outcome,) = fresh_pass().outcomes
    assert (on_branch(remote), outcome.due_again) == (found, 0)


def test_a_story_that_one_run_stored_blank_and_its_rival_whole_ends_whole(site, remote, fresh_pass, race):
    race(first_refused=True, second_refused=False)
    assert fresh_pass().revised_articles == 2
    assert is_up_to_date(on_branch(remote), site)


def test_the_retry_of_a_run_that_lost_does_not_put_a_teaser_over_its_rivals_text(site, remote, fresh_pass, race):
    refuse(site)
    fresh_pass()
    race(first_refused=False, second_refused=True)
    show_instead(site, site.paper.stories[0].paragraphs[0], "Subscribe to keep reading.")
    fresh_pass()
    assert is_up_to_date(on_branch(remote), site)
