"""The file of a user's own parser, read and compiled but never run. That is left to the parser processes."""

import hashlib
import os
import warnings
from pathlib import Path
from types import CodeType

from job.errors import Cause, SourceError

MAX_FILE_BYTES = 1_000_000


def locate(given: Path, folder: Path) -> Path:
    """Links are followed first, so that none can lead out of the folder."""
    path = Path(os.path.realpath(folder / given))
    if not path.is_relative_to(folder.resolve()):
        raise ValueError("must lie in or below the source list's folder")
    return path


def exists(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - `Path.is_file` raises for a name that is too long.


def content_hash(path: Path) -> str:
    """It changes when the file is edited. A file that cannot be read costs only its source, and so is no error here."""
    try:
        return hashlib.sha256(_read(path)).hexdigest()[:8]
    except SourceError:
        return "unread"


def compiled(path: Path) -> CodeType:
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(_read(path), str(path), "exec")
    except SyntaxError as error:
        raise fault(path, error.lineno, f"{type(error).__name__}: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise fault(path, None, f"it cannot be read as Python ({error})") from None


def check_functions(path: Path, names: set[str], *, has_json: bool) -> None:
    if names.isdisjoint(("stories", "article")):
        raise fault(path, None, "it defines neither stories(page) nor article(page)")
    if has_json and "stories" in names:
        raise fault(path, None, "both its stories() and the source's `json` would list the stories; remove one")


def fault(path: Path, line: int | None, what: str) -> SourceError:
    return SourceError(Cause.PARSER, f"{place(path, line)}: {what}")


def place(path: Path, line: int | None) -> str:
    return f"{path.name}, line {line}" if line else path.name


def _read(path: Path) -> bytes:
    if not exists(path):
        raise fault(path, None, "there is no such file; `parser` is a path from the source list's folder")
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise fault(path, None, f"it cannot be read ({error.strerror})") from None
    if len(content) > MAX_FILE_BYTES:
        raise fault(path, None, f"it is larger than the limit of {MAX_FILE_BYTES / 1e6:g} MB")
    return content
