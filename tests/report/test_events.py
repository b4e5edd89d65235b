import re
from dataclasses import replace
from datetime import timedelta

from job.config.settings import Settings
from job.config.topics import watched_terms
from job.errors import Cause, FatalError
from job.models import Reason, Revision
from job.news.headlines import ALWAYS_KEPT, Headlines
from job.news.query import Query, Topic
from job.news.snippets import matching_sentence
from job.report.record import outputs
from job.report.summary import as_markdown, as_text
from job.simulated.agency import REPORTS
from tests.report.made_up import NOW, outcome, run
from tests.storage.stock import article

STORM = REPORTS[0].lead


def news(*articles, watch="", most=5_000, mute=None, **topics):
    terms = watched_terms(Settings(watch=watch), print)
    headlines = Headlines(
        {"a": "The Argus"},
        [Topic(name, Query(q), mute=name == mute) for name, q in topics.items()],
        terms,
        most=most,
        reason=matching_sentence,
    )
    for number, each in enumerate(articles):
        headlines.add(replace(each, fetched_at=NOW + timedelta(minutes=number)))
    return headlines.news()


def summary(*articles, **how):
    return as_markdown(run(outcome("a"), news=news(*articles, **how)))


def test_the_most_covered_story_leads_with_each_of_its_outlets():
    copies = (article(name, source=name, url=f"https://www.{name}.example/1", text=STORM) for name in "abc")
    assert (
        "### Most covered stories\n\n"
        "- [Headline c](https://www.c.example/1) · c.example, [b.example](https://www.b.example/1), "
        "[The Argus](https://www.a.example/1)\n"
        "- [Headline later]("
    ) in summary(*copies, article("later"))


def test_topics_come_after_errors_and_before_warnings_with_the_sentence_that_matched():
    found = news(
        article("storm", source="a", text=STORM), article("calm"), Grid="engineer*", Power="pylons", Rail="rail"
    )
    made = run(outcome("a"), outcome("b"), outcome("c", 0, cause=Cause.GONE), news=found, errors=[FatalError("Broken")])
    markdown = as_markdown(made)
    grid = (
        "### Grid: 1 new article\n\n- [Headline storm](https://paper.example/storm) · The Argus\n  > Engineers expect"
    )
    places = [markdown.index(part) for part in ("**Broken.**", grid, "### Power", "No new articles on Rail.", "⚠️")]
    assert places == sorted(places)
    assert outputs(made)["matched_articles"] == 1
    assert "Topic Grid: 1 article." in as_text(made)


def test_a_muted_article_is_in_no_headline_and_no_count():
    found = news(article("wind-deals"), article("calm"), watch="wind", mute="Deals", Wind="wind", Deals="deals")
    made = run(outcome("a"), news=found)
    assert ("eals" in as_markdown(made), "Headline calm" in as_markdown(made)) == (False, True)
    assert "Your muted topics hide 1 article." in as_markdown(made)
    assert outputs(made)["matched_articles"] == 0


def test_a_text_that_came_by_a_retry_is_shown_and_not_called_new():
    retried = Revision.to(article("storm", text=STORM), NOW, Reason.RETRY)
    made = run(outcome("a"), outcome("c", 0, cause=Cause.GONE), news=news(retried, Grid="pylons"))
    for part in ("### Grid: 1 article\n", "toppled six pylons", "### About this run", "includes 1 older article"):
        assert part in as_markdown(made)
    assert outputs(made)["matched_articles"] == 0


def test_each_paper_shows_an_agencys_summary_and_a_side_angle_does_not_lead():
    copies = [article(name, source=name, outlet=name, title=f"Storm {name}", summary=STORM) for name in "abc"]
    aside = article("d", outlet="d", title="Storm d", summary=f"{STORM[:100]} {REPORTS[1].lead}")
    (event,) = news(*copies, aside).events
    assert (event.lead.title, event.lead.article.summary) == ("Storm c", STORM)


def test_watched_words_match_whole_words_in_any_case_and_script():
    titles = ["She said O’Neill", "Wind  farms open", "東京都の朝", "An ai-made song", "Nestlé", "EUが合意"]
    found = news(*(article(t, title=t, text=None) for t in titles), watch="AI, O’Neil, wind farm*, 東京, Nestle, eu")
    assert [story.lead.watched for story in found.on_watch()] == [
        ("eu",),
        ("Nestle",),
        ("AI",),
        ("東京",),
        ("wind farm*",),
    ]


def test_a_story_hides_none_of_its_different_headlines():
    titles = ["Storm hits", "Storm hits", "Pylons fall", "Lights out", "Dark night", "Shelters open"]
    articles = [
        article(f"n{n}", title=title, source=str(n), outlet=str(n), text=STORM) for n, title in enumerate(titles)
    ]
    for markdown in (summary(*articles, Grid="engineers"), summary(*articles, watch="engineers")):
        shown, folded = markdown.split("<summary>1 more headline</summary>")
        lines = re.findall(r"(?m)^( *)- \[(.*?)\]", shown + folded.partition("</details>")[0])
        assert [indent for indent, _ in lines] == ["", "  ", "  ", "  ", ""]
        assert (lines[0][1], {title for _, title in lines}) == ("Storm hits", set(titles))
        assert shown.count("Engineers expect") <= 1


def test_a_watched_abbreviation_is_not_the_word_of_its_letters():
    found = news(*(article(t, title=t, text=None) for t in ["Tell us", "U.S. votes"]), watch="U.S.")
    assert [story.lead.title for story in found.on_watch()] == ["U.S. votes"]


def test_a_huge_pass_counts_every_match_and_still_shows_a_late_one():
    articles = [article(f"wind-{n}") for n in range(ALWAYS_KEPT + 50)]
    found = news(*articles, article("sun"), most=10, Wind="wind", Sun="sun")
    assert (found.topics, len(found.on_topic("Sun"))) == ({"Wind": ALWAYS_KEPT + 50, "Sun": 1}, 1)
    assert "finds the other 65." in as_markdown(run(outcome("a"), news=found))


def test_any_number_of_topics_fits_githubs_limit():
    articles = [article(f"wind-{n}", title="<" * 200, url=f"https://a.example/{'é' * 300}{n}") for n in range(20)]
    assert len(summary(*articles, **{f"Topic{n}": "wind" for n in range(50)}).encode()) < 300_000
