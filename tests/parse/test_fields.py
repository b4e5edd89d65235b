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
        "Ср, 04 мар 2026 12:30:00 +0300",
        "mer., 04 mars 2026 10:30:00 +0100",
        "Mi, 04 Mrz 2026 09:30:00 GMT",
        "4. März 2026, 10:30 Uhr MEZ",
        "miércoles, 4 de marzo de 2026 06:30 -0300",
        "4 MARZO 2026 09:30",
        "Çar, 04 Mart 2026 12:30:00 +0300",
        "Τετ, 04 Μαρ 2026 11:30:00 +0200",
        "الأربعاء، 04 مارس 2026 12:30:00 +0300",
        "2026年3月4日 09:30",
        "2026년 3월 4일 오전 9:30",
        "Wed, 04 Mar 2026 20:00:00 ACDT",
        "Wed, 04 Mar 2026 15:15:00 NPT",
        "4 марта 2026 12:30 MSK",
    ],
)
def test_dates_become_utc(written):
    assert read_date(written).isoformat() == "2026-03-04T09:30:00+00:00"


@pytest.mark.parametrize(
    "written",
    [
        *("", "yesterday", "09:30", "March 2026", "4 March", 20260304, "2026-02-30", "9" * 30),
        *("03/04/2026", "4 Mar 2026 09:30 IST", "1970-01-01T00:00:00Z", "0001-01-01T00:00:00+01:00"),
        *("4 mars 2026 09:30 IST", "4 Mar 2026 09:30 XYZ", "mars 2026", "4 марта", "il y a 2 jours", "gestern 2026"),
        *("03/04/2026 à 09:30", "31 février 2026", "4 listopada 2026"),
    ],
)
def test_a_date_is_never_guessed(written):
    assert read_date(written) is None


def test_the_language_settles_a_month_with_two_meanings():
    assert [read_date("4 listopada 2026", language).month for language in ("pl", "hr")] == [11, 10]


@pytest.mark.parametrize(
    ("written", "code"),
    [
        *(("en-GB", "en"), ("PT_br", "pt"), ("ger", "de"), ("fil", "fil"), ("no", "no")),
        *(("utf-8", None), ("und", None), ("xx", None), ("jp", None), ("{{lang}}", None)),
    ],
)
def test_a_language_is_a_real_code(written, code):
    assert fields.language(written) == code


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
        ("ann@example.org (Ann Lee)", ("Ann Lee",)),
        ("Ann Lee <ann@example.org>", ("Ann Lee",)),
        ("Ann Lee ann.lee@example.org", ("Ann Lee",)),
        ("Ann Lee, Jr. and Bo Chen", ("Ann Lee, Jr.", "Bo Chen")),
        ("Lee, Ann; Chen, Bo", ("Lee, Ann", "Chen, Bo")),
        ("García Márquez, Gabriel", ("García Márquez, Gabriel",)),
        ("Ann Lee, CNN", ("Ann Lee",)),
        ("Ann Lee - Political Editor | 4 March 2026", ("Ann Lee",)),
        ("Ann Lee Staff Writer", ("Ann Lee",)),
        ("Ann Lee, Health and Science Correspondent", ("Ann Lee",)),
        ("记者 王芳、刘伟", ("王芳", "刘伟")),
        ("王芳，刘伟", ("王芳", "刘伟")),
        ("山田 太郎、佐藤 花子", ("山田 太郎", "佐藤 花子")),
        ("김민수·이서연 기자", ("김민수", "이서연")),
        ("أحمد علي، سارة حسن", ("أحمد علي", "سارة حسن")),
        ("Иван Петров и Анна Смирнова", ("Иван Петров", "Анна Смирнова")),
        ("Ana Ruiz y Luis Gil", ("Ana Ruiz", "Luis Gil")),
        ("José Ortega y Gasset", ("José Ortega y Gasset",)),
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
