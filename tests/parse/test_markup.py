import pytest

from job.models import Document
from job.parse.markup import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("“It’s five million,” he said – twice.", "cp1252"),
        ("L’été à Besançon coûte 5 €.", "cp1252"),
        ("Новый мост через реку откроют весной.", "cp1251"),
        ("It is £5.", "utf-8"),
    ],
)
def test_a_page_with_no_label_reads_right(text, encoding):
    page = f"<html><p>{text}</p></html>"
    assert decode(Document(url="https://paper.example/", body=page.encode(encoding))) == page


@pytest.mark.parametrize("label", [None, "iso-8859-1", "windows-1251"])
@pytest.mark.parametrize("stray", [b"", b"\xa9"])
def test_utf8_beats_a_wrong_label(label, stray):
    page = '<html><meta charset="iso-8859-1"><p>L’été à Besançon</p>'
    assert decode(Document(url="https://paper.example/", body=page.encode() + stray, charset=label)).startswith(page)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_what_xml_forbids_is_left_out(encoding):
    body = "<p>Be\x00san\x1bçon\uffff\n</p>".encode(encoding)
    assert decode(Document(url="https://paper.example/", body=body)) == "<p>Besançon\n</p>"
