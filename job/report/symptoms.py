"""What shows that a source is failing, or that one which counts as healthy is losing articles or soon will."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from job.outcomes import Outcome, Status
from job.report.hints import BACKING_OFF, CONCERN_HINTS, HINTS, Hint, figures_of
from job.state import LONGEST_WAIT, MOST_UNDATED_AT_FIRST, Concern, Sign
from job.text import count, when

_WAIT = count(LONGEST_WAIT.days, "day")


@dataclass(frozen=True, kw_only=True)
class Symptom:
    shown_by: Callable[[Outcome], object]
    title: str
    describe: Callable[[Outcome], str]
    hint: str
    level: Literal["warning", "notice"] = "warning"
    articles: Callable[[Outcome], int] = lambda _: 0
    """How many articles it affects, for the title."""
    lasts: bool = True
    """Whether it is the same trouble when it shows again. If not, it is always told in full."""


def failure_of(outcome: Outcome) -> str:
    streak, said = outcome.health.streak, str(outcome.message)
    if streak and streak.passes > 1:
        said += f", since {when(streak.since)}"
    return f"{said}; next try after {when(streak.retry_at)}" if streak and outcome.health.backing_off else said


def _failure(hint: Hint) -> Symptom:
    return Symptom(
        shown_by=lambda o: o.unhealthy and hint == (HINTS[o.any_error.cause] if o.any_error else BACKING_OFF),
        title=f"{{sources}} {hint.what}",
        describe=failure_of,
        hint=hint.hint,
    )


def _concern(outcome: Outcome, sign: Sign) -> Concern | None:
    return next((concern for concern in outcome.health.history.concerns if concern.sign is sign), None)


def _going_bad(sign: Sign) -> Symptom:
    return Symptom(
        shown_by=lambda o: _concern(o, sign),
        title=f"{{sources}} {CONCERN_HINTS[sign].what}",
        describe=lambda o: figures_of(concern) if (concern := _concern(o, sign)) else "",
        hint=CONCERN_HINTS[sign].hint,
    )


def _lacking_text(outcome: Outcome) -> int:
    """With a `body` selector or a parser, a note also marks a page on which that found nothing."""
    return outcome.tally.with_note if outcome.source.body or outcome.source.parser else outcome.tally.without_text


def _mostly_lacks_text(outcome: Outcome) -> bool:
    is_explained = outcome.tally.error_pages or _concern(outcome, Sign.NO_TEXT)
    return outcome.source.full_text and _lacking_text(outcome) > outcome.tally.fetched / 2 and not is_explained


def _mends_nothing(outcome: Outcome) -> bool:
    """One page that stays missing, among others that work, is no cause for a warning."""
    tally = outcome.tally
    return bool(tally.unmended) and not (tally.fetched or tally.revised or tally.error_pages)


def _is_stuck(outcome: Outcome) -> bool:
    return outcome.status is Status.PARTIAL and bool(
        outcome.partial_error and outcome.waiting and not outcome.tally.fetched
    )


def _waiting(outcome: Outcome) -> str:
    capped = outcome.tally.fetched >= outcome.source.max_articles
    why = outcome.partial_error or (capped and f"over its cap of {outcome.source.max_articles}")
    passes = count(math.ceil(outcome.waiting / outcome.source.max_articles), "pass", "passes")
    return f"{outcome.waiting:,} waiting" + (f" ({why})" if why else "") + f", which will take at least {passes}"


FAILURES = tuple(map(_failure, dict.fromkeys((*HINTS.values(), BACKING_OFF))))
CONCERNS = {sign: _going_bad(sign) for sign in Sign}
SYMPTOMS = (
    *CONCERNS.values(),
    Symptom(
        shown_by=lambda o: o.tally.given_up,
        title="{articles} had to be given up",
        lasts=False,
        articles=lambda o: o.tally.given_up,
        describe=lambda o: f"{o.tally.given_up:,} given up",
        hint="What the listing said is stored, with a `note`. Raise `max_articles` if the source cannot keep up.",
    ),
    Symptom(
        shown_by=lambda o: o.own_parser_failed and o.status.healthy and o.waiting,
        title="{sources} had an error in a parser file for some stories",
        describe=lambda o: str(o.partial_error),
        hint=f"A story whose `article()` failed waits for up to {_WAIT}. "
        "The pass after you correct the file stores it.",
    ),
    Symptom(
        shown_by=_is_stuck,
        title="{sources} listed articles, but none could be fetched",
        describe=_waiting,
        hint=f"They wait for up to {_WAIT}. `newspool check ID` tries one.",
    ),
    Symptom(
        shown_by=lambda o: o.listing.rolled_over and o.listing.has_more_pages,
        title="{sources} with more pages rolled over, so stories were probably missed",
        describe=lambda o: f"its pages end before what it listed last time (`pages` is {o.source.pages})",
        hint="Raise its `pages`, to 5 or more, or run more often. A pass reads only as many as it needs.",
    ),
    Symptom(
        shown_by=lambda o: o.listing.rolled_over and not o.listing.has_more_pages,
        title="{sources} rolled over, so stories were probably missed",
        describe=lambda _: "nothing that it listed last time is left",
        hint="Run more often, or follow a longer listing, such as the site's news sitemap.",
    ),
    Symptom(
        shown_by=lambda o: o.tally.error_pages,
        title="{sources} gave the same text for several stories",
        describe=lambda o: f"{o.tally.error_pages:,} gave it, and are stored as listed",
        hint="That is usually an error page, a wall or a wrong `body` selector. The next passes try those pages again.",
    ),
    Symptom(
        shown_by=_mostly_lacks_text,
        title="{sources} gave articles mostly without text",
        describe=lambda o: f"{_lacking_text(o)} of {o.tally.fetched} without text ({o.tally.last_note})",
        hint="Refusals and error pages are tried again. If it lasts, set a `body` selector, or `full_text = false`.",
    ),
    Symptom(
        shown_by=_mends_nothing,
        title="{articles} could not be fetched again",
        articles=lambda o: o.tally.unmended,
        describe=lambda o: f"{o.tally.unmended:,} failed ({o.tally.last_note})",
        hint="What was stored is kept. `newspool check ID` tries a page, and `newspool refetch` asks for them again.",
    ),
    Symptom(
        shown_by=lambda o: o.status is Status.PARTIAL and o.partial_error and not o.waiting,
        title="{sources} could be read only in part",
        describe=lambda o: str(o.partial_error),
        hint="The next pass tries again. If it lasts, follow one of the site's feeds or sitemaps directly.",
    ),
    Symptom(
        shown_by=lambda o: o.listing.moved_to,
        level="notice",
        title="{sources} moved for good",
        describe=lambda o: f"now at {o.listing.moved_to}",
        hint="Change its `url` to save a request a pass. Keep its `id`.",
    ),
    Symptom(
        shown_by=lambda o: o.waiting and not (_is_stuck(o) or _concern(o, Sign.BACKLOG)),
        level="notice",
        title="{articles} left waiting for a later pass",
        articles=lambda o: o.waiting,
        describe=_waiting,
        hint=f"Nothing is lost: an article may wait for {_WAIT}.",
    ),
    Symptom(
        shown_by=lambda o: o.due_again,
        level="notice",
        title="{articles} will be fetched again in a later pass",
        articles=lambda o: o.due_again,
        describe=lambda o: f"{o.due_again:,} to fetch again",
        hint="A page that then gives more is stored as a revision.",
    ),
    Symptom(
        shown_by=lambda o: o.listing.old,
        level="notice",
        title="{articles} without a date were taken for old ones",
        articles=lambda o: o.listing.old,
        describe=lambda o: f"{o.listing.old:,} undated entries past the first {MOST_UNDATED_AT_FIRST} are not stored",
        hint="That keeps a site's archive from passing for news. `JOB_MAX_AGE_DAYS=0` takes them all.",
    ),
)
