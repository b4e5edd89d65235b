import pytest

from job.listings import rollover
from job.listings.walk import Walk
from job.models import NEVER, Entry
from job.state import SourceState


def entries(page):
    """A letter is a story. Capitals are those that the last pass listed, and digits are left out by a filter."""
    return [Entry(url=name, own_id=name) for name in page]


def walked(*pages, before="ABCDEFGH", resumed=False):
    """How many pages are read, and whether a gap is left."""
    state = SourceState(shown=tuple(filter(str.isalpha, before)), landmarks=rollover.landmarks(entries(before)))
    walk = Walk(state, NEVER, resumed=resumed)
    read = next((n for n, page in enumerate(pages, 1) if not walk.goes_on_after(entries(page), "0123456789")), None)
    return read or len(pages), walk.has_gap


@pytest.mark.parametrize(
    ("pages", "read"),
    [
        (("ABCD", "EFGH"), 1),
        (("aABC", "DEFG"), 1),
        (("abcA", "BCDE", "FGH"), 2),
        (("Fabc", "Fdef", "FABC", "DEGH"), 3),
        (("abcF", "defF", "ABCF", "DEGH"), 3),
        (("abFG", "cdFG", "ABCD", "EFGH"), 3),
        (("abcdAB", "efghAB", "CDEFGH", "IJ"), 3),
        (("F123", "4a56", "ABCD", "EFGH"), 3),
        (("1A2B", "CDEF"), 1),
    ],
)
def test_a_walk_ends_where_the_last_listing_carries_on_and_not_at_a_story_that_returns(pages, read):
    assert walked(*pages) == (read, False)


@pytest.mark.parametrize(
    ("pages", "has_gap"),
    [(("Fabc", "Fdef"), True), (("abcF", "defF"), True), (("abcd", "efgA"), False), (("abcA",), False)],
)
def test_pages_that_end_short_of_the_known_stories_leave_a_gap(pages, has_gap):
    assert walked(*pages) == (len(pages), has_gap)


def test_a_first_walk_has_no_gap():
    assert walked("abcd", "efgh", before="") == (2, False)


def test_a_resumed_walk_passes_the_known_stories_that_were_pushed_down():
    assert walked("ABCD", "abcd", "EFGH", "ijkl", resumed=True) == (3, False)
    assert walked("ABCD", resumed=True) == (1, True)
