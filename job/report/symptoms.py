"""What shows that a source is failing, or that one which counts as healthy is losing articles or soon will."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from job.outcomes import Outcome, Status
from job.report.hints import BACKING_OFF, CONCERN_HINTS, HINTS, figures_of
from job.state import LONGEST_WAIT, MOST_UNDATED_AT_FIRST, Sign
from job.text import count, when

Level = Literal["error", "warning", "notice"]
_WAIT = count(LONGEST_WAIT.days, "day")
_ALERTS_ONCE = "Only this run fails for it. `JOB_ALERT_AFTER_HOURS` sets the delay."


@dataclass(frozen=True)
class Symptom:
    title: str
    """Shared by all the sources that show it. `{sources}` and `{articles}` stand for their totals."""
    detail: str
    hint: str
    level: Level = "warning"
    articles: int = 0
    trouble: str = ""
    """What a later run knows it by, if not its title."""
    lasts: bool = True
    """Whether it is the same trouble when it shows again. If not, it is always told in full."""


def failure(outcome: Outcome) -> Symptom:
    """Of an unhealthy source. It is known by its cause, also while the source backs off."""
    health, streak, detail = outcome.health, outcome.health.streak, str(outcome.message)
    if streak and streak.passes > 1:
        detail += f", since {when(streak.since)}"
    if streak and health.backing_off:
        detail += f"; next try after {when(streak.retry_at)}"
    if health.alert:
        title, hint = "{sources} stayed unhealthy for too long", f"Fix or remove the source. {_ALERTS_ONCE}"
        return Symptom(title, detail, hint, "error", trouble=str(health.history.cause))
    what, hint = HINTS[outcome.any_error.cause] if outcome.any_error else BACKING_OFF
    return Symptom(f"{{sources}} {what}", detail, hint, trouble=str(health.history.cause))


def concerns(outcome: Outcome) -> Iterator[Symptom]:
    for concern in outcome.health.history.concerns:
        what, hint = CONCERN_HINTS[concern.sign]
        title, detail = f"{{sources}} {what}", figures_of(concern)
        if any(overdue.sign is concern.sign for overdue in outcome.health.overdue):
            yield Symptom(f"{title}, and for too long", detail, f"{hint} {_ALERTS_ONCE}", "error", trouble=title)
        else:
            yield Symptom(title, detail, hint)


def losses(outcome: Outcome) -> Iterator[Symptom]:
    source, listing, tally, error = outcome.source, outcome.listing, outcome.tally, outcome.partial_error
    if given_up := tally.given_up:
        hint = "What the listing said is stored, with a `note`. Raise `max_articles` if the source cannot keep up."
        yield Symptom("{articles} had to be given up", f"{given_up:,} given up", hint, articles=given_up, lasts=False)
    if outcome.own_parser_failed and outcome.status.healthy and outcome.waiting:
        hint = f"A story whose `article()` failed waits for up to {_WAIT}. "
        hint += "The pass after you correct the file stores it."
        yield Symptom("{sources} had an error in a parser file for some stories", str(error), hint)
    if _is_stuck(outcome):
        hint = f"They wait for up to {_WAIT}. `newspool check ID` tries one."
        yield Symptom("{sources} listed articles, but none could be fetched", _waiting(outcome), hint)
    if listing.rolled_over and listing.has_more_pages:
        detail = f"its pages end before what it listed last time (`pages` is {source.pages})"
        hint = "Raise its `pages`, to 5 or more, or run more often. A pass reads only as many as it needs."
        yield Symptom("{sources} with more pages rolled over, so stories were probably missed", detail, hint)
    elif listing.rolled_over:
        detail = "nothing that it listed last time is left"
        hint = "Run more often, or follow a longer listing, such as the site's news sitemap."
        yield Symptom("{sources} rolled over, so stories were probably missed", detail, hint)
    # With a `body` selector or a parser, a note also marks a page on which that found nothing.
    lacking = tally.with_note if source.body or source.parser else tally.without_text
    if tally.error_pages:
        detail = f"{tally.error_pages:,} gave it, and are stored as listed"
        hint = "That is usually an error page, a wall or a wrong `body` selector. "
        hint += "The next passes try those pages again."
        yield Symptom("{sources} gave the same text for several stories", detail, hint)
    elif source.full_text and lacking > tally.fetched / 2 and not _has_concern(outcome, Sign.NO_TEXT):
        detail = f"{lacking} of {tally.fetched} without text ({tally.last_note})"
        hint = "Refusals and error pages are tried again. If it lasts, set a `body` selector, or `full_text = false`."
        yield Symptom("{sources} gave articles mostly without text", detail, hint)
    # One page that stays missing, among others that work, is no cause for a warning.
    if tally.unmended and not (tally.fetched or tally.revised or tally.error_pages):
        detail = f"{tally.unmended:,} failed ({tally.last_note})"
        hint = "What was stored is kept. `newspool check ID` tries a page, and `newspool refetch` asks for them again."
        yield Symptom("{articles} could not be fetched again", detail, hint, articles=tally.unmended)
    if outcome.status is Status.PARTIAL and error and not outcome.waiting:
        hint = "The next pass tries again. If it lasts, follow one of the site's feeds or sitemaps directly."
        yield Symptom("{sources} could be read only in part", str(error), hint)


def notices(outcome: Outcome) -> Iterator[Symptom]:
    if moved_to := outcome.listing.moved_to:
        hint = "Change its `url` to save a request a pass. Keep its `id`."
        yield Symptom("{sources} moved for good", f"now at {moved_to}", hint, "notice")
    if outcome.waiting and not (_is_stuck(outcome) or _has_concern(outcome, Sign.BACKLOG)):
        hint = f"Nothing is lost: an article may wait for {_WAIT}."
        yield Symptom("{articles} left waiting for a later pass", _waiting(outcome), hint, "notice", outcome.waiting)
    if due := outcome.due_again:
        detail, hint = f"{due:,} to fetch again", "A page that then gives more is stored as a revision."
        yield Symptom("{articles} will be fetched again in a later pass", detail, hint, "notice", due)
    if old := outcome.listing.old:
        detail = f"{old:,} undated entries past the first {MOST_UNDATED_AT_FIRST} are not stored"
        hint = "That keeps a site's archive from passing for news. `JOB_MAX_AGE_DAYS=0` takes them all."
        yield Symptom("{articles} without a date were taken for old ones", detail, hint, "notice", old)


def _has_concern(outcome: Outcome, sign: Sign) -> bool:
    return any(concern.sign is sign for concern in outcome.health.history.concerns)


def _is_stuck(outcome: Outcome) -> bool:
    is_held_up = bool(outcome.partial_error and outcome.waiting)
    return outcome.status is Status.PARTIAL and is_held_up and not outcome.tally.fetched


def _waiting(outcome: Outcome) -> str:
    capped = outcome.tally.fetched >= outcome.source.max_articles
    why = outcome.partial_error or (capped and f"over its cap of {outcome.source.max_articles}")
    passes = count(math.ceil(outcome.waiting / outcome.source.max_articles), "pass", "passes")
    return f"{outcome.waiting:,} waiting" + (f" ({why})" if why else "") + f", which will take at least {passes}"
