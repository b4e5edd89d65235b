import pytest

from job.config.lists import read_list
from job.config.sources import KEYS
from job.errors import ConfigError

A, B = "https://a.example/rss?x=1&section=2", "https://b.example/"
CLEAN = {
    "list.toml": f'[[source]]\nname = "Café"\nurl = "{A}"\n\n[[source]]\nurl = "{B}"\n',
    "list.csv": f"name,url\nCafé,{A}\n,{B}\n",
    "list.opml": f'<opml><body><outline text="Café" xmlUrl="{A}"/>\n<outline xmlUrl="{B}"/></body></opml>',
}
EXPECTED = [{"name": "Café", "url": A}, {"url": B}]


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return dict(read_list(tmp_path / name, KEYS))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("name", CLEAN)
def test_each_format_as_windows_saves_it(read, name, encoding):
    assert list(read(name.upper(), CLEAN[name].replace("\n", "\r\n"), encoding).values()) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        f"My papers, 2026;;\n;;\n NAME ;Url;Owner\nCafé;{A};Jo\n;;\n;{B};\n",
        f"name\turl\rCafé\t{A}\r\t{B}",
        f"sep=|\nname|url\nCafé|{A}\n|{B}\n",
        f'"name", "url", notes\n"Café", "{A}", "two\nlines"\n# later\nname,url,notes\n, {B}\n',
    ],
)
def test_a_spreadsheet_reads_like_a_clean_file(read, text):
    assert list(read("list.csv", text).values()) == EXPECTED


def test_every_key_but_headers_can_be_a_column(read):
    (row,) = read("list.csv", f"{','.join(KEYS)}\n{'cell,' * len(KEYS)}").values()
    assert row.keys() == set(KEYS) - {"headers"}
    assert read("list.csv", f"url,Full text\n{B},no") == {"row 2": {"url": B, "full_text": "no"}}


def test_seconds_may_have_a_decimal_comma(read):
    rows = read("list.csv", f"url;delay_s;timeout_s\n{B};1,5;1,000")
    assert rows == {"row 2": {"url": B, "delay_s": "1.5", "timeout_s": "1,000"}}


def test_toml_copied_from_a_web_page(read):
    assert read("list.toml", f'[[source]]\nurl\xa0=\xa0"{B}"') == {"source 1": {"url": B}}


def test_a_lone_column_keeps_its_commas(read):
    assert read("list.csv", f"url\n{B}news,7.html") == {"row 2": {"url": f"{B}news,7.html"}}


def test_a_row_without_an_address_is_kept_for_the_error(read):
    assert read("list.csv", "name,url\n\nForgotten,") == {"row 3": {"name": "Forgotten"}}


def test_plain_text_has_comments(read):
    assert read("list.txt", f"# mine\n\n {A}\t# daily\n{B}#top") == {
        "line 3": {"url": A},
        "line 4": {"url": f"{B}#top"},
    }


def test_opml_folders_and_comments_are_not_sources(read):
    text = f"""<?xml version="1.0"?><opml><head><title/></head><body><outline text="News & views">
        <outline title="Caf&eacute;" xmlurl="{A}"/><!-- <outline xmlUrl="https://old.example/"/> -->
        <outline type="link" url="{B}"></outline><outline text="Empty folder"/>"""
    tags = {"tags": ["News & views"]}
    assert read("list.opml", text) == {"outline 2": EXPECTED[0] | tags, "outline 3": EXPECTED[1] | tags}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("list.toml", f"[[source]]\nurl = {A}", "line 2"),
        ("list.toml", f'[[sources]]\nurl = "{A}"', "'sources'"),
        ("list.txt", f"{A}\n{B} The Bugle", "line 2 must hold one address"),
        ("list.csv", f"name,site\nOne,{A}", "no row names a url column"),
        ("list.csv", f"url,URL\n{A},{B}", "more than one url column"),
        ("list.csv", f"name,url\nOne, two,{A}", "row 2 has more cells"),
        ("list.csv", f'url,name\n{A},"One\n{B},Two', "row 2 runs on"),
        ("list.opml", f'<outline text="One xmlUrl="{A}"/>', "quote"),
        ("list.xlsx", "PK", "must end in"),
    ],
)
def test_an_error_names_the_file_and_the_cause(read, name, text, cause):
    with pytest.raises(ConfigError, match=f"{name}: .*{cause}"):
        read(name, text)


def test_a_missing_file_names_the_setting(tmp_path):
    with pytest.raises(ConfigError, match="JOB_SOURCES"):
        read_list(tmp_path / "absent.toml", KEYS)
