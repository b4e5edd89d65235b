import pytest

from job.listings import rollover
from job.listings.walk import Walk
from job.models import NEVER, Entry
from job.state import ListingPage, SourceState


def entries(page):
    """A letter is a story. Capitals are those that earlier passes listed."""
    return [Entry(url=name, own_id=name) for name in page]


def walked(*pages, before="ABCDEFGH", until=None):
    """How many pages are read, and whether a gap is left."""
    walk = Walk(SourceState(shown=tuple(before), landmarks=rollover.landmarks(entries(before))), NEVER)
    if until:
        walk.resumed(ListingPage("", 2, tuple(until)), ())
    read = next((n for n, page in enumerate(pages, 1) if not walk.goes_on_after(entries(page))), None)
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
        (("abcABC", "defABC", "ABCDEF"), 3),
        (("abcdAB", "efghAB", "CDEFGH", "IJ"), 3),
        (("abcCAG", "defCAG", "ABCDEF", "GH"), 3),
    ],
)
def test_a_walk_ends_where_the_last_listing_carries_on_and_not_at_a_story_that_returns(pages, read):
    assert walked(*pages) == (read, False)


@pytest.mark.parametrize(
    ("pages", "has_gap"),
    [
        (("Fabc", "Fdef"), True),
        (("abcF", "defF"), True),
        (("abcd", "eFfg"), True),
        (("abcd", "efgA"), False),
        (("abcA",), False),
    ],
)
def test_pages_that_end_short_of_the_known_stories_leave_a_gap(pages, has_gap):
    assert walked(*pages) == (len(pages), has_gap)


def test_a_first_walk_has_no_gap():
    assert walked("abcd", "efgh", before="") == (2, False)


def test_a_resumed_walk_passes_the_known_stories_that_were_pushed_down():
    assert walked("ABCD", "abcd", "EFGH", "ijkl", until="EFG") == (3, False)
    assert walked("ABCD", until="EFG") == (1, True)
