import pytest

from job.parse import fields
from job.parse.dates import read_date, read_stamp


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-04T09:30:00Z",
        "2026-03-04T15:00:00.250+05:30",
        " 2026-03-04 09:30 ",
        "2026/03/04 18:30:00 JST",
        "Wed, 04 Mar 2026 10:30:00 +0100 (CET)",
        "Wed, 4 Mar 26 04:30 EST",
        "Mi, 04 Mar 2026 11:30:00 GMT+2",
        "March 4, 2026 9:30 AM",
        "04.03.2026 10:30 MEZ",
    ],
)
def test_dates_become_utc(written):
    assert read_date(written).isoformat() == "2026-03-04T09:30:00+00:00"


@pytest.mark.parametrize(
    "written",
    [
        *("", "yesterday", "09:30", "March 2026", "4 March", 20260304, "2026-02-30", "9" * 30),
        *("03/04/2026", "4 Mar 2026 09:30 IST", "1970-01-01T00:00:00Z", "0001-01-01T00:00:00+01:00"),
    ],
)
def test_a_date_is_never_guessed(written):
    assert read_date(written) is None


def test_only_a_time_with_a_zone_is_exact():
    written = ("2026-03-04", "2026-03-04T09:30", "2026-03-04T09:30Z")
    assert [read_stamp(one).exact for one in written] == [False, False, True]


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Ann Lee, Bo Chen and Cy Diaz", ("Ann Lee", "Bo Chen", "Cy Diaz")),
        ("Ann Lee (al), Senior Reporter", ("Ann Lee",)),
        ("Ann Lee; ANN LEE", ("Ann Lee",)),
        ("Lee, Ann", ("Lee, Ann",)),
        ("https://social.example/ann", ()),
        ("desk@example.org", ()),
    ],
)
def test_bylines(byline, names):
    assert fields.authors([byline]) == names


def test_a_line_is_plain_but_keeps_what_only_looks_like_markup():
    assert fields.line("&lt;i&gt;Tram&lt;/i&gt;\n fares &amp; fees") == "Tram fares & fees"
    assert fields.line("a<b and R&D&notes") == "a<b and R&D&notes"


def test_fields_are_bounded():
    assert len(fields.line("x" * 9_000)) == fields.MAX_TITLE_CHARS
    assert len(fields.summary("x" * 9_000)) == fields.MAX_SUMMARY_CHARS
    assert len(fields.text("x" * 600_000)) == fields.MAX_TEXT_CHARS
    assert len(fields.authors(f"Writer {n}" for n in range(99))) == fields.MAX_AUTHORS
