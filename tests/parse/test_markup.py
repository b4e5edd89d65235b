import pytest

from job.models import Document
from job.parse.markup import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("“It’s £5 million,” he said – twice.", "cp1252"),
        ("The café costs £5 million.", "cp1252"),
        ("L’été à Besançon coûte 5 €.", "cp1252"),
        ("Новый мост через реку откроют весной.", "cp1251"),
        ("It is £5.", "utf-8"),
    ],
)
def test_a_page_with_no_label_reads_right(text, encoding):
    page = f"<html><p>{text}</p></html>"
    assert decode(Document(url="https://paper.example/", body=page.encode(encoding))) == page
