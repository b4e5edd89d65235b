from dataclasses import replace

import pytest

from job.errors import Cause
from job.parse import notices
from tests.parse.test_article import LISTED, linked, read, refusal

H1 = f"<h1>{LISTED.title}</h1>"
ECHO = f'<meta property="og:title" content="{LISTED.title}">'
LEAD = "The harbour loses its oldest landmark"
STORY = [
    f"On day {n} engineers said that the old wall would not survive another winter of storms, and gave up on it. "
    "The council will now ask what a new one would cost, and who should pay."
    for n in range(12)
]
OTHER = [f"Branch {n} of the library opens on Sundays from May, after readers petitioned. " * 3 for n in range(12)]
AD = '<div class="slot">Advertisement</div>'


def ps(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def page(main, head=""):
    return f"<html><head>{head}</head><body><nav><a href='/'>Home</a></nav><main>{main}</main><footer>Imprint</footer>"


def lines_of(main, head="", entry=LISTED):
    return read(page(main, head), entry).text.splitlines()


@pytest.mark.parametrize("cuts", [(0, 4, 8, 12), (0, 1, 11, 12), (0, 10, 11, 12)])
@pytest.mark.parametrize(
    "part",
    [
        "<div class=grid><div class=column><div class=inner>{}</div></div></div>",
        "<section><div>{}</div></section>",
        "<div itemprop=articleBody>{}</div>",
        "<div class=part{n}>{}</div>",
    ],
)
def test_a_text_that_adverts_split_is_whole(part, cuts):
    parts = AD.join(part.format(ps(STORY[cuts[n] : cuts[n + 1]]), n=n) for n in range(3))
    assert lines_of(f"<article>{H1}{parts}</article>") == STORY


@pytest.mark.parametrize("head", ["", linked(**{"@type": "LiveBlogPosting"})])
@pytest.mark.parametrize(
    "frame",
    ["<article>{top}{posts}</article>", "<article>{top}</article><section>{posts}</section>", "{top}<ol>{posts}</ol>"],
)
@pytest.mark.parametrize(
    "post",
    [
        "<article><time>10:{n:02}</time><h2>Update {n}</h2><p>{text}</p></article>",
        "<li><div class=timestamp><a href='#{n}'>9.{n:02}am</a></div><div class=text><p>{text}</p></div></li>",
        "<div><header><time datetime=2026-03-04T10:00>{n} min ago</time></header><div><p>{text}</p></div></div>",
        "<article><h2><a href='#{n}'>What was said at meeting {n}</a></h2><b>10:{n:02}</b><p>{text}</p></article>",
    ],
)
def test_a_live_blog_keeps_every_update(post, frame, head):
    posts = "".join(post.format(n=n, text=text) for n, text in enumerate(STORY[3:]))
    lines = lines_of(frame.format(top=H1 + ps(STORY[:3]), posts=posts), head)
    assert [line for line in lines if line in STORY] == STORY


def test_updates_that_only_the_linked_data_has():
    head = linked(**{"@type": "LiveBlogPosting"}, liveBlogUpdate=[{"articleBody": text} for text in STORY])
    assert lines_of(f"{H1}<div id=app></div>", head) == STORY


@pytest.mark.parametrize(
    "main",
    [
        "<article>{own}</article><article><h2>Library</h2>{other}</article>",
        "<article>{own}</article><article><h1>Library</h1>{other}</article>",
        "<article>{own}</article><div><article><h3>Library</h3>{other}</article></div>",
        "<div class=post>{own}</div><div class=post><h2>Library</h2>{other}</div>",
        "<div class=x1>{own}</div><div class=x1><h1>Library</h1>{other}</div>",
        "<div>{own}</div><div id=comments>{other}</div>",
        "<article>{own}<article><h1>Library</h1>{other}</article></article>",
        "<article>{own}<section><article><h2>Library</h2>{other}</article></section></article>",
        "<article>{own}<article><h2><a href=/library>Library</a></h2><div>{other}</div></article></article>",
        "<div class=post>{own}<div><div class='post n2'><h1>Library</h1>{other}</div></div></div>",
    ],
)
def test_what_follows_the_story_is_left_out(main):
    assert lines_of(main.format(own=H1 + ps(STORY[:2]), other=ps(OTHER))) == STORY[:2]


@pytest.mark.parametrize(
    ("lead", "head"),
    [
        (f"<p class=standfirst>{LEAD}.</p>", ""),
        (f"<div class=article-lead>{LEAD}</div>", ""),
        (f"<h2 class=standfirst>{LEAD}</h2>", ""),
        (f"<div>{LEAD}.</div>", f'<meta name="description" content="{LEAD}.">'),
    ],
)
def test_a_lead_outside_the_marked_body_is_kept(lead, head):
    main = f"<article><header>{H1}{lead}<p>By Ann Lee</p></header><div itemprop=articleBody>{ps(STORY)}</div></article>"
    first, *rest = lines_of(main, head)
    assert (first.rstrip("."), rest) == (LEAD, STORY)


@pytest.mark.parametrize(
    "main",
    [
        f"<article>{H1}{ps(STORY[:1])}<article><h2>Costs</h2>{ps(STORY[1:])}</article></article>",
        f"<article>{H1}{ps(STORY[:2])}<article>{ps(STORY[2:6])}<h2>Costs</h2>{ps(STORY[6:])}</article></article>",
        f"<div class=post>{H1}{ps(STORY[:2])}<div class=entry><h2>Costs</h2>{ps(STORY[2:])}</div></div>",
        f"<article>{H1}{ps(STORY[:2])}"
        + "".join(f"<article><h2>Plan {n}</h2>{ps(STORY[n : n + 2])}</article>" for n in range(2, 12, 2)),
        f"<div class=part>{H1}{ps(STORY[:8])}</div>{AD}<div class=part>{ps(STORY[8:])}</div>",
        f"<div class=top>{H1}{ps(STORY[:2])}</div>"
        + "".join(f"<div class=text>{ps([line])}</div>" for line in STORY[2:]),
    ],
)
def test_a_part_of_the_story_is_not_taken_for_another(main):
    assert [line for line in lines_of(main) if line in STORY] == STORY


def test_comments_under_a_name_that_we_do_not_know_are_left_out():
    comments = "".join(f"<div class=yorum>{ps(OTHER[n : n + 2])}</div>" for n in range(0, 12, 2))
    assert lines_of(f"<div>{H1}<div class=metin>{ps(STORY[:3])}</div></div><div>{comments}</div>") == STORY[:3]


def test_a_deep_heap_of_links_gets_no_second_opinion(monkeypatch):
    monkeypatch.setattr("trafilatura.extract", lambda *_, **__: pytest.fail("This would take many seconds."))
    links = "".join(f"<p><a href=/{n}>Story {n}</a></p>" for n in range(1_000))
    assert lines_of(f"{H1}{ps(STORY[:1])}{'<div>' * 300}{links}") == STORY[:1]


def test_furniture_within_the_story_is_left_out():
    teaser = (
        "<div><h3><a href=/library>The library opens on Sundays</a></h3><p>Readers had asked for it in May.</p></div>"
    )
    box = f"<div class=newsletterBox>{ps(OTHER[:1])}</div><figure><img><p>The wall, as it stood last May.</p></figure>"
    assert lines_of(f"<article>{H1}{ps(STORY[:6])}{teaser}{box}{ps(STORY[6:])}</article>") == STORY


def test_a_misleading_name_does_not_cost_the_story():
    assert lines_of(f"{H1}<div class=sidebar-layout>{ps(STORY)}</div>") == STORY


def test_the_description_points_to_a_story_that_is_shorter_than_its_neighbour():
    main = f"{H1}<section><div class=a>{ps(STORY[:3])}</div></section><div class=b>{ps(OTHER[:4])}</div>"
    assert lines_of(main, entry=replace(LISTED, summary=STORY[0][:90]))[:3] == STORY[:3]


def test_a_word_count_decides_only_if_another_reading_bears_it_out():
    story, main = "\n".join(STORY[:4]), f"{H1}<div>{ps(STORY[:4] + OTHER)}</div>"
    assert lines_of(main, linked(articleBody=story, wordCount=len(story.split()))) == STORY[:4]
    assert lines_of(f"<article>{H1}{ps(STORY)}</article>", linked(wordCount=40)) == STORY


@pytest.mark.parametrize("head", ["", ECHO, linked(headline=LISTED.title)])
@pytest.mark.parametrize(
    "main",
    [
        "<h1>Page not found</h1><p>Sorry, the page you are looking for does not exist or has been moved.</p>",
        f"<h1>Seite nicht gefunden</h1>{ps(OTHER)}",
        f"<h1>Az oldal nem található</h1>{ps(['A keresett oldal megszűnt, vagy másik címre költözött. ' * 5])}",
        f"{H1}<div id=app>Loading…</div>",
        f"{H1}<p>Bitte haben Sie einen Augenblick Geduld.</p>",
        "<p>Comprehensive coverage, gathered from sources all over the world by Newsheap.</p>",
    ],
)
def test_a_notice_is_not_the_story_even_under_the_right_title(main, head):
    assert refusal(page(main, head))[0] is Cause.GONE


def test_a_notice_is_known_without_a_listed_headline():
    body = page("<p>Try the search, or go back to the home page.</p>", "<title>404 Not Found | Bugle</title>")
    assert refusal(body, replace(LISTED, title=None)) == (Cause.GONE, notices.MISSING)


@pytest.mark.parametrize("title", ["Page not found", "Error 404 greets the buyers of tickets", LISTED.title])
def test_a_brief_is_a_story_whatever_its_headline(title):
    brief = "Buyers of tickets for the old wall saw an error, 404, and a page that was not found."
    assert lines_of(f"<h1>{title}</h1><p>{brief}</p>", entry=replace(LISTED, title=title)) == [brief]
