import pytest

from job.parse import fields
from job.parse.markup import parse_html, text_of
from tests.parse.test_article import PROSE, page, read

RUBY = [
    "<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>",
    "<ruby><rb>漢</rb><rb>字</rb><rtc><rt>かん</rt><rt>じ</rt></rtc><rtc>kanji</rtc></ruby>",
    "<ruby><rb>漢<rt>かん<rb>字<rt>じ</ruby>",
    "<ruby>漢<rp>(<rt>かん<rp>)</rp>字<rp>(<rt>じ<rp>)</ruby>",
]


@pytest.mark.parametrize("ruby", RUBY)
def test_reading_aids_are_not_in_a_field(ruby):
    markup = f"この{ruby}です"
    assert text_of(parse_html(markup)) == fields.line(markup) == fields.prose(markup, None) == "この漢字です"


@pytest.mark.parametrize("selector", [None, "article p"])
@pytest.mark.parametrize("ruby", RUBY)
def test_reading_aids_are_not_in_a_page(ruby, selector):
    text = read(page(lines=[f"{ruby} {line}" for line in PROSE]), selector=selector).text
    assert text.splitlines() == [f"漢字 {line}" for line in PROSE]
