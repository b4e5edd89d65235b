"""For each cause of an error, and each concern: what the source did, and what its user can do about it."""

from typing import NamedTuple

from job.errors import Cause
from job.state import LONGEST_WAIT, Concern, Sign


class Hint(NamedTuple):
    what: str
    hint: str


BACKING_OFF = Hint("kept failing and will be tried later", "To try it now, edit it or name it in `JOB_ONLY`.")
_WAIT = "This is often temporary. If it lasts, open the address in a browser."
_TURNED_AWAY = Hint(
    "turned the job away",
    "Try the publisher's feed instead. If it blocks hosted runners, set `JOB_PROXY`. "
    "If it needs a key, check its `headers` and secret.",
)
_NOT_FOUND = Hint("could not be found", "Try the site's home page as its `url`: the feed is discovered from there.")
HINTS: dict[str, Hint] = {
    Cause.UNREACHABLE: Hint("could not be reached", _WAIT),
    Cause.CERTIFICATE: Hint("had a TLS fault", "Check the host name. `SSL_CERT_FILE` can supply a missing issuer."),
    Cause.SLOW: Hint("timed out", "Raise `JOB_REQUEST_TIMEOUT_S`, or set `enabled = false` on it."),
    Cause.OUT_OF_TIME: Hint("ran out of time", "Raise its `timeout_s`, or set `enabled = false` on it."),
    Cause.BROKEN: Hint("had a server fault", _WAIT),
    Cause.RATE_LIMITED: Hint("asked for fewer requests", "If it recurs, give the source a longer `delay_s`."),
    Cause.REFUSED: _TURNED_AWAY,
    Cause.WALL: _TURNED_AWAY,
    Cause.ROBOTS: Hint(
        "cannot be read under robots.txt",
        "If it is a feed or an API that the site's terms let you follow, make it the `url`, and set "
        "`skip_robots_for_listing = true`. Otherwise, find a feed that the site allows.",
    ),
    Cause.PRIVATE: Hint("led to a private address", "If the address is yours, set `JOB_ALLOW_PRIVATE_HOSTS=true`."),
    Cause.GONE: _NOT_FOUND,
    Cause.WITHDRAWN: _NOT_FOUND,
    Cause.PAYWALL: _TURNED_AWAY,
    Cause.TOO_LARGE: Hint("passed a size limit", "Use a smaller listing, such as the site's feed or news sitemap."),
    Cause.UNREADABLE: Hint("could not be read", "Check that the `url` is a feed, a sitemap or a web page."),
    Cause.EMPTY: Hint(
        "listed no article",
        "Check its `url`, `links` and filters. A page that needs JavaScript needs its feed as `url`.",
    ),
    Cause.MISCONFIGURED: Hint("cannot be read as configured", "Correct that, and try it with `newspool check ID`."),
    Cause.PARSER: Hint(
        "had an error in a parser file",
        "Correct the file, and try it with `newspool check ID`. "
        f"Stories that were listed wait for up to {LONGEST_WAIT.days} days.",
    ),
    Cause.BUG: Hint("met a fault in newspool", "It is tried again in the next pass. If it recurs, please report it."),
}
CONCERN_HINTS = {
    Sign.NO_TEXT: Hint(
        "gave too many stories without text",
        "`newspool check ID` shows why. For a redesign, set a `body` selector. For a block or a paywall, set "
        "`JOB_PROXY` or `headers`, or else `full_text = false`. After a fix, `newspool refetch` mends the records.",
    ),
    Sign.SHORT_TEXT: Hint(
        "gave far shorter texts than usual",
        "Compare `newspool check ID` with the page. Correct its `body` selector, or give it `headers` for a paywall. "
        "After a fix, `newspool refetch` mends the records.",
    ),
    Sign.MISDATED: Hint(
        "listed new stories with old dates, so they were skipped",
        "Set `max_age_days = 0` on it, which stores those that are still listed, or follow another of its listings.",
    ),
    Sign.STALE: Hint(
        "listed nothing recent",
        "The feed may be abandoned, or a filter out of date. Try the site's home page with `newspool check URL`.",
    ),
    Sign.BACKLOG: Hint(
        "fell further behind each day",
        f"Stories are given up after {LONGEST_WAIT.days} days. Raise its `max_articles` or `timeout_s`, or "
        "`JOB_TIME_BUDGET_S`. If its pages fail, `newspool check ID` shows why.",
    ),
    Sign.FEWER: Hint(
        "gave far fewer stories than usual",
        "If the site has more, its feed has moved or a filter is out of date. Try its home page with "
        "`newspool check URL`.",
    ),
}


def figures_of(concern: Concern) -> str:
    value, usual = concern.value, concern.usual
    return {
        Sign.NO_TEXT: f"{1 - value:.0%} of its stories lack a text or are paywalled" + _usually(1 - usual),
        Sign.SHORT_TEXT: f"texts of {_about(value)} characters, usually {_about(usual)}",
        Sign.MISDATED: f"{1 - value:.0%} of its new stories are dated too long ago" + _usually(1 - usual),
        Sign.STALE: f"its newest story is {value:,.0f} days old",
        Sign.BACKLOG: f"{value:,.0f} waiting, up from {usual:,.0f}",
        Sign.FEWER: f"{_about(value)} {'story' if _about(value) == '1' else 'stories'} a day, usually {_about(usual)}",
    }[concern.sign]


def _usually(share: float) -> str:
    return f", usually {share:.0%}" if share else ""


def _about(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.10g}"
