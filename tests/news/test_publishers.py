from itertools import permutations

import pytest

from job.news.publishers import joined
from tests.storage.stock import article


def named(host, name, source=None, outlet=None):
    return article("a", url=f"https://{host}/1", source=source or host, outlet=outlet), name


@pytest.mark.parametrize(
    ("articles", "publishers"),
    [
        ([named("argus.example", "Argus News"), named("sport.argus.example", "Argus Sport")], 1),
        ([named("argus.co.uk", "Argus"), named("argus.com", "Sport"), named("www.argus.com", "World")], 1),
        ([named("a.example", "The Argus"), named("b.example", "the argus"), named("x.b.example", "Sport")], 1),
        ([named("theargus.example", "Home"), named("portal.example", "The Argus", outlet="The Argus")], 1),
        ([named("portal.example", name, outlet=name) for name in ("Argus", "Beacon")], 2),
        ([named("a.example", "A"), named("b.example", "B"), *(named(f"{s}.example", "Links", "x") for s in "ab")], 2),
        ([named("127.0.0.1:1", "A"), named("127.0.0.1:2", "B")], 2),
    ],
)
def test_a_publisher_counts_once_in_any_order(articles, publishers):
    assert {len(set(joined(order))) for order in permutations(articles)} == {publishers}
