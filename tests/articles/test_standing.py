import pytest

from job.articles import standing
from job.state import SourceState
from job.storage import layout

APPEAL = "We depend on readers like you, so please give what you can."


def story(name, length=8, extra=APPEAL, at=3):
    lines = [f"This is paragraph {n} of the story that is called {name}." for n in range(length)]
    return "\n".join([*lines[:at], *([extra] if extra else []), *lines[at:]])


def learned(texts, counts=None):
    """The counts go through a state file after each story, as they may between passes."""
    counts = counts or {}
    for text in texts:
        state = SourceState(lines=standing.learn(text, counts))
        counts = layout.decode(SourceState, layout.encode(state)).lines
    return counts


def test_a_line_is_left_out_once_four_stories_have_had_it():
    assert standing.strip(story("next"), learned(map(story, range(3)))) == story("next")
    assert standing.strip(story("next"), learned(map(story, range(4)))) == story("next", extra=None)


@pytest.mark.parametrize(("at", "stories"), [(0, 4), (100, 4), (50, 20)])
def test_a_line_is_learned_from_anywhere_in_long_stories(at, stories):
    counts = learned(story(n, 100, at=at) for n in range(stories))
    assert APPEAL not in standing.strip(story("next"), counts)


def test_a_line_in_every_third_story_is_learned():
    counts = learned(story(n, extra=None if n % 3 else APPEAL) for n in range(30, 40))
    assert APPEAL not in standing.strip(story("next"), counts)


def test_a_short_line_stays():
    counts = learned(story(n, extra="What happens next?") for n in range(9))
    assert standing.strip(story("next", extra="What happens next?"), counts) == story(
        "next", extra="What happens next?"
    )


def test_a_text_never_loses_more_than_half():
    assert standing.strip(f"It rained.\n{APPEAL}", learned(map(story, range(4)))) == f"It rained.\n{APPEAL}"


@pytest.mark.parametrize("length", [8, 200])
def test_updates_of_one_story_teach_nothing(length):
    versions = [story("live", length, extra=f"This is what was added in update {n}.") for n in range(6)]
    assert learned(versions) == learned(versions[:1])


def test_long_stories_neither_flush_what_is_learned_nor_grow_the_counts():
    counts = learned((story(n, 300, extra=None) for n in range(4, 24)), learned(map(story, range(4))))
    assert APPEAL not in standing.strip(story("next"), counts)
    assert len(counts) == 41


def test_a_new_line_is_learned_after_many_others():
    counts = learned(story(n, 2, extra=f"This is the appeal of week {n // 4}.") for n in range(400))
    assert "appeal" not in standing.strip(story("next", extra="This is the appeal of week 99."), counts)
    assert len(counts) <= 140
