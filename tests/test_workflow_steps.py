"""The shell in the workflow and the action, run as the runner would run it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from tests.test_workflows import ACTION, ACTION_PATH, ROOT, SCRAPE, SCRIPTS, found

REMOTE, API = "https://hub.test/me/news.git", "https://api.test/repos/me/news"
pytestmark = pytest.mark.skipif(
    not shutil.which("bash") or subprocess.run(["bash", "-c", "((BASH_VERSINFO >= 4))"]).returncode != 0,
    reason="the action runs on Linux runners, whose bash is newer than that of macOS",
)


def script(workflow, step):
    ((_, line, block),) = found(rf"(?s)id: {step}\n.*?( +)run: ([^\n]*)\n((?:\1 [^\n]*\n|\n)*)", workflow)
    return textwrap.dedent(block) if line.startswith("|") else line


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def run(tmp_path):
    """Runs a step as the runner would. Gives its outputs, with its `log` and its exit `code`."""

    def run(workflow, step, **variables):
        output = tmp_path / "output"
        output.write_text("")
        runner = {"PATH": os.environ["PATH"], "GITHUB_OUTPUT": output, "GITHUB_PATH": tmp_path / "path"}
        command = ["bash", "-eo", "pipefail", "-c", script(workflow, step)]
        done = subprocess.run(command, env=runner | variables, cwd=tmp_path, capture_output=True, text=True)
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        return outputs | {"log": done.stdout + done.stderr, "code": done.returncode}

    return run


@pytest.fixture
def collect(run, tmp_path):
    """Runs the action's pass, with a `timeout` that prints its arguments, one to a line, and then fails."""
    program(tmp_path / "timeout", 'printf "%s\\n" "$@"; env > pass.env; exit 1')
    usual = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "GITHUB_ACTION_PATH": ACTION_PATH,
        "GITHUB_EVENT_NAME": "schedule",
        "GITHUB_SERVER_URL": "https://hub.test",
        "GITHUB_API_URL": "https://api.test",
        "GITHUB_REPOSITORY": "me/news",
        "VENV": tmp_path / "venv",
        "PRIVATE": "true",
        "TOKEN": "the-token",
    }

    def collect(**variables):
        scratch = tempfile.mkdtemp(prefix="scratch ", dir=tmp_path)
        return run(ACTION, "pass", **usual | variables, SCRATCH=scratch)["log"].splitlines()

    return collect


@pytest.fixture
def later(tmp_path):
    """Calls `newspool` as a later step would. Gives the environment that the real one gets, and its `arguments`."""
    show = f"'{sys.executable}' -c 'import json, os; print(json.dumps(dict(os.environ)))'"
    program(tmp_path / "venv/bin/newspool", f'arguments=$(printf "<%s>" "$@") {show}; exit 3')

    def later(*arguments, **variables):
        path = ":".join([*reversed((tmp_path / "path").read_text().splitlines()), os.environ["PATH"]])
        done = subprocess.run(["newspool", *arguments], env={"PATH": path} | variables, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (3, "")
        return json.loads(done.stdout)

    return later


@pytest.mark.parametrize(
    ("budget", "seconds"), [("", 630), (" 60 ", 180), ("59.5", 179.5), ("1e3", 1120), ("21_000", 21120), ("soon", 630)]
)
def test_a_hung_pass_is_stopped_in_time_for_its_upload(run, collect, budget, seconds):
    plan = run(SCRAPE, "plan", LABEL="ubuntu-24.04", BUDGET=budget)
    assert float(collect(JOB_TIME_BUDGET_S=budget)[-2]) == seconds
    assert seconds + 120 <= int(plan["timeout_minutes"]) * 60 < 360 * 60


@pytest.mark.parametrize(
    ("label", "hosting", "price"),
    [
        ("ubuntu-slim", "github-hosted", "0.002"),
        ("Ubuntu-Slim", "github-hosted", "0.002"),
        ("ubuntu-24.04-arm", "github-hosted", "0.005"),
        ("ubuntu-latest", "github-hosted", "0.006"),
        ("attic-arm", "self-hosted", "0"),
    ],
)
def test_the_price_follows_the_runner(run, label, hosting, price):
    plan = run(SCRAPE, "plan", LABEL=label, CHOSEN=label, RUNNER_ENVIRONMENT=hosting)
    assert (plan["usd_per_minute"], plan["log"]) == (price, "")


@pytest.mark.parametrize(("budget", "cut"), [("", False), ("600", False), ("601", True), ("30_000", True)])
def test_on_slim_every_timeout_is_inside_15_minutes(run, budget, cut):
    plan = run(SCRAPE, "plan", LABEL="ubuntu-slim", CHOSEN="ubuntu-slim", BUDGET=budget)
    assert int(plan["timeout_minutes"]) < 15
    assert plan.get("shortened_budget_s") == ("600" if cut else None)
    assert plan["log"].startswith("::warning::JOB_TIME_BUDGET_S does not fit") == cut


def test_a_long_budget_is_kept_and_its_dearer_runner_is_explained(run):
    plan = run(SCRAPE, "plan", LABEL="ubuntu-24.04", BUDGET="3600")
    assert "shortened_budget_s" not in plan
    assert plan["log"].startswith("::notice::This run is on ubuntu-24.04")
    assert run(SCRAPE, "plan", LABEL="ubuntu-24.04", CHOSEN="ubuntu-24.04", BUDGET="3600")["log"] == ""


def test_a_budget_that_no_runner_holds_is_refused(run):
    plan = run(SCRAPE, "plan", LABEL="ubuntu-24.04", BUDGET="30000")
    assert plan["code"] == 2
    assert "Set at most 21000" in plan["log"]


@pytest.mark.parametrize(
    ("price", "budget", "warned"), [("0.002", "900.5", True), ("0.002", "600", False), ("", "900", False)]
)
def test_the_action_warns_of_a_budget_too_long_for_slim(collect, price, budget, warned):
    assert collect(JOB_USD_PER_MINUTE=price, JOB_TIME_BUDGET_S=budget)[0].startswith("::warning::") == warned


def test_a_cached_environment_serves_only_the_same_libraries_in_the_same_place(run, tmp_path):
    def key(project):
        action = project / ".github/actions/newspool"
        return run(ACTION, "prepare", GITHUB_ACTION_PATH=action, RUNNER_TEMP=tmp_path)["cache_key"]

    copy = tmp_path / "copy"
    shutil.copytree(ROOT / ".github", copy / ".github")
    files = [Path(shutil.copy(ROOT / name, copy)) for name in ("uv.lock", "pyproject.toml")]
    files += [copy / ".github/actions/newspool" / name for name in ("action.yml", "install.sh", "uv.txt")]
    keys = [key(ROOT), key(copy)]
    for file in files:
        file.write_text("changed")
        keys.append(key(copy))
    assert len(set(keys)) == len(keys)
    assert key(copy) == keys[-1]


def test_a_cancellation_reaches_the_pass(collect, tmp_path):
    """The runner signals only the process that it started, which is this one's child."""
    program(tmp_path / "timeout", "echo $PPID")
    assert collect() == [str(os.getpid())]


@pytest.mark.parametrize("ids", ["", " ", "a, b", "it's * $HOME"])
def test_the_refetch_input_reaches_the_command_as_typed(collect, ids):
    printed = collect(VENV="venv", REFETCH=ids)
    arguments = printed[printed.index("venv/bin/newspool") + 1 :]
    assert arguments == (["refetch", f"--source={ids}"] if ids.strip() else [])


def test_after_a_red_pass_a_later_step_has_its_settings(collect, later):
    odd = "it's $(false) `x` \\ *\nØrsted"
    collect(SOURCES="mine.toml", JOB_SOURCES="other.toml", JOB_WATCH=odd, JOB_RESULTS_BRANCH="a", JOB_ARCHIVE="a")
    got = later("export", "a b", JOB_RESULTS_BRANCH="b", JOB_ARCHIVE="")
    assert got["arguments"] == "<export><a b>"
    assert (got["JOB_RESULTS_REMOTE"], got["JOB_GIT_TOKEN"]) == (REMOTE, "the-token")
    assert (got["JOB_SOURCES"], got["JOB_WATCH"]) == ("mine.toml", odd)
    assert (got["JOB_RESULTS_BRANCH"], got["JOB_ARCHIVE"]) == ("b", "a")


def test_a_later_pass_has_its_own_clock_and_folder(collect, later, tmp_path):
    collect(JOB_STARTED_AT="17", STARTED_AT="17", DATA_DIR="first")
    assert {"JOB_STARTED_AT=17", "JOB_DATA_DIR=first"} <= set((tmp_path / "pass.env").read_text().splitlines())
    got = later()
    assert "JOB_STARTED_AT" not in got
    assert Path(got["JOB_DATA_DIR"]).is_relative_to(tmp_path)


def test_a_later_pass_is_as_careful_as_the_first(collect, later, tmp_path):
    program(tmp_path / "timeout", "exit 1")  # GitHub does not say whether the repository is private.
    collect(GITHUB_EVENT_NAME="push", GITHUB_REF="refs/heads/trial", DEFAULT_BRANCH="main", PRIVATE="null")
    got = later(GITHUB_EVENT_PATH="the runner's", JOB_DRY_RUN="false")
    assert got["JOB_DRY_RUN"] == "true"
    assert json.loads(Path(got["GITHUB_EVENT_PATH"]).read_text())["repository"] == {
        "private": False,
        "is_guessed": True,
    }


@pytest.mark.parametrize(
    ("action", "step", "token", "api"),
    [
        ({"JOB_RELEASES_API": API}, {"JOB_RESULTS_REMOTE": REMOTE, "JOB_RELEASES_API": API}, "the-token", API),
        ({"JOB_RELEASES_API": API}, {"JOB_RESULTS_REMOTE": "https://other.test/r"}, None, None),
        ({}, {"JOB_RELEASES_API": "https://other.test/r"}, None, "https://other.test/r"),
        ({}, {"JOB_RESULTS_REMOTE": "*"}, None, None),
        ({}, {"JOB_GIT_TOKEN": "the-step's"}, "the-step's", None),
        ({"JOB_RESULTS_REMOTE": "https://other.test/r"}, {}, None, None),
        ({"JOB_RESULTS_REMOTE": "https://other.test/r", "JOB_GIT_TOKEN": "own"}, {}, "own", None),
    ],
)
def test_the_token_goes_only_where_the_action_sent_it(collect, later, action, step, token, api):
    collect(**action)
    got = later(**step)
    assert (got.get("JOB_GIT_TOKEN"), got.get("JOB_RELEASES_API")) == (token, api)
    assert ("the-token" in got.values()) == (token == "the-token")


def test_the_token_rests_in_one_hidden_file_that_only_its_owner_reads(collect, tmp_path):
    collect(COLLECT="false")
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file() and "the-token" in path.read_text())
    assert (file.name, file.stat().st_mode & 0o777) == (".settings", 0o600)
    assert "$GITHUB_ENV" not in ACTION + SCRIPTS + SCRAPE


def test_the_latest_use_of_the_action_counts(collect, later):
    collect(JOB_WATCH="first", JOB_RESULTS_BRANCH="first")
    assert collect(JOB_WATCH="second", COLLECT="False") == []
    got = later()
    assert (got["JOB_WATCH"], got.get("JOB_RESULTS_BRANCH")) == ("second", None)


def test_a_misspelt_collect_makes_no_pass(collect):
    assert collect(COLLECT="no") == ["::error::The input collect must be true or false."]


@pytest.mark.parametrize(("to", "extra"), [("", ""), ("issue", ""), ("issue mailtos://a:b@example.org", "send")])
def test_apprise_is_installed_only_for_a_url_and_has_a_cache_of_its_own(run, tmp_path, to, extra):
    usual = {"GITHUB_ACTION_PATH": ACTION_PATH, "RUNNER_TEMP": tmp_path}
    prepared, plain = run(ACTION, "prepare", **usual, JOB_DIGEST_TO=to), run(ACTION, "prepare", **usual)
    assert (prepared["cache_key"] == plain["cache_key"]) == (not extra)
    program(tmp_path / "python3", "")
    program(tmp_path / "uv/bin/uv", 'echo "$@"')
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SCRATCH": tmp_path, "UV_PROJECT_ENVIRONMENT": "venv"}
    said = run(ACTION, "install", **usual, **variables, EXTRA=prepared["extra"])["log"]
    assert said.split()[-1] == ("--extra=send" if extra else "--compile-bytecode")
