import re
import tempfile

from job.cli import demo


def test_the_demo_makes_two_passes_and_ignores_the_users_settings(monkeypatch, tmp_path, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(demo, "RESPONSE_S", 0)
    monkeypatch.setattr(demo, "PASSES", ((0, "first"), (10, "second")))
    monkeypatch.setitem(demo.SETTINGS, "RETRIES", "0")
    monkeypatch.setitem(demo.SETTINGS, "FULL_TEXT", "false")
    monkeypatch.setenv("JOB_DRY_RUN", "true")
    assert demo.demo() == 0
    first, second = map(int, re.findall(r"^(\d+) new articles", capfd.readouterr().out, re.MULTILINE))
    lines = sum(len(path.read_bytes().splitlines()) for path in tmp_path.glob("*/results/articles/*/*/*/*"))
    assert (lines, 0 < second <= 10) == (first + second, True)
