"""A SQLite copy of the archive, with a search index as Datasette expects it. Its cursor is in the same file."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from job.archive.cursor import Cursor
from job.archive.export import columns
from job.errors import FatalError
from job.models import Article
from job.storage import checksummed
from job.text import timestamp

LONGEST_WAIT_FOR_LOCK_S = 60
_COLUMNS = columns()
_TYPES = {"id": "TEXT PRIMARY KEY", "paywalled": "INTEGER"}
_TABLES = {"articles", "articles_fts", "_newspool"}
_INDEX = "INSERT INTO articles_fts (rowid, title, summary, text) VALUES (new.rowid, new.title, new.summary, new.text);"
_UNINDEX = """INSERT INTO articles_fts (articles_fts, rowid, title, summary, text)
    VALUES ('delete', old.rowid, old.title, old.summary, old.text);"""
_SCHEMA = (
    f"CREATE TABLE articles ({', '.join(name + ' ' + _TYPES.get(name, 'TEXT') for name in _COLUMNS)})",
    'CREATE VIRTUAL TABLE articles_fts USING FTS5 (title, summary, text, content="articles")',
    # Triggers keep the index right through the user's own changes too.
    f"CREATE TRIGGER articles_ai AFTER INSERT ON articles BEGIN {_INDEX} END",
    f"CREATE TRIGGER articles_ad AFTER DELETE ON articles BEGIN {_UNINDEX} END",
    f"CREATE TRIGGER articles_au AFTER UPDATE ON articles BEGIN {_UNINDEX} {_INDEX} END",
    "CREATE TABLE _newspool (cursor TEXT NOT NULL)",
    "INSERT INTO _newspool VALUES ('')",
)
# Not REPLACE, which would skip the trigger, and empty any column that the user has added.
_UPSERT = f"""INSERT INTO articles ({", ".join(_COLUMNS)}) VALUES ({", ".join("?" for _ in _COLUMNS)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[1:])}"""


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        tables = _TABLES.intersection(name for (name,) in connection.execute("SELECT name FROM sqlite_master"))
        if not tables:
            for statement in _SCHEMA:
                connection.execute(statement)
        self.cursor = self._stored_cursor(tables) if tables else Cursor()

    def put(self, article: Article) -> None:
        self._connection.execute(_UPSERT, [_value(getattr(article, name)) for name in _COLUMNS])

    def move_to(self, cursor: Cursor) -> None:
        self._connection.execute("UPDATE _newspool SET cursor = ?", [checksummed.encode(cursor).decode()])

    def _stored_cursor(self, tables: set[str]) -> Cursor:
        if lacking := _TABLES - tables:
            raise sqlite3.DatabaseError(f"it lacks the table {min(lacking)}, so it is damaged or is another's database")
        try:
            [(stored,)] = self._connection.execute("SELECT CAST(cursor AS BLOB) FROM _newspool")
            return checksummed.decode(Cursor, stored)
        except ValueError:
            raise sqlite3.DatabaseError("its cursor, in the table _newspool, is damaged") from None


@contextmanager
def transaction(path: Path) -> Iterator[Database]:
    """If the block fails or is killed, the file stays as it was."""
    try:
        with closing(sqlite3.connect(path.absolute(), LONGEST_WAIT_FOR_LOCK_S, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield Database(connection)
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        hint = "Nothing in it was changed. To start again from the whole archive, name a new file."
        raise FatalError(f"{path} could not be brought up to date", f"Cause: {error}.", hint=hint) from None


def _value(value: object) -> object:
    match value:
        case datetime():
            return timestamp(value)
        case tuple():
            return _value(json.dumps(value, ensure_ascii=False))
        case str():
            return value.encode(errors="replace").decode()  # A line that was edited may hold half a character.
    return value
