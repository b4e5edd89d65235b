"""For each cause of an error: what the source did, and what its user can do about it."""

from typing import NamedTuple

from job.errors import Cause
from job.state import LONGEST_WAIT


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
HINTS = {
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
