"""Compares what was exported with what the sites listed and served. It shares no rule or constant with the job."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

EARLY_TRIES = 3
LAST_TRY_FROM_H, LAST_TRY_TO_H = 60, 72
MOST_FAILED_PAGES = 5


def judge_stories(outlets, desks, versions, stored):
    """For each promise, the cases that break it. `versions` is the export of every version, oldest first."""
    names = {desk.name for desk in desks}
    broken = defaultdict(list, _judge_outlets(outlets, [one for one in versions if one["source"] not in names]))
    for desk in desks:
        for promise, cases in desk.room.judge([one for one in versions if one["source"] == desk.name]).items():
            broken[promise] += [f"{desk.name}: {case}" for case in cases]
    broken["repeated"] += _stored_again(stored)
    return broken


def _judge_outlets(outlets, versions):
    histories = defaultdict(list)
    for record in versions:
        histories[record["id"]].append(record)
    exported = [history[-1] for history in histories.values()]
    records, copies = {record["url"]: record for record in exported}, Counter(record["url"] for record in exported)
    lost, worsened, wrong, textless, published = [], [], [], [], set()
    for outlet in outlets:
        owed = outlet.owed()
        for story in outlet.paper.stories:
            published.add(url := outlet.site.url(story.path))
            if url not in records:
                lost += [_trail(outlet, story.path)] * (story.path in owed)
                continue
            wholes = [_is_whole(story, record["text"]) for record in histories[records[url]["id"]]]
            if (True, False) in pairwise(wholes):
                worsened.append(_trail(outlet, story.path))
            if text := records[url]["text"]:
                if not _is_whole(story, text):
                    wrong.append(f"{_trail(outlet, story.path)}; it has {text[:60]!r}")
            elif chance := _missed_chance(outlet.visits, story.path):
                textless.append(f"{_trail(outlet, story.path)}; it was back at {chance.hours:.0f} h")
    return {
        "lost": lost,
        "repeated": sorted(url for url, n in copies.items() if n > 1),
        "worsened": worsened,
        "with wrong text": wrong + [f"{url} is no story" for url in records.keys() - published],
        "left without text whose page came back in time": textless,
        "outages met with too many requests": [case for outlet in outlets for case in _too_many_requests(outlet)],
    }


def judge_growth(passes, ids):
    """What still grows at the end of a month. Each size is a median over three days."""
    sizes = {
        "state files": lambda p: p.state_files,
        "state bytes": lambda p: p.state_bytes.total() - p.state_bytes["history.json"],
    }
    grown = [
        name for name, of in sizes.items() if median(map(of, passes[-21:])) > 1.1 * median(map(of, passes[-70:-49]))
    ]
    # It keeps five weeks of runs, and of readings for each id that a source has had.
    if passes[-1].state_bytes["history.json"] > 250 * len(passes) + 2500 * ids:
        grown.append("history")
    early_s, late_s = calm_cpu_s(passes)
    return grown + ["processor time"] * (late_s > 1.25 * early_s)


def calm_cpu_s(passes):
    """The medians of seven calm passes from the tenth, and of the last seven."""
    calm = [p.cpu_s for p in passes[9:] if p.event == "calm"]
    return median(calm[:7]), median(calm[-7:])


def _is_whole(story, text):
    return (text or "").split() == " ".join(story.paragraphs).split()


def _stored_again(stored):
    """Only the two runs of one race may each store a story."""
    fetched = defaultdict(list)
    for article in stored:
        fetched[article["id"], article["url"]].append(datetime.fromisoformat(article["fetched_at"]))
    return [url for (_, url), times in fetched.items() if max(times) - min(times) > timedelta(hours=1)]


def _missed_chance(visits, path):
    """The first visit that was given the true page, or should have asked for it and would have been."""
    tries, known = [], False
    for visit in visits:
        known |= visit.pushed and path in visit.listed
        if visit.faults.spoil(path):
            tries += [visit.hours] * visit.asked.count(path)
        elif visit.pushed and (path in visit.asked or (known and _was_open(visit) and _is_due(tries, visit.hours))):
            return visit
    return None


def _is_due(tries, hours):
    waited = hours - tries[0] if tries else 0
    early = len(tries) < EARLY_TRIES
    return waited < LAST_TRY_TO_H and (early or (len(tries) == EARLY_TRIES and waited > LAST_TRY_FROM_H))


def _was_open(visit):
    """Whether the crawler came, and met nothing that tells it to stop."""
    return visit.listed and not visit.turned_away and sum(map(visit.faults.spoil, visit.asked)) < MOST_FAILED_PAGES


def _too_many_requests(outlet):
    for visit in outlet.visits:
        if visit.faults.outage and len(visit.asked) > MOST_FAILED_PAGES * (1 + visit.raced):
            yield f"{outlet.listing} at {visit.hours:.0f} h: {len(visit.asked)} pages during {visit.faults.outage!r}"


def _trail(outlet, path):
    """Every request for a page, and what it got."""
    requests = (
        f"{visit.hours:.0f} h {visit.faults.outage or ('fault' if visit.faults.spoil(path) else 'page')}"
        + " (raced)" * visit.raced
        + " (cut short)" * (not visit.pushed)
        for visit in outlet.visits
        if path in visit.asked
    )
    return f"{path} of {outlet.listing}: {', '.join(requests) or 'never requested'}"
