"""What the workflows, the action and their manual repeat from the code, and so could get wrong after a change."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from job import clock
from job.config.settings import Settings, variable
from job.outcomes import Run
from job.report import record

ROOT = Path(__file__).parents[1]
ACTION = (ROOT / ".github/actions/newspool/action.yml").read_text()
UV = (ROOT / ".github/actions/newspool/uv.txt").read_text()
SCRAPE = (ROOT / ".github/workflows/scrape.yml").read_text()
README = (ROOT / "README.md").read_text()
MANUAL = (ROOT / "docs/setup.md").read_text()
EVERYTHING = "\n".join([README, MANUAL, *(path.read_text() for path in ROOT.glob(".github/**/*.yml"))])
SETTINGS = set(map(variable, Settings.model_fields))
OUTPUTS = set(record.outputs(Run(id="run", started_at=clock.now(), settings=Settings.model_construct())))


def found(pattern, text):
    matches = set(re.findall(pattern, text))
    assert matches, f"nothing matches {pattern}"
    return matches


def script(workflow, step):
    (lines,) = found(rf"(?s)id: {step}\n.*?( +)run: \|\n((?:\1 [^\n]*\n|\n)+)", workflow)
    return textwrap.dedent(lines[1])


@pytest.fixture
def run(tmp_path):
    """Runs a step as the runner would. Gives its outputs, with its `log` and its exit `code`."""

    def run(workflow, step, **variables):
        output = tmp_path / "output"
        output.write_text("")
        runner = {"PATH": os.environ["PATH"], "GITHUB_OUTPUT": output, "GITHUB_ENV": os.devnull}
        command = ["bash", "-eo", "pipefail", "-c", script(workflow, step)]
        done = subprocess.run(command, env=runner | variables, cwd=tmp_path, capture_output=True, text=True)
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        return outputs | {"log": done.stdout + done.stderr, "code": done.returncode}

    return run


@pytest.fixture
def collect(run, tmp_path):
    """Runs the action's pass, with a `timeout` that prints its arguments, one to a line."""
    (tmp_path / "timeout").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "timeout").chmod(0o755)
    usual = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PRIVATE": "true", "GITHUB_EVENT_NAME": "schedule"}
    return lambda **variables: run(ACTION, "pass", **usual, **variables)["log"].splitlines()


def test_every_job_name_is_a_setting():
    assert found(r"\bJOB_[A-Z_]+", EVERYTHING) <= SETTINGS


def test_a_variable_or_secret_of_the_same_name_reaches_each_setting():
    reached = found(r"(JOB_\w+): \$\{\{ (?:\S+ \|\| )*(?:vars|secrets)\.\1 ", SCRAPE)
    assert SETTINGS - reached == {"JOB_DATA_DIR", "JOB_SHARD", "JOB_STARTED_AT"}


def test_each_input_beats_the_variable_of_its_name():
    inputs = found(r"(?m)^ +(\w+):\n +description:", SCRAPE) - {"refetch"}
    assert found(r"inputs\.(\w+) \|\| vars\.(\w+)", SCRAPE) == {(name, variable(name)) for name in inputs}


def test_the_schedule_and_the_timeout_know_the_defaults():
    defaults = Settings()
    assert SCRAPE.count("- cron:") == defaults.runs_per_day
    assert all(f"s > 0 ? s : {defaults.time_budget_s:g})" in text for text in (SCRAPE, ACTION))


@pytest.mark.parametrize(
    ("budget", "seconds"), [("", 630), (" 60 ", 180), ("59.5", 179.5), ("1e3", 1120), ("21_000", 21120), ("soon", 630)]
)
def test_a_hung_pass_is_stopped_in_time_for_its_upload(run, collect, budget, seconds):
    plan = run(SCRAPE, "plan", LABEL="ubuntu-24.04", BUDGET=budget)
    assert float(collect(JOB_TIME_BUDGET_S=budget)[-2]) == seconds
    assert seconds + 120 <= int(plan["timeout_minutes"]) * 60 < 360 * 60


def test_the_plan_is_made_for_the_runner_that_runs_it():
    assert found(r"runs-on: (.*)", SCRAPE) == found(r"LABEL: (.*)", SCRAPE)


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


@pytest.mark.parametrize("page", [README, MANUAL])
def test_the_example_workflows_run_on_slim_at_its_price(page):
    assert found(r"runs-on: (\S+)", page) == {"ubuntu-slim"}
    assert found(r"JOB_USD_PER_MINUTE: (\S+)", page) == {"0.002"}
    assert found(r"timeout-minutes: (\d+)", page) == {"15"}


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
    keys = [key(ROOT), key(copy)]
    for file in files:
        file.write_text("changed")
        keys.append(key(copy))
    assert len(set(keys)) == 4
    assert key(copy) == keys[-1]


def test_the_action_passes_on_every_output():
    assert found(r"(\w+):\n.*\n +value: \$\{\{ steps\.pass\.outputs\.\1 \}\}", ACTION) == OUTPUTS


def test_the_manual_names_every_output():
    assert found(r"`(\w+)`", MANUAL) >= OUTPUTS


def test_other_peoples_actions_are_pinned_by_commit():
    for action in found(r"uses: (?!\./|OWNER/)(.*)", EVERYTHING):
        assert re.fullmatch(r"[\w/-]+@[0-9a-f]{40} # v[\d.]+", action)


def test_a_pass_is_installed_by_the_uv_that_ci_uses():
    assert found(r"version=(\S+)", (ROOT / ".ci/uv").read_text()) == found(r"(?m)^uv==(\S+)", UV)


def test_the_refetch_input_is_never_part_of_a_script():
    assert found(r".*inputs\.refetch.*", SCRAPE + ACTION) == {
        "          refetch: ${{ inputs.refetch }}",
        "        REFETCH: ${{ inputs.refetch }}",
    }


@pytest.mark.parametrize("ids", ["", "a, b", "it's * $HOME"])
def test_the_refetch_input_reaches_the_command_as_typed(collect, ids):
    printed = collect(VENV="venv", REFETCH=ids)
    arguments = printed[printed.index("venv/bin/newspool") + 1 :]
    assert arguments == (["refetch", f"--source={ids}"] if ids else [])
