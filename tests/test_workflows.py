"""What the workflows, the action and their manual repeat from the code, and so could get wrong after a change."""

import re
import subprocess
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
MANUAL = (ROOT / "docs/setup.md").read_text()
EVERYTHING = "\n".join([MANUAL, *(path.read_text() for path in (ROOT / "README.md", *ROOT.glob(".github/**/*.yml")))])
SETTINGS = set(map(variable, Settings.model_fields))
OUTPUTS = set(record.outputs(Run(id="run", started_at=clock.now(), settings=Settings.model_construct())))


def found(pattern, text):
    matches = set(re.findall(pattern, text))
    assert matches, f"nothing matches {pattern}"
    return matches


def test_every_job_name_is_a_setting():
    assert found(r"\bJOB_[A-Z_]+", EVERYTHING) <= SETTINGS


def test_a_variable_or_secret_of_the_same_name_reaches_each_setting():
    reached = found(r"(JOB_\w+): \$\{\{ (?:inputs\.\w+ \|\| )?(?:vars|secrets)\.\1 \}\}", SCRAPE)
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
def test_a_hung_pass_is_stopped_in_time_for_its_upload(budget, seconds):
    (inner,), (outer,) = found(r"limit_s=(\$\(awk.*)", ACTION), found(r"minutes=(\$\(awk.*)", SCRAPE)
    printed = subprocess.check_output(["bash", "-c", f"echo {inner} {outer}"], env={"JOB_TIME_BUDGET_S": budget})
    limit_s, step_minutes = map(float, printed.split())
    assert limit_s == seconds
    assert step_minutes * 60 - limit_s >= 180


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
def test_the_refetch_input_reaches_the_command_as_typed(ids):
    (arguments,) = found(r'"\$SCRATCH/venv/bin/newspool"(.*)', ACTION)
    script = f'for argument in {arguments}; do echo "$argument"; done'
    printed = subprocess.check_output(["bash", "-c", script], env={"REFETCH": ids}, text=True)
    assert printed.splitlines() == (["refetch", f"--source={ids}"] if ids else [])
