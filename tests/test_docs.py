import re
import subprocess
import sys
from pathlib import Path

import pytest

from job.config.settings import Settings, spell, variable
from job.config.sources import KEYS
from job.models import NEVER
from job.outcomes import Status
from job.report.hints import CONCERN_HINTS, HINTS
from job.state import Concern, Sign

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_the_settings_table_is_the_codes():
    documented = dict(re.findall(r"^\| `(JOB_\w+)` \| `?(.*?)`? ?\|", page("settings"), re.MULTILINE))
    assert documented == {variable(name): spell(value) for name, value in Settings()}


def test_every_status_and_concern_is_explained():
    concerns = ["no_text", "short_text", "fewer", "stale", "backlog"]
    assert {Concern(sign, NEVER, 0, 0).name for sign in Sign} == set(concerns)
    assert re.findall(r"^\| `(\w+)` \|", page("troubleshooting"), re.MULTILINE) == [*Status, *concerns]


def test_a_hint_names_only_keys_and_settings_that_exist():
    hints = " ".join(hint for _, hint in (*HINTS.values(), *CONCERN_HINTS.values()))
    named = set(re.findall(r"`(\w+)(?: ?= ?\w+)?`", hints))
    assert named - {*KEYS, *map(variable, Settings.model_fields)} == {"SSL_CERT_FILE"}


def test_the_pools_example_runs(web):
    site, (example,) = web.add(), re.findall(r"```python\n(.*?)```", page("design"), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", example, site.url(), site.url("/gone")], text=True)
    assert sorted(printed.splitlines()) == [f"{site.url()} 200", f"{site.url('/gone')} 404"]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_between_pages_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", path.read_text(encoding="utf-8")):
        assert (path.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (path.parent / target).read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
