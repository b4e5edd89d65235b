import pytest

from tests.parse.test_body import H1, STORY, lines_of, ps

ITEMS = ["Oak Row", "港町"]
HEADLINES = ["Library opens on Sundays from May", "Ferry fares rise for a third year"]
LISTS = [
    "<ul><li>{}</li><li>{}</li></ul>",
    "<ol><li><p>{}</p></li><li><div>{}</div></li></ol>",
    "<dl><dt>{}</dt><dd>{}</dd></dl>",
    "<div class=list><ul><li>{}<ul><li>{}</li></ul></li></ul></div>",
    "<figure><table><tr><td>{}</td></tr><tr><td><p>{}</p></td></tr></table></figure>",
]
LEAD_INS = [
    "",
    "<h3>Closed</h3>",
    "<p>Closed</p>",
    "<p>通行止め：</p>",
    "<p>The streets to be closed on Sunday are:</p>",
]


def after_story(ending):
    lines = lines_of(f"<article>{H1}{ps(STORY[:4])}{ending}</article>")
    assert lines[:4] == STORY[:4]
    return lines[4:]


def links(item="<a href='/news/1'>{}</a>"):
    return f"<ul>{''.join(f'<li>{item.format(headline)}</li>' for headline in HEADLINES)}</ul>"


@pytest.mark.parametrize("lead_in", LEAD_INS)
@pytest.mark.parametrize("markup", LISTS)
def test_a_closing_list_is_part_of_the_story(markup, lead_in):
    said = [lead_in.partition(">")[2].partition("<")[0]] if lead_in else []
    assert after_story(lead_in + markup.format(*ITEMS)) == said + ITEMS


@pytest.mark.parametrize("lead_in", LEAD_INS)
@pytest.mark.parametrize("item", ["<a href='/1'>{}</a>", "<a href='/1'>{}</a> <time>4 March, 10:00</time>"])
def test_a_closing_list_of_links_is_not_nor_its_heading(item, lead_in):
    assert after_story(lead_in + links(item)) == []


def test_both_kinds_in_either_order():
    words, others = LISTS[0].format(*ITEMS), f"<h3>More</h3>{links()}"
    assert after_story(words + others) == after_story(others + words) == ITEMS


def test_a_list_of_words_keeps_an_item_that_is_a_link():
    linked = "The north end of Harbour Road"
    assert after_story(f"<ul><li>A</li><li><a href='/map'>{linked}</a></li><li>B</li></ul>") == ["A", linked, "B"]


@pytest.mark.parametrize("wrapper", ["{}", "<div class=block>{}</div>"])
def test_a_list_just_outside_the_paragraphs_box(wrapper):
    main = f"<article>{H1}<div class=block>{ps(STORY)}</div>{wrapper.format(LISTS[0].format(*ITEMS))}</article>"
    assert lines_of(main) == STORY + ITEMS
