"""The names and encodings of the files in a results folder, which are the same on the results branch."""

import hashlib
import json
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import fields
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter

from job.errors import FatalError
from job.models import Article, Revision

T = TypeVar("T")
OnDamage = Callable[[str, int], object]

FORMAT = 3
FORMAT_MARKER = b'{"format": %d}\n' % FORMAT
FORMAT_FILE = "state/format.json"
HISTORY_FILE = "state/history.json"
BUNDLE_POINTER = "assets/state.json"
THIS_RUN = "this-run"
ARTICLES, REVISIONS, ASSETS, RUNS, STATE = "articles", "revisions", "assets", "runs", "state"
SOURCES, HOSTS, SEEN = "state/sources/", "state/hosts/", "state/seen/"
DIGESTS, PRUNED = "state/digests/", "state/pruned/"
REVISES = ".revises-"
_DAY = re.compile(r"(?:(?:assets/)?(?:articles|revisions)|state/seen|state/pruned)/(\d{4})[/-](\d\d)[/-](\d\d)/")
_RECORDS = re.compile(r"(?:articles|revisions)/.*\.jsonl|assets/.*\.json")
_POINTER = re.compile(r"assets/(?P<file>.+)\.(?P<start>\d+)-(?P<end>\d+)\.json")
_ENDING = re.compile(r"\.jsonl$|(?:\.\d+-\d+)?\.json$")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
_BLANK = dict.fromkeys(field.name for field in fields(Article)) | {"source": "", "url": "", "authors": (), "tags": ()}


class Record(NamedTuple):
    """One line of an article or revision file."""

    path: str
    number: int
    raw: bytes
    article: Article


def day_folder(top: str, day: date) -> str:
    return f"{top}/{day:%Y/%m/%d}"


def record_file(top: str, day: date, run_id: str, part: int = 1) -> str:
    """A run's file of articles or of revisions. Revisions are filed under the day of the article's own file."""
    return f"{day_folder(top, day)}/{run_id}{f'-{part}' if part > 1 else ''}.jsonl"


def pointer_file(record_path: str, start: int, end: int) -> str:
    """It stands for these bytes of a record file, which are in a release asset."""
    return f"{ASSETS}/{record_path.removesuffix('.jsonl')}.{start:08}-{end:08}.json"


def uploaded_sizes(paths: Iterable[str]) -> dict[str, int]:
    """How far each record file has been uploaded, going by the pointers among these paths."""
    pointers = filter(None, map(_POINTER.fullmatch, sorted(paths)))
    return {f"{pointer['file']}.jsonl": int(pointer["end"]) for pointer in pointers}


def file_begun_by(path: str) -> str:
    """The record file whose start this is a pointer to, if it is one."""
    pointer = _POINTER.fullmatch(path)
    return f"{pointer['file']}.jsonl" if pointer and not int(pointer["start"]) else ""


def asset_name(record_path: str, content: bytes) -> str:
    """With the content's hash, so that a name that is taken can only be the same upload."""
    top, digest = record_path.partition("/")[0], hashlib.sha256(content).hexdigest()[:8]
    return f"{top}_{day_of(record_path)}_{stem(record_path)}_{digest}.jsonl.zst"


def stem(path: str) -> str:
    """The run's id and the part, which a record file shares with its pointers."""
    return _ENDING.sub("", path.rpartition("/")[2])


def is_from(record_path: str, run_ids: Container[str]) -> bool:
    name = stem(record_path)
    return name in run_ids or name.rpartition("-")[0] in run_ids


def run_file(run_id: str, started_at: datetime) -> str:
    return f"{day_folder(RUNS, started_at)}/{run_id}.json"


def index_file(record_path: str) -> str:
    """Indexes are filed under the day on which they were written, which is what they expire by."""
    suffix = f"{REVISES}{day_of(record_path)}" if is_revision_file(record_path) else ""
    return f"{SEEN}{written_on(record_path)}/{stem(record_path)}{suffix}.json"


def pruned_file(now: datetime) -> str:
    """The index of the ids that one prune took out."""
    return f"{PRUNED}{now.date()}/{now:%H%M%S%f}.json"


def digest_file(name: str) -> str:
    return f"{DIGESTS}{name}.json"


def source_file(source_id: str) -> str:
    return f"{SOURCES}{source_id}.json"


def source_id(path: str) -> str:
    return path.removeprefix(SOURCES).removesuffix(".json")


def host_file(host: str) -> str:
    return f"{HOSTS}{quote(host, safe='')[:200]}.json"


def is_record_file(path: str) -> bool:
    """A file of articles or revisions, or a pointer to some."""
    return bool(_RECORDS.fullmatch(path)) and day_of(path) != date.min


def is_pointer(path: str) -> bool:
    return path.startswith(f"{ASSETS}/")


def is_revision_file(path: str) -> bool:
    return path.removeprefix(f"{ASSETS}/").startswith(f"{REVISIONS}/")


@cache  # A cursor asks this of each of a year's files, several times.
def written_on(path: str) -> date:
    """The day on which the run began that wrote this file. For revisions, only the run's id tells."""
    try:
        return date.fromisoformat(path.rpartition("/")[2][:8]) if is_revision_file(path) else day_of(path)
    except ValueError:
        return day_of(path)


@cache
def day_of(path: str) -> date:
    """The day in the name of this file's folder."""
    try:
        return date(*map(int, found.groups())) if (found := _DAY.match(path)) else date.min
    except ValueError:
        return date.min


def encode(state: object) -> bytes:
    return _adapter(type(state)).dump_json(state, indent=0, exclude_defaults=True) + b"\n"


def encode_line(record: object) -> bytes:
    return _adapter(type(record)).dump_json(record) + b"\n"


def decode(kind: type[T], data: bytes) -> T:
    """Raises `ValueError` if the data is damaged."""
    value: T = _adapter(kind).validate_json(data)
    return value


def whole_lines(content: bytes) -> bytes:
    """Without a last line that a kill has cut short."""
    return content[: content.rfind(b"\n") + 1]


def numbered_lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    return enumerate((line + b"\n" for line in content.splitlines() if line.strip()), 1)


def records_of(path: str, content: bytes, on_damage: OnDamage = lambda path, number: None) -> Iterator[Record]:
    kind = Revision if is_revision_file(path) else Article
    blank = _BLANK | {"paywalled": False, "fetched_at": f"{day_of(path)}T00:00:00Z"}
    for number, raw in numbered_lines(content):
        try:
            yield Record(path, number, raw, _adapter(kind).validate_python(blank | json.loads(raw)))
        except (ValueError, TypeError, RecursionError):
            on_damage(path, number)


def refuse_newer(marker: bytes) -> None:
    """A damaged marker is written anew, like any other damaged state."""
    if (found := re.search(rb'"format"\s*:\s*(\d+)', marker)) and int(found[1]) > FORMAT:
        raise FatalError(
            "The stored state is from a newer newspool",
            f"It has format {int(found[1])}, and this version reads up to {FORMAT}.",
            hint="Upgrade newspool. Nothing was changed.",
        )
