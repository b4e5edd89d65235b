from job.articles.siblings import MOST_REMEMBERED, Siblings
from job.models import Evidence
from tests.articles.stories import entry, page, prose, stored

WALL = "Palvelu ei ole juuri nyt käytettävissä."


def shown(*names, text=WALL, evidence=Evidence.TITLE, to=None, **listed):
    """Siblings that have seen and stored this text under each name."""
    siblings = to or Siblings((), ())
    for name in names:
        story, its_page = entry(name, **listed), page(name, text, evidence)
        siblings.add(story.id, story, its_page)
        siblings.note_stored(story, its_page, stored(its_page))
    return siblings


def next_pass(siblings):
    return Siblings(siblings.rejected, siblings.suspects)


def exposed(siblings):
    return [suspect.entry.url.rpartition("/")[2] for suspect in siblings.exposed()]


def test_the_third_headline_rejects_a_text_and_exposes_its_stories():
    siblings = shown("a", "b", to=shown("sound", text=prose(1)))
    assert (exposed(siblings), siblings.distinct_texts) == ([], 2)
    shown("c", to=siblings)
    assert (exposed(siblings), siblings.distinct_texts, siblings.rejected_pages) == (["a", "b", "c"], 1, 3)
    assert next_pass(siblings).is_rejected(page("d", WALL))


def test_one_headline_at_three_addresses_counts_once_if_the_pages_show_it():
    assert not shown(*"abc", title="Mill burns").rejected
    assert shown(*"abc", title="Mill burns", evidence=Evidence.NONE).rejected


def test_one_story_fetched_three_times_counts_once():
    assert not shown(*"aaa", evidence=Evidence.NONE).rejected


def test_pages_without_text_are_not_one_text():
    assert not shown(*"abc", text=None).rejected


def test_doubtful_texts_add_up_over_passes_and_proven_ones_do_not():
    assert exposed(shown("c", to=next_pass(shown("a", "b")))) == ["a", "b", "c"]
    assert shown("a", "b", evidence=Evidence.TEXT).suspects == ()


def test_a_story_that_has_got_its_own_text_is_no_longer_exposed():
    siblings = shown("a", text=prose(1), evidence=Evidence.TEXT, to=shown(*"abc"))
    assert exposed(siblings) == ["b", "c"]


def test_only_the_latest_are_remembered():
    siblings = Siblings((), ())
    for n in range(MOST_REMEMBERED + 1):
        shown(f"a{n}", f"b{n}", f"c{n}", text=prose(n, 5), to=siblings)
    assert len(siblings.rejected) == len(siblings.suspects) == MOST_REMEMBERED
    assert [next_pass(siblings).is_rejected(page("d", prose(n, 5))) for n in (0, MOST_REMEMBERED)] == [False, True]
