import json
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from job import pool
from job.cli.check import check
from job.cli.init import FILES, init
from job.errors import ConfigError
from tests.support import QUICK, git

COMMIT = "0123456789" * 4
ACTION = f"ada/spool@{COMMIT}"
WORKFLOW = Path(".github/workflows/news.yml")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, clean_environment):
    (folder := tmp_path / "news").mkdir()
    monkeypatch.chdir(folder)
    for name, value in QUICK.items():
        monkeypatch.setenv(f"JOB_{name.upper()}", str(value))
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Takes what an installer would have recorded."""

    def record(**origin):
        (info := tmp_path / "newspool-1.0.0.dist-info").mkdir()
        if origin:
            (info / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.setattr(metadata, "distribution", lambda name: metadata.Distribution.at(info))

    return record


@pytest.fixture
def clone(tmp_path):
    git("init", path := tmp_path / "my clone")
    git("-C", path, "commit", "--allow-empty", "-m", "Begin")
    git("-C", path, "remote", "add", "origin", "git@github.com:ada/spool.git")
    git("-C", path, "update-ref", "refs/remotes/origin/main", "HEAD")
    return path


def test_it_writes_three_files_that_are_valid(web, folder, monkeypatch):
    monkeypatch.setenv("JOB_SOURCES", "elsewhere.toml")
    assert init([web.add(1).url("/")], ACTION) == 0
    assert {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()} == set(FILES)
    assert f"uses: ada/spool/.github/actions/newspool@{COMMIT}\n" in WORKFLOW.read_text()
    monkeypatch.delenv("JOB_SOURCES")
    assert check(None) == 0


def test_zizmor_finds_nothing_in_the_workflow():
    init([], ACTION)
    command = [Path(sys.executable).with_name("zizmor"), "--offline", "--pedantic", "--strict-collection", WORKFLOW]
    found = subprocess.run(command, capture_output=True, text=True)
    assert found.returncode == 0, found.stdout


def test_it_overwrites_nothing_and_needs_no_pin_for_a_workflow_that_exists(install, capsys):
    install()
    for path in FILES[1:]:
        path.parent.mkdir(parents=True)
        path.write_text("# Mine")
    assert init([], None) == 0
    assert [path.read_text() for path in FILES[1:]] == ["# Mine", "# Mine"]
    assert f"Kept {WORKFLOW}" in capsys.readouterr().out


@pytest.mark.parametrize("url", ["https://github.com/ada/spool", "ssh://git@github.com/ada/spool.git"])
def test_the_pin_is_where_it_was_installed_from(install, url):
    install(url=url, vcs_info={"vcs": "git", "commit_id": COMMIT})
    init([], None)
    assert f"ada/spool/.github/actions/newspool@{COMMIT}" in WORKFLOW.read_text()


def test_a_clone_stands_for_its_origin(install, clone):
    (clone / "job").mkdir()
    (clone / "job/pool.py").write_bytes(Path(pool.__file__).read_bytes())
    git("-C", clone, "add", "job")
    git("-C", clone, "commit", "-m", "Add the pool")
    git("-C", clone, "update-ref", "refs/remotes/origin/main", "HEAD")
    install(url=clone.as_uri(), dir_info={})
    init([], None)
    assert f"ada/spool/.github/actions/newspool@{git('-C', clone, 'rev-parse', 'HEAD')}" in WORKFLOW.read_text()


@pytest.mark.parametrize("kind", ["index", "wheel", "other host", "unpushed", "moved on", "vendored"])
def test_without_a_commit_on_github_it_writes_nothing(install, clone, folder, kind):
    (clone / "vendor").mkdir()
    if kind == "unpushed":
        git("-C", clone, "commit", "--allow-empty", "-m", "Edit")
    if kind == "moved on":
        (clone / "job").mkdir()
        (clone / "job/pool.py").write_text("# Not the code that is installed.")
        git("-C", clone, "add", "job")
        git("-C", clone, "commit", "-m", "Edit")
        git("-C", clone, "update-ref", "refs/remotes/origin/main", "HEAD")
    origins = {
        "index": {},
        "wheel": {"url": (clone / "newspool.whl").as_uri(), "archive_info": {}},
        "other host": {"url": "https://git.example/ada/spool", "vcs_info": {"commit_id": COMMIT}},
        "unpushed": {"url": clone.as_uri(), "dir_info": {}},
        "moved on": {"url": clone.as_uri(), "dir_info": {}},
        "vendored": {"url": (clone / "vendor").as_uri(), "dir_info": {}},
    }
    install(**origins[kind])
    with pytest.raises(ConfigError, match="--action OWNER/REPO@SHA"):
        init([], None)
    assert not list(folder.iterdir())


@pytest.mark.parametrize("action", ["", "ada/spool@v1", "ada/spool@0123456", f"spool@{COMMIT}", f"a b/c@{COMMIT}"])
def test_only_a_whole_commit_is_a_pin(folder, action):
    with pytest.raises(ConfigError, match="is not a repository and a whole commit id"):
        init([], action)
    assert not list(folder.iterdir())
