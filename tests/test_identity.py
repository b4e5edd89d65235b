"""Which listed stories are new. Each case is a row of listings, and what is made of the last one's items."""

from dataclasses import replace
from datetime import timedelta

import pytest

from job.identity.by_listing import identify
from job.identity.by_page import successor
from job.identity.sightings import MOST_UNLISTED, holders, remembered
from job.models import Entry, Evidence, Listing, ListingKind, NoPage
from job.state import Index, SourceState
from tests.articles.stories import NOW, SITE, case, index, page, prose, receipt, stored
from tests.support import source

NEW, KNOWN, REDATED = "new", "known", "known, unless its page says otherwise"
LATER, TOMORROW, MIDNIGHT = NOW + timedelta(hours=1), NOW + timedelta(days=1), NOW.replace(hour=0, minute=0)
OLD, MOVED, THIRD = "news/story-10001", "local/story-10001", "region/story-10001"
HEADLINE = "Harbour bridge reopens after long repairs"
NEARLY, OTHER = "Harbour bridge reopens after lengthy repairs", "Night nurses vote for a strike"
TEXT, SOURCE = prose(1), source()


def item(path=OLD, title=HEADLINE, published=NOW, **fields):
    url = f"{SITE}/{path}"
    return Entry(url=url.partition("#")[0], link=url, title=title, published=published, **fields)


def briefing(summary, published=NOW, title="Your morning briefing", **fields):
    return item("briefing", title, published, summary=summary, **fields)


def others(numbers, published=NOW, path="news/story-2{:04}"):
    return [item(path.format(n), f"Report number {n}", published) for n in numbers]


class Follower:
    """A source that stores every new story at once."""

    def __init__(self, *listings):
        self.state, self.seen = SourceState(), index()
        for entries in listings:
            self.read(entries)

    def read(self, entries, kind=ListingKind.RSS):
        listed, self.items = identify(Listing(kind=kind, entries=tuple(entries)), self.state, SOURCE, self.seen, NOW)
        self.ids = [entry.id for entry in listed]
        new = [one for one in self.ids if one not in self.state.shown]
        self.seen.add(Index(0, dict.fromkeys(new, str(receipt(page("any", TEXT))))))
        self.state = replace(self.state, shown=(*self.state.shown, *new))
        self.state = replace(self.state, sightings=remembered(self.state, self.items))
        assert len(set(self.ids)) == len(self.ids)
        redated = {one.entry.id for one in self.items if one.is_redated}
        return [NEW if one in new else REDATED if one in redated else KNOWN for one in self.ids]


MOVES = [
    case("same date and headline", [item()], [item(MOVED)], KNOWN),
    case("capitals and punctuation", [item()], [item(MOVED, f"{HEADLINE.upper()}!")], KNOWN),
    case("a new guid", [item(guid="1")], [item(MOVED, guid="2")], KNOWN),
    case("a second later", [item()], [item(MOVED, published=NOW + timedelta(seconds=1))], NEW),
    case("no date", [item(published=None)], [item(MOVED, published=None)], NEW),
    case("only a day", [item(published=MIDNIGHT)], [item(MOVED, published=MIDNIGHT)], NEW),
    case("nearly the headline", [item()], [item(MOVED, NEARLY)], NEW),
    case("nearly the headline, and the guid", [item(guid="1")], [item(MOVED, NEARLY, guid="1")], KNOWN),
    case("the old address as guid", [item(guid=f"{SITE}/{OLD}")], [item(MOVED, NEARLY, guid=f"{SITE}/{OLD}")], KNOWN),
    case("the guid and another headline", [item(guid="1")], [item(MOVED, OTHER, guid="1")], NEW),
    case("the guid and another date", [item(guid="1")], [item(MOVED, published=LATER, guid="1")], NEW),
    *(
        case(name, [item(OLD, before, guid="1")], [item(MOVED, after, guid="1")], verdict)
        for name, before, after, verdict in [
            ("nearly, in Japanese", "港の橋が修理を終えて再開", "港の橋が修理を終えて再開へ", KNOWN),
            ("another, in Japanese", "港の橋が修理を終えて再開", "看護師が夜勤の改善を要求", NEW),
            ("nearly, in Arabic", "إعادة فتح جسر الميناء بعد الإصلاح", "إعادة فتح جسر الميناء بعد الترميم", KNOWN),
            ("another, in Hindi", "दिल्ली में भारी बारिश से सड़कें डूबीं", "किसानों ने मंडी में धरना दिया", NEW),
        ]
    ),
    case("other vowels, in Hindi", [item(OLD, "बेटी ने जीता पदक")], [item(MOVED, "बेटे ने जीता पदक")], NEW),
    case("no headline at all", [item(OLD, None, guid="1")], [item("news/story-10002", None, guid="2")], NEW),
    case("there and back", [item()], [item(MOVED)], [item()], KNOWN),
    case("after a pass without it", [item()], others([1]), [item(MOVED)], KNOWN),
    case("after a new headline", [item()], [item(OLD, OTHER)], [item(MOVED, OTHER)], KNOWN),
    case("another story at the address that it left", [item()], [item(MOVED)], [item(OLD, OTHER, LATER)], NEW),
]
ROTATING_LINKS = [
    case("a token in the link", *([item(f"{OLD}?t={n}")] for n in range(4)), KNOWN),
    case("only a day, and a guid", *([item(f"{OLD}?t={n}", published=MIDNIGHT, guid="1")] for n in range(4)), KNOWN),
    case(
        "two notices that differ in their summaries",
        *([item(f"{OLD}?t={n}", summary="Bought 41."), item(f"{MOVED}?t={n}", summary="Bought 42.")] for n in range(3)),
        [KNOWN, KNOWN],
    ),
]
SIDE_BY_SIDE = [
    case("both new", [item(), item(MOVED)], [NEW, NEW]),
    case("one known", [item(guid="1")], [item(MOVED, guid="1"), item(guid="1")], [NEW, KNOWN]),
    case("two heirs", [item()], [item(MOVED), item(THIRD)], [NEW, NEW]),
    case("two forebears", [item(), item(MOVED)], [item(THIRD)], NEW),
    case("one item twice", [item(), item()], NEW),
    case("two headlines at one address", [item(), item(OLD, OTHER)], [NEW, NEW]),
    case("the same, turned round", [item(), item(OLD, OTHER)], [item(OLD, OTHER), item()], [KNOWN, KNOWN]),
    case("a second headline joins", [item()], [item(OLD, OTHER, LATER), item()], [NEW, KNOWN]),
    case(
        "two bulletins of one day under one headline",
        [item(f"live#{n}", "Police report", MIDNIGHT, summary=f"Case {n}.", guid=f"{n}") for n in (1, 2)],
        [NEW, NEW],
    ),
]
BRIEFINGS = [
    case("unchanged", [briefing("Rain.")], [briefing("Rain.")], KNOWN),
    case("a new date and summary", [briefing("Rain.")], [briefing("Sun.", LATER)], NEW),
    case("another day", [briefing("Rain.")], [briefing("Rain.", TOMORROW)], NEW),
    case("one guid for every edition", [briefing("Rain.", guid="1")], [briefing("Sun.", TOMORROW, guid="1")], NEW),
    case("a new summary alone", [briefing("Rain.")], [briefing("Sun.")], KNOWN),
    case("a new time alone", [briefing("Rain.")], [briefing("Rain.", LATER)], REDATED),
    case("a corrected headline", [briefing("Rain.")], [briefing("Rain.", title=OTHER)], KNOWN),
    case("the second edition again", [briefing("Rain.")], *[[briefing("Sun.", TOMORROW)]] * 2, KNOWN),
    case("a stale copy of the feed", [briefing("Rain.")], [briefing("Sun.", TOMORROW)], [briefing("Rain.")], KNOWN),
    case(
        "a corrected headline in the second edition, under one guid",
        [briefing("Rain.", guid="1")],
        [briefing("Sun.", TOMORROW, guid="1")],
        [briefing("Sun.", TOMORROW, OTHER, guid="1")],
        KNOWN,
    ),
]
NAMESAKE = "news/harbour-bridge-reopens-after-repairs"
UPDATES = [
    case("a new headline", [item()], [item(OLD, OTHER)], KNOWN),
    case("a new summary", [item(summary="Soon.")], [item(summary="Now.")], KNOWN),
    case("a new guid", [item(guid="1")], [item(guid="2")], KNOWN),
    case("a new date", [item()], [item(published=LATER)], REDATED),
    case("a new date and headline", [item(guid="1")], [item(OLD, OTHER, LATER, guid="1")], REDATED),
    case("a new date and headline, and no id", [item(NAMESAKE)], [item(NAMESAKE, OTHER, LATER)], NEW),
    case("the new date again", [item()], *[[item(published=LATER)]] * 2, KNOWN),
    case("a new date and guid", [item(guid="1")], [item(published=LATER, guid="2")], NEW),
    case("the same, where it is named", [item(NAMESAKE, guid="1")], [item(NAMESAKE, NEARLY, LATER, guid="2")], REDATED),
]
GUIDS = [
    case(
        "numbered by position",
        [item(guid="0")],
        [item(MOVED, OTHER, guid="0"), item(guid="1")],
        [NEW, KNOWN],
    ),
    case("one for all", [item(guid="x")], [item(MOVED, OTHER, guid="x"), item(guid="x")], [NEW, KNOWN]),
    case("one for all, at one address", [item(guid="x"), item(OLD, OTHER, LATER, guid="x")], [NEW, NEW]),
    case(
        "one for all, and two warnings of one minute",
        [item(OLD, "Flood warning for the Alder valley", guid="x"), item(THIRD, OTHER, LATER, guid="x")],
        [item(MOVED, "Flood warning for the Brine valley", guid="x"), item(THIRD, OTHER, LATER, guid="x")],
        [NEW, KNOWN],
    ),
    case(
        "numbered by position, and two notices of one day",
        [item(OLD, "Transaction in own shares", MIDNIGHT, summary="Alder plc bought 41.", guid="0")],
        [item(MOVED, "Transaction in own shares", MIDNIGHT, summary="Brine plc sold 7.", guid="0")],
        NEW,
    ),
]
FORECASTS = [
    [item(f"weather/coast-forecast-{n}", f"Coast {n}: {sky}", day, summary=f"Expect {sky}.") for n in range(10)]
    for sky, day in [("gales", NOW), ("sunshine", TOMORROW)]
]
DRIFTING_DATES = [
    case("every date is the time of asking", others(range(10)), others(range(10), LATER), [KNOWN] * 10),
    case("and a story is added", others(range(10)), others(range(11), LATER), [KNOWN] * 10 + [NEW]),
    case("nine updates are no drift", others(range(9)), others(range(9), LATER), [REDATED] * 9),
    case(
        "nor are ten among thirty",
        others(range(30)),
        others(range(10), LATER) + others(range(10, 30)),
        [REDATED] * 10 + [KNOWN] * 20,
    ),
    case("nor are ten forecasts with new words", *FORECASTS, [NEW] * 10),
    case("at short addresses", *(others(range(10), time, "report-{}") for time in (NOW, TOMORROW)), [KNOWN] * 10),
]
CROWD = others(range(MOST_UNLISTED + 1))
CROWDED_OUT = (CROWD, others([9999]))
FORGETTING = [
    case("a story that returns", [item()], *CROWDED_OUT, [item()], KNOWN),
    case("a moved story that returns", [item()], [item(MOVED)], *CROWDED_OUT, [item(MOVED)], KNOWN),
    case(
        "a later edition that returns",
        [briefing("Rain.")],
        [briefing("Sun.", LATER)],
        *CROWDED_OUT,
        [briefing("Sun.", LATER)],
        KNOWN,
    ),
    case("the next briefing", [briefing("Rain.")], *CROWDED_OUT, [briefing("Sun.", TOMORROW)], NEW),
]


def table(rows):
    """A row is any number of listings, and then the verdict, or a list of them."""
    shaped = [pytest.param(row.values[:-1], row.values[-1], id=row.id) for row in rows]
    return pytest.mark.parametrize(("listings", "verdicts"), shaped)


@table([*MOVES, *ROTATING_LINKS, *SIDE_BY_SIDE, *BRIEFINGS, *UPDATES, *GUIDS, *DRIFTING_DATES, *FORGETTING])
def test_which_stories_are_new(listings, verdicts):
    follower = Follower(*listings[:-1])
    assert follower.read(listings[-1]) == (verdicts if isinstance(verdicts, list) else [verdicts])
    state = follower.state
    assert set(follower.read(listings[-1])) == {KNOWN}
    assert follower.state == state


def test_a_moved_story_keeps_its_id_and_gets_its_new_address():
    (moved,) = Follower([item()], [item(MOVED)]).items
    assert (moved.entry.id, moved.entry.url) == (item().id, item(MOVED).url)


def test_runs_that_race_give_an_edition_one_id():
    first, second = (Follower([briefing(before)], [briefing("Sun.", TOMORROW)]) for before in ("Rain.", "Snow."))
    assert first.state.shown == second.state.shown


def test_the_page_at_a_used_address_is_the_latest_edition():
    state = Follower([briefing("Rain.")], [briefing("Sun.", TOMORROW)]).state
    assert holders(state.sightings) == {briefing("").id: state.shown[1]}


def test_a_shared_page_is_fetched_only_for_the_story_that_it_is_named_after():
    items = Follower([item(NAMESAKE, OTHER), item(NAMESAKE)]).items
    assert [one.entry.no_page for one in items] == [NoPage.SHARED, None]


def test_the_words_of_a_link_on_a_page_make_no_new_story():
    follower = Follower()
    verdicts = [follower.read([item("briefing", words, None)], ListingKind.PAGE) for words in (HEADLINE, "Read more")]
    assert (verdicts, follower.state.sightings) == ([[NEW], [KNOWN]], ())


def test_a_new_date_is_a_new_story_once_the_index_has_forgotten_the_old():
    follower = Follower([item(NAMESAKE)])
    follower.seen = index()
    assert [follower.read([item(NAMESAKE, published=date)]) for date in (NOW, NOW + timedelta(days=15))] == [
        [KNOWN],
        [NEW],
    ]


def test_the_sightings_that_were_listed_first_are_forgotten_first():
    kept = [one.id for one in Follower(CROWD, [item()]).state.sightings]
    assert kept == [entry.id for entry in (*CROWD[1:], item())]


@pytest.mark.parametrize(
    ("now_shown", "is_new"),
    [
        case("another text", page(OLD, prose(2)), True),
        case("a much shorter one", page(OLD, prose(2, 50)), True),
        case("with the same greeting and farewell", page(OLD, TEXT[:100] + prose(2) + TEXT[-100:]), True),
        case("a short edition with the same greeting", page(OLD, TEXT[:100] + prose(2, 250)), True),
        case("the same text", page(OLD, TEXT), False),
        case("a longer one", page(OLD, f"{prose(2, 2000)} {TEXT}"), False),
        case("a new opening", page(OLD, prose(2, 200) + TEXT[1400:]), False),
        case("a teaser", page(OLD, TEXT[:300]), False),
        case("a wall", page(OLD, prose(2, 30), paywalled=True), False),
        case("an unrelated page", page(OLD, prose(2), Evidence.NONE), False),
        case("no text", page(OLD, None), False),
    ],
)
def test_a_redated_story_has_a_successor_if_most_of_its_text_is_gone(now_shown, is_new):
    sightings = Follower([item()], [item(OLD, OTHER, TOMORROW)]).state.sightings
    story = stored(page(OLD, TEXT), is_redated=True)
    new = successor(story, now_shown, sightings)
    assert (new and (new.address, new.id == story.id)) == ((story.id, False) if is_new else None)
    assert successor(replace(story, is_redated=False), now_shown, sightings) is None
