"""`newspool init`: write a source list, topics and a workflow in the current folder."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from job.cli import console
from job.cli.add import add_to_list
from job.cli.configure import configure
from job.config.origin import Pin, installed_pin, typed_pin
from job.config.sources import listed_entries
from job.errors import FatalError

SOURCES, WORKFLOW = Path("config/sources.toml"), Path(".github/workflows/news.yml")
FILES = (SOURCES, Path("config/topics.toml"), WORKFLOW)
PUBLISH = (
    "Push it to a private repository, since the articles are their publishers' copyright:",
    '  git init && git add config .github && git commit -m "Follow the news"',
    "  gh repo create news --private --source . --push",
)


def init(arguments: Sequence[str], action: str | None) -> int:
    # The workflow reads the list from its usual place, whatever JOB_SOURCES says here.
    settings = configure().model_copy(update={"sources": SOURCES})
    pin = None if action is None else typed_pin(action)
    if not (pin or WORKFLOW.exists()):
        pin = installed_pin()
    for path in FILES:
        _write(path, pin)
    code = add_to_list(arguments, settings) if arguments else 0
    if not listed_entries(SOURCES):
        console.say("", "The list has no source yet. Add some with: newspool add URL or LIST ...")
    console.say("", *PUBLISH)
    return code


def _write(path: Path, pin: Pin | None) -> None:
    if path.exists():
        console.say(f"Kept {path}, which exists already.")
        return
    text = resources.files("job.config").joinpath("starter", path.name).read_text(encoding="utf-8")
    if pin:
        text = text.replace("OWNER/newspool", pin.repository).replace("COMMIT_SHA", pin.commit)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise FatalError(f"{path} could not be written", f"{error}.") from None
    console.say(f"Wrote {path}" + (f", pinned to {pin.repository}@{pin.commit}." if pin and path == WORKFLOW else "."))
