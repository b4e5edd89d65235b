"""The file formats of a source list. Each gives its entries' keys, with their place for error messages."""

import csv
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from io import StringIO
from pathlib import Path

from lxml import etree

from job.config.access import without_keys
from job.config.encoding import decoded
from job.config.labels import split_tags
from job.errors import ConfigError, Notice, Warn
from job.text import count, first_few, one_line, shorten, words

Row = tuple[str, dict[str, object]]

# Spreadsheets that are older than these keys may have columns of the same names, for notes such as "English".
SHARED_COLUMNS = frozenset({"tags", "language", "remove", "json", "pages", "parser"})
_SPREADSHEETS = (".csv", ".tsv")
SUFFIXES = (".toml", ".txt", ".opml", ".xml", *_SPREADSHEETS)
_TICK = re.compile(r"(?i)yes|no|true|false|none|[ynx01]|n/a|\W*")
_WEB_LIKE = re.compile(r"(?i)^\W*(https?:|feeds?[:/]|www\.|(\w+:?)?//|([\w-]+\.[\w.-]+|localhost|[\w.:\]]+:\d+)[/?])")
_MOST_NAMED = 20
_MISSING = "Check JOB_SOURCES, or start a list with `newspool init`."


def shared_names(path: Path) -> frozenset[str]:
    """The keys whose values, in this list, may not be meant for newspool."""
    return SHARED_COLUMNS if path.suffix.lower() in _SPREADSHEETS else frozenset()


def may_skip(path: Path, keys: dict[str, object]) -> bool:
    """For an entry without a web address. TOML is typed, so there a missing or garbled one is a slip to mend."""
    url = str(keys.get("url", "")).strip()
    return path.suffix.lower() != ".toml" or bool(url and not _WEB_LIKE.match(url))


def skipped_notice(path: Path, rows: Sequence[Row]) -> Notice:
    """One for them all, since an export may have hundreds."""
    named = [
        f"{place} ({shorten(without_keys(repr(keys.get('url') or keys.get('name', ''))), 80)})" for place, keys in rows
    ]
    title = f"Skipped {count(len(rows), 'entry', 'entries')} without a web address in {path}"
    return Notice(title, f"Mend or remove {first_few(named, _MOST_NAMED)}.")


def read_list(path: Path, keys: Collection[str], warn: Warn = lambda _: None) -> list[Row]:
    """`keys` are those that an entry may have. A spreadsheet's other columns are ignored."""
    try:
        text, suffix = as_text(path.read_bytes()), path.suffix.lower()
        if suffix in _SPREADSHEETS:
            return list(_csv(text, set(keys) - {"headers"}))
        if suffix == ".txt":
            return list(_txt(text, path, warn))
        if read := {".toml": _toml, ".opml": _opml, ".xml": _opml}.get(suffix):
            return list(read(text))
        raise ValueError("its name must end in .toml, .txt, .csv or .opml; save a spreadsheet as CSV")
    except OSError as error:
        raise ConfigError("The source list cannot be read", f"{path}: {error.strerror}.", hint=_MISSING) from None
    except (ValueError, csv.Error) as error:
        raise ConfigError("The source list is not valid", f"{path}: {error}.") from None


def as_text(data: bytes) -> str:
    return re.sub(r"\r+\n?", "\n", decoded(data, "windows-1252"))


def toml_tables(text: str, name: str) -> list[dict[str, object]]:
    """Each `[[name]]` of a document that holds nothing else. Raises `ValueError`."""
    document = tomllib.loads(text.replace("\xa0", " "))  # No-break spaces come with text copied from a web page.
    tables = document.pop(name, [])
    if document or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError(f"each entry must begin with [[{name}]], but there is {next(iter(document), name)!r}")
    return tables


def _toml(text: str) -> Iterator[Row]:
    for number, table in enumerate(toml_tables(text, "source"), 1):
        yield f"source {number}", table


def _txt(text: str, path: Path, warn: Warn) -> Iterator[Row]:
    """Nothing here marks where an address ends, so a space may be a part of it, or come before a name."""
    for number, line in enumerate(text.split("\n"), 1):
        url = f" {one_line(line)}".partition(" #")[0].strip()
        start, space, last = url.rpartition(" ")
        if space and _WEB_LIKE.match(url) and not ("?" in start and re.search(r"&[\w.-]+=", last)):
            if not re.search(r"\?.* | .*(\w[/?]|\.\w+$)", url):  # Neither a query nor more of a path.
                raise ValueError(f"line {number} must hold one address; put a # before a name, or write a space as %20")
            advice = "If that is right, write each space as %20. If it ends in a name, put a # before the name."
            warn(Notice(f"{path}, line {number}: all of {without_keys(repr(url))} is read as one address", advice))
        if url:
            yield f"line {number}", {"url": url}


def _csv(text: str, columns: set[str]) -> Iterator[Row]:
    # Take the delimiter that gives the widest header with a `url` column. Tab wins a tie: addresses may hold commas.
    delimiters = re.findall(r'(?i)\A"?sep=(.)', text) or "\t,;|"
    delimiter, header = max(((one, _header(text, one)) for one in delimiters), key=lambda pair: len(pair[1]))
    if not header:
        raise ValueError("no row names a url column; add a header row such as name,url")
    if twice := sorted(key for key in columns - SHARED_COLUMNS if header.count(key) > 1):
        raise ValueError(f"there is more than one {twice[0]} column")
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = enumerate(reader, 1)
    next(row for row in rows if _keys(row[1]) == header)
    for number, raw in rows:
        cells = list(map(one_line, raw))
        if not any(cells) or _keys(cells) == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(re.search(r"\n.*://", cell) and cell.count(delimiter) >= len(header) - 1 for cell in raw):
            raise ValueError(f"row {number} runs on into the next address; a quote may not be closed")
        if any(cells[len(header) :]):
            raise ValueError(f"row {number} has more cells than the header; quote any that holds {delimiter!r}")
        yield f"row {number}", _row([(key, cell) for key, cell in zip(header, raw, strict=False) if key in columns])


def _row(cells: list[tuple[str, str]]) -> dict[str, object]:
    keys: dict[str, object] = {}
    for key, cell in cells:
        text = one_line(cell)
        if key.endswith("_s"):  # A decimal comma. With three digits after it, it could as well mark thousands.
            text = re.sub(r",(?=\d\d?$)", ".", text)
        # A "yes" under JSON or an "x" under Remove would pass for an expression or a selector, but is only a tick.
        if text and not (key in ("json", "remove") and _TICK.fullmatch(text)):
            keys.setdefault(key, text)
    if "tags" in keys:
        keys["tags"] = [tag for key, cell in cells if key == "tags" for tag in split_tags(cell) if tag]
    return keys


def _header(text: str, delimiter: str) -> list[str]:
    rows = map(_keys, csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True))
    return next((row for row in rows if "url" in row), [])


def _keys(cells: list[str]) -> list[str]:
    return ["_".join(words(cell)) for cell in cells]


def _opml(text: str) -> Iterator[Row]:
    # Exports are often not well-formed. The HTML parser forgives that, and lowers the case of names.
    text = re.sub(r"(?is)<!--.*?-->|<head>.*?</head>", "", text)
    root = etree.fromstring(f"<body>{text}".encode(), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    outlines = list(root.iter("outline"))
    if sum("xmlurl" in outline.attrib for outline in outlines) < len(re.findall(r"(?i)xmlurl\s*=", text)):
        raise ValueError("an outline's xmlUrl cannot be read; look for a stray or missing quote or >")
    for number, outline in enumerate(outlines, 1):
        url = outline.get("xmlurl") or outline.get("url") or outline.get("htmlurl")
        if url or outline.get("type", "").lower() in ("rss", "atom"):  # Any other is a folder.
            keys = {"url": url, "name": _label(outline), "tags": [tag for tag in _outline_tags(outline) if tag]}
            yield f"outline {number}", {key: value for key, value in keys.items() if value}


def _label(outline: etree._Element) -> str:
    return one_line(outline.get("title") or outline.get("text") or "")


def _outline_tags(outline: etree._Element) -> Iterator[str]:
    """Its folders, outermost first, and then its categories. One that begins with a slash is a path."""
    for folder in reversed(list(outline.iterancestors("outline"))):
        if not (folder.get("xmlurl") or folder.get("url")):  # A feed whose tag is left open is no folder.
            yield _label(folder)
    for category in split_tags(outline.get("category", "")):
        yield from category.split("/") if category.startswith("/") else [category]
