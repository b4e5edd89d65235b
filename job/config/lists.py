"""The file formats of a source list. Each gives its entries' keys, with their place for error messages."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from job.faults import BadConfig

Row = tuple[str, dict[str, object]]


def read_list(path: Path) -> list[Row]:
    try:
        return list(_toml(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise BadConfig("The source list cannot be read", f"{path}: {error.strerror}.", cure="Check JOB_SOURCES.") from None
    except ValueError as error:
        raise BadConfig("The source list is not valid", f"{path}: {error}.") from None


def _toml(text: str) -> Iterator[Row]:
    document = tomllib.loads(text)
    tables = document.pop("source", [])
    if document or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError(f"each entry must begin with [[source]], but there is {next(iter(document), 'source')!r}")
    for number, table in enumerate(tables, 1):
        yield f"source {number}", table
