"""What a robots.txt allows (RFC 9309)."""

import re
from datetime import timedelta

from protego import Protego

from job import urls
from job.web.transport import ROBOTS

KEEP_FOR = timedelta(hours=24)
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*:[ \t]*(\*(?!\w)|[\w-]*).*", re.IGNORECASE | re.MULTILINE)


def robots_text(body: bytes) -> str:
    if len(body) > ROBOTS.max_bytes:
        body = b"\n".join(body[: ROBOTS.max_bytes + 1].splitlines()[:-1])  # Drop the line that the limit cut short.
    return body.decode("utf-8-sig", errors="replace")


class Rules:
    def __init__(self, text: str, user_agent: str) -> None:
        self._token = re.split(r"[^\w-]", user_agent)[0].lower()

        def exact(line: re.Match[str]) -> str:
            # Protego would apply a group for "news" to "newspool".
            return f"User-agent: {line[1] if line[1].lower() in (self._token, '*') else '-'}"

        self._parsed = Protego.parse(_AGENT_LINE.sub(exact, "\n".join(text.splitlines())))
        self.delay_s = self._parsed.crawl_delay(self._token) or 0

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, self._token)

    def sitemaps(self, base: str) -> list[str]:
        return list(filter(None, (urls.absolute(href, base) for href in self._parsed.sitemaps)))
