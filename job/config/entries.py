"""Writing entries of the source list."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from unicodedata import normalize

from job import urls
from job.config.addresses import default_id
from job.config.lists import as_text, toml_tables
from job.errors import ConfigError, FatalError
from job.models import Source
from job.news.publishers import key
from job.text import words

# The console would drop or change these: odd and repeated spaces, unseen marks, and the start of a workflow command.
_UNSAFE_TO_PRINT = re.compile(r"[^\S ]|(?<= ) |[\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff]|(?<=##)\[")
# Each new source is compared with the whole list.
_identity, _key = cache(urls.identity), cache(key)


def repeated(source: Source, listing_url: str | None, listed: Iterable[Source]) -> Source | None:
    """The entry that has its address, or the feed that it leads to unless that would cost it a story or a key."""
    address, feed = urls.identity(source.url), urls.identity(listing_url or source.url)
    is_plain = dict(source.written).keys() <= {"url", "id", "name"}
    for entry in listed:
        at = _identity(entry.url)
        if at == address or (at == feed and is_plain and not (entry.include or entry.exclude)):
            return entry
    return None


def named(source: Source, own_name: str | None, listed: Sequence[Source]) -> Source:
    """With a name, and an id that is not taken. What the user wrote beats what the site calls itself."""
    if own_name and any(_key(e.name) == _key(own_name) and not urls.same_site(e.url, source.url) for e in listed):
        own_name += f" ({urls.host(source.url)})"  # A digest counts sources of one name as one outlet.
    name, taken = source.name or own_name or urls.host(source.url), {entry.id.lower() for entry in listed}
    unaccented = re.sub("[\u0300-\u036f'’]", "", normalize("NFKD", name))
    slug = "-".join(words(unaccented)[:5])
    wanted = (str(dict(source.written).get("id", "")), slug if slug.isascii() else "")
    free = (one for one in wanted if 0 < len(one) <= 100 and one.lower() not in taken)
    return replace(source, name=name, id=next(free, default_id(source.url)))


def entry_lines(source: Source) -> Iterator[str]:
    """Its address, id and name, and every other key that the user wrote, as TOML."""
    written = dict(source.written)
    keys = {"url": urls.as_typed(source.url), "id": source.id, "name": source.name}
    others = written | {"tags": list(source.tags), "headers": dict(source.headers)}
    yield "[[source]]"
    for name, value in (keys | others | keys).items():
        if value or name in written:
            yield f"{name} = {_toml(value)}"


def check_appendable(path: Path) -> None:
    if path.suffix.lower() != ".toml":
        hint = "Try the source with `newspool check URL`, and add it to that list by hand."
        raise ConfigError(f"Sources can be added only to a TOML list, and {path} is none", hint=hint)
    try:
        toml_tables(as_text(_content(path)) + "\n[[source]]", "source")
    except (OSError, ValueError) as error:
        hint = "Each of its entries must begin with [[source]]. Nothing was added."
        raise ConfigError("The source list cannot be added to", f"{path}: {error}.", hint=hint) from None


def append(path: Path, sources: Iterable[Source]) -> None:
    """What the file holds stays as it is, but for an encoding other than UTF-8."""
    added = "".join(f"\n{line}" for source in sources for line in (*entry_lines(source), ""))
    try:
        content = _content(path)
        if content.decode(errors="replace").encode() != content:
            path.write_bytes(content := as_text(content).encode())
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", newline="\r\n" if b"\r\n" in content else "\n") as file:
            file.write(added)
    except OSError as error:
        raise FatalError("The source list could not be written", f"{path}: {error.strerror}.") from None


def _content(path: Path) -> bytes:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return b""


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(name)} = {_toml(item)}" for name, item in value.items()) + " }"
    # Any other JSON value is a TOML one too.
    return _UNSAFE_TO_PRINT.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
