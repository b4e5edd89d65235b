import json

import pytest

from job import __version__
from job.cli import actions, console
from job.cli.configure import configure


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("  ::error::boom", "  : :error::boom"),
        ("a\r::add-mask::b", "a ::add-mask::b"),
        ("\u200b::error::boom", ": :error::boom"),
        ("a ##[error]boom", "a ## [error]boom"),
        ("a \x1b[2Jb", "a [2Jb"),
    ],
)
def test_a_line_commands_neither_runner_nor_terminal(line, shown):
    assert console.defuse(line) == shown


def test_a_secret_is_hidden_even_after_markdown_has_escaped_it(monkeypatch):
    monkeypatch.setattr(console, "_secrets", [])
    console.hide(["pass*word", "a"])
    assert console.redact(r"a pass*word, pass\*word, me:a@host") == "a ***, ***, me:***@host"


def test_an_annotation_is_one_line():
    assert actions.annotation("warning", "a, b: c", "5%\n##[x]") == "::warning title=a%2C b%3A c::5%25%0A## [x]"


def test_an_output_cannot_add_another(monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "out"))
    actions.set_outputs({"a": "1\nb=2"})
    assert (tmp_path / "out").read_text() == "a=1 b=2\n"


@pytest.mark.parametrize(
    ("event", "public"), [({"repository": {"private": False}}, True), ({"repository": {"private": True}}, False)]
)
def test_the_event_says_whether_the_repository_is_public(monkeypatch, tmp_path, event, public):
    (tmp_path / "event.json").write_text(json.dumps(event))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    assert actions.is_public() is public


@pytest.mark.parametrize(
    ("said", "named"),
    [
        ({"private": False}, True),
        ({"private": True}, False),
        ({}, False),
        ({"private": False, "is_guessed": True}, False),
    ],
)
def test_sites_learn_the_name_of_a_public_repository_only(monkeypatch, tmp_path, said, named):
    (tmp_path / "event.json").write_text(json.dumps({"repository": said}))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    monkeypatch.setenv("GITHUB_REPOSITORY", "me/news")
    assert configure().user_agent == f"newspool/{__version__}" + " (+https://github.com/me/news)" * named
