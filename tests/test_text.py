from datetime import UTC, datetime, timedelta, timezone

import pytest

from job import text


def test_one_line_drops_what_hides_or_reorders_text():
    assert text.one_line(" a\x00\u202eb\n\tc\xa0d\ud800 ") == "ab c d"


def test_joiners_stay():
    assert text.one_line("می\u200cروم") == "می\u200cروم"


def test_paragraphs_are_one_a_line():
    assert text.paragraphs(" One  two \r\n\r\n\nThree\n") == "One two\nThree"


def test_shortening_counts_the_ellipsis():
    assert [text.shorten("tram line", limit) for limit in (9, 8, 6)] == ["tram line", "tram li…", "tram…"]


def test_counts():
    assert (text.count(1, "page"), text.count(1200, "page")) == ("1 page", "1,200 pages")
    assert text.count(0, "story", "stories") == "0 stories"


@pytest.mark.parametrize(
    ("seconds", "worded"),
    [(0.26, "0.3 s"), (9.96, "10 s"), (60, "1 min"), (610, "10 min 10 s"), (7200, "2 hours"), (259_200, "3 days")],
)
def test_durations(seconds, worded):
    assert text.duration(seconds) == worded


def test_times_are_written_in_utc():
    moment = datetime(2026, 3, 4, 1, 30, tzinfo=timezone(timedelta(hours=2)))
    assert text.timestamp(moment) == "2026-03-03T23:30:00Z"
    assert text.when(moment.astimezone(UTC)) == "3 Mar 23:30 UTC"
