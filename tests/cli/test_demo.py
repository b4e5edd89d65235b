import re
import tempfile

import lxml.html

from job.cli import demo
from job.simulated.agency import REPORTS


def test_the_demo_makes_two_passes_and_a_digest_and_ignores_the_users_settings(monkeypatch, tmp_path, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(demo, "RESPONSE_S", 0)
    monkeypatch.setattr(demo, "PASSES", ((0, "first"), (10, "second")))
    monkeypatch.setitem(demo.SETTINGS, "RETRIES", "0")
    monkeypatch.setenv("JOB_DRY_RUN", "true")
    assert demo.demo() == 0
    printed = capfd.readouterr().out
    assert "Warning: 1 source gave far shorter texts" in printed
    assert re.search(r"^heron-courier +short_text ", printed, re.MULTILINE)
    first, second = map(int, re.findall(r"^(\d+) new articles", printed, re.MULTILINE))
    lines = sum(len(path.read_bytes().splitlines()) for path in tmp_path.glob("*/results/articles/*/*/*/*"))
    assert (lines, 0 < second <= 10 + sum(report.papers for report in REPORTS)) == (first + second, True)
    (digest,) = (lxml.html.parse(path) for path in tmp_path.glob("*/digest.html"))
    assert digest.xpath("//h2/text()") == ["Clean energy", "Other news"]
    assert digest.xpath("//b/text()") == [f"{outlets} outlets" for outlets in (5, 3, 6, 4, 3, 2)]
    assert "### Clean energy: 9 new articles" in next(tmp_path.glob("*/summary-2.md")).read_text(encoding="utf-8")
