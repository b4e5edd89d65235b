"""Reading a folder that holds only what its own passes stored."""

import pytest

from tests.support import git


@pytest.fixture
def warns(command, monkeypatch):
    def warns(folder):
        monkeypatch.setenv("JOB_DATA_DIR", str(folder))
        return "set JOB_RESULTS_REMOTE" in command("export").err

    return warns


def test_a_scratch_folder_says_so_and_a_clone_does_not(web, remote, new_runner, tmp_path, warns):
    first, second = new_runner(), new_runner()
    first.follow(web.add(1), results_remote=remote.url).run()
    second.follow({"id": "b", "url": web.add(1).url()}, results_remote=remote.url).run()
    git("clone", "--branch", "results", remote.url, tmp_path / "clone")
    assert (warns(first.data), warns(second.data), warns(tmp_path / "clone")) == (True, True, False)
    assert "JOB_RESULTS_REMOTE" in str(second.run(refetch=["b"], results_remote="").warnings)
    (second.data / ".pushed").unlink()  # A workflow artifact has no hidden files.
    assert warns(second.data)


def test_a_folder_that_never_had_a_remote_is_whole(web, runner, warns):
    runner.follow(web.add(1)).run()
    assert not warns(runner.data)
