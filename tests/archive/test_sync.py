import sqlite3
from contextlib import closing

import pytest

from job.archive.export import columns
from job.models import Reason, Revision
from job.storage import layout
from tests.storage.stock import NOW, article, keep


@pytest.fixture
def path(tmp_path):
    return tmp_path / "news.db"


@pytest.fixture
def sync(command, path):
    return lambda expect=0: command("sync", str(path), expect=expect)


@pytest.fixture
def ask(path):
    def ask(sql):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            return connection.execute(sql).fetchall()

    return ask


@pytest.fixture
def found(ask):
    search = "SELECT title FROM articles WHERE rowid IN (SELECT rowid FROM articles_fts WHERE articles_fts MATCH '{}')"
    return lambda words: [title for (title,) in ask(search.format(words))]


def revise(folder, name, text):
    line = layout.encode_line(Revision.to(article(name, text=text), NOW, Reason.RETRY))
    folder.append(layout.record_file(layout.REVISIONS, NOW, "later"), line)


def test_the_table_has_the_csvs_columns_uncut(store, sync, ask):
    store(article("a", text="=" + "x" * 40_000, authors=("Zoë", "B; C"), paywalled=True))
    sync()
    assert [row[1] for row in ask("PRAGMA table_info(articles)")] == columns()
    assert ask("SELECT length(text), authors, tags, paywalled, fetched_at, note FROM articles") == [
        (40_001, '["Zoë", "B; C"]', "[]", 1, "2026-01-31T09:30:00Z", None)
    ]


def test_a_revision_replaces_its_row_and_its_words_in_the_index(folder, store, sync, ask, found):
    store(article("a", text="A teaser"), article("b"))
    assert "2 new articles and 0 revised" in sync().out
    ask("ALTER TABLE articles ADD COLUMN starred")
    ask("UPDATE articles SET starred = 1")
    revise(folder, "a", "The whole story")
    assert "0 new articles and 1 revised" in sync().out
    assert (found("teaser"), found("whole"), ask("SELECT sum(starred) FROM articles")) == ([], ["Headline a"], [(2,)])


def test_a_pruned_article_stays_until_the_user_deletes_it(store, command, sync, ask, found, tmp_path):
    store(article("a"), article("b"))
    sync()
    command("prune", "--id", article("a").id, "--output", str(tmp_path / "saved"), "--yes")
    sync()
    assert found("headline") == ["Headline a", "Headline b"]
    ask("DELETE FROM articles WHERE title = 'Headline a'")
    ask("VACUUM")
    sync()
    assert found("headline") == ["Headline b"]


def test_with_nothing_new_the_file_is_not_touched(store, sync, path):
    store(article("a"))
    sync()
    before = path.read_bytes()
    sync()
    assert path.read_bytes() == before


def test_a_sync_that_fails_changes_nothing(run, github, sync, ask):
    with run("first", uploads=False) as results:
        keep(results, "a")
    sync()
    for name in "bc":
        with run(name) as results:
            keep(results, name)
    name, data = min(github.assets.items())
    github.delete(name)
    sync(expect=1)
    assert ask("SELECT count(*) FROM articles") == [(1,)]
    github.add("articles-2026-01", name, data)
    assert "2 new articles" in sync().out


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("DROP TABLE _newspool", "lacks the table _newspool"),
        ("DROP TABLE articles", "lacks the table articles"),
        ("DELETE FROM _newspool", "its cursor, in the table _newspool, is damaged"),
        ("UPDATE _newspool SET cursor = '{}'", "its cursor, in the table _newspool, is damaged"),
    ],
)
def test_a_damaged_copy_is_an_error(store, sync, ask, damage, cause):
    store(article("a"))
    sync()
    ask(damage)
    assert cause in sync(expect=1).err


def test_a_file_that_is_no_database_is_left_alone(store, sync, path):
    store(article("a"))
    path.write_text("id,title\n" * 100)
    assert "not a database" in sync(expect=1).err
    assert path.read_text() == "id,title\n" * 100


def test_half_a_character_does_not_stop_it(folder, sync, ask):
    line = layout.encode_line(article("a", title="HALF")).replace(b"HALF", b"\\ud83d!")
    folder.write(layout.record_file(layout.ARTICLES, NOW, "run"), line)
    sync()
    assert ask("SELECT title FROM articles") == [("?!",)]
