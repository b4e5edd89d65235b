"""What the workflows, the action and their manual repeat from the code, and so could get wrong after a change."""

import re
from pathlib import Path

import pytest

from job import clock
from job.config.settings import Settings, variable
from job.outcomes import Run
from job.report import record

ROOT = Path(__file__).parents[1]
ACTION_PATH = ROOT / ".github/actions/newspool"
ACTION = (ACTION_PATH / "action.yml").read_text()
SCRIPTS = "\n".join(path.read_text() for path in ACTION_PATH.glob("*.sh"))
UV = (ACTION_PATH / "uv.txt").read_text()
SCRAPE = (ROOT / ".github/workflows/scrape.yml").read_text()
STARTER = (ROOT / "job/config/starter/news.yml").read_text()
MANUAL = (ROOT / "docs/setup.md").read_text()
DELIVERY = (ROOT / "docs/delivery.md").read_text()
EVERYTHING = "\n".join([STARTER, MANUAL, DELIVERY, *(path.read_text() for path in ROOT.glob(".github/**/*.yml"))])
SETTINGS = set(map(variable, Settings.model_fields))
OUTPUTS = set(record.outputs(Run(id="run", started_at=clock.now(), settings=Settings.model_construct())))


def found(pattern, text):
    matches = set(re.findall(pattern, text))
    assert matches, f"nothing matches {pattern}"
    return matches


def test_every_job_name_is_a_setting():
    assert found(r"\bJOB_[A-Z_]+", EVERYTHING + SCRIPTS) <= SETTINGS


def test_a_variable_or_secret_of_the_same_name_reaches_each_setting():
    reached = found(r"(JOB_\w+): \$\{\{ (?:\S+ \|\| )*(?:vars|secrets)\.\1 ", SCRAPE)
    assert SETTINGS - reached == {"JOB_DATA_DIR", "JOB_SHARD", "JOB_STARTED_AT"}


def test_each_input_beats_the_variable_of_its_name():
    inputs = found(r"(?m)^ +(\w+):\n +description:", SCRAPE) - {"refetch"}
    assert found(r"inputs\.(\w+) \|\| vars\.(\w+)", SCRAPE) == {(name, variable(name)) for name in inputs}


def test_the_schedule_and_the_timeout_know_the_defaults():
    defaults = Settings()
    assert SCRAPE.count("- cron:") == defaults.runs_per_day
    assert all(f"s > 0 ? s : {defaults.time_budget_s:g})" in text for text in (SCRAPE, SCRIPTS))


def test_the_plan_is_made_for_the_runner_that_runs_it():
    assert found(r"runs-on: (.*)", SCRAPE) == found(r"LABEL: (.*)", SCRAPE)


def test_the_starters_workflow_runs_on_slim_at_its_price_as_often_as_the_bill_assumes():
    assert found(r"runs-on: (\S+)", STARTER) == {"ubuntu-slim"}
    assert found(r"JOB_USD_PER_MINUTE: (\S+)", STARTER) == {"0.002"}
    assert found(r"timeout-minutes: (\d+)", STARTER) == {"15"}
    assert [len(hours.split(",")) for hours in found(r'cron: "\d+ (\S+)', STARTER)] == [Settings().runs_per_day]


def test_the_action_passes_on_every_output():
    assert found(r"(\w+):\n.*\n +value: \$\{\{ steps\.pass\.outputs\.\1 \}\}", ACTION) == OUTPUTS


def test_the_manual_names_every_output():
    assert found(r"`(\w+)`", MANUAL) >= OUTPUTS


def test_other_peoples_actions_are_pinned_by_commit():
    for action in found(r"uses: (?!\./|OWNER/)(.*)", EVERYTHING):
        assert re.fullmatch(r"[\w/-]+@[0-9a-f]{40} # v[\d.]+", action)


def test_each_action_has_one_pin():
    pins = found(r"uses: (\S+)@(.*)", EVERYTHING)
    assert len(pins) == len(dict(pins))


def test_the_manual_names_every_input():
    assert found(r"`(\w+)`", MANUAL) >= found(r"(\w+):\n.*\n +required:", ACTION)


@pytest.mark.parametrize("workflow", sorted(found(r"(?s)```yaml\n(name:.*?)```", DELIVERY)), ids=lambda w: w.split()[1])
def test_a_publishing_workflow_only_reads_and_publishes_no_full_text(workflow):
    assert "uses: OWNER/newspool/.github/actions/newspool@COMMIT_SHA\n        with: {collect: false}\n" in workflow
    assert found(r"contents: (\w+)", workflow) == {"read"}
    assert found(r"runs-on: (\S+)", workflow) == {"ubuntu-slim"}
    for options in found(r"newspool export(.*)", workflow):  # Neither to the log nor down a pipe.
        assert re.fullmatch(r" --format (html|atom) [\w -]+ > [\w/.]+", options)


def test_a_pass_is_installed_by_the_uv_that_ci_uses():
    assert found(r"version=(\S+)", (ROOT / ".ci/uv").read_text()) == found(r"(?m)^uv==(\S+)", UV)


def test_the_refetch_input_is_never_part_of_a_script():
    assert found(r".*inputs\.refetch.*", SCRAPE + STARTER + ACTION) == {
        "          refetch: ${{ inputs.refetch }}",
        "        REFETCH: ${{ inputs.refetch }}",
    }
