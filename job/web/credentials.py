"""A source's headers and secrets. They join a request as it leaves, and the secrets are taken out of its reply.

So the rest of the program knows only placeholders: it cannot store a secret, and a new key changes no id.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import quote

from multidict import CIMultiDict

from job import urls
from job.config import secrets
from job.errors import Cause, SourceError
from job.models import Source
from job.web.response import Response


class Credentials:
    def __init__(self, source: Source) -> None:
        self._headers, self._problem = source.headers, secrets.problem(source)
        templates = [] if self._problem else secrets.templates(source)
        self._values = secrets.values(templates)
        self._echoes = Echoes(self._values, templates)
        origin = urls.origin(source.url)
        # An upgrade to https on the usual ports reaches the same server, and more safely.
        self._origins = {origin, origin if origin.rpartition(":")[2].isdigit() else origin.replace("http:", "https:")}

    def require(self) -> None:
        if self._problem:
            raise SourceError(Cause.MISCONFIGURED, self._problem)

    def address(self, url: str) -> str:
        """The address as it is sent."""
        quoted = {name: quote(value, safe="") for name, value in self._values.items()}
        return url if self._are_withheld_from(url) else _fill(url, quoted)

    def add_to(self, url: str, ours: dict[str, str]) -> tuple[str, Mapping[str, str]]:
        """The address and headers as they are sent. A cookie that the site has just set beats the source's."""
        if self._are_withheld_from(url):
            return url, ours
        headers = CIMultiDict((name, _fill(text, self._values)) for name, text in self._headers)
        for name, text in ours.items():
            headers[name] = _cookies(headers.get(name, ""), text) if name == "Cookie" else _fill(text, self._values)
        return self.address(url), headers

    def hide(self, response: Response) -> Response:
        if not self._values:
            return response
        headers = CIMultiDict((name, self._echoes.hide(text)) for name, text in response.headers.items())
        return replace(response, headers=headers, body=self._echoes.hide_bytes(response.body))

    def explain(self, error: SourceError, url: str) -> SourceError:
        """The error without secrets. A refusal says if they were withheld, or a good key would get the blame."""
        message = self._echoes.hide(error.message)
        if error.cause is Cause.REFUSED and self._are_withheld_from(url):
            message += f" from {urls.origin(url)}, which gets no secret or header since it is not the source's `url`"
        return SourceError(error.cause, message)

    def _are_withheld_from(self, url: str) -> bool:
        return bool(self._headers or self._values) and urls.origin(url) not in self._origins


class Echoes:
    """Finds a secret that a server sends back, however it is escaped, and puts its placeholder there."""

    def __init__(self, values: Mapping[str, str], templates: Sequence[str]) -> None:
        """`values` are by name, and `templates` are the texts in which their placeholders stand."""
        swaps: dict[str, str] = {}
        for template in templates:
            for found in secrets.PLACEHOLDER.finditer(template):
                value, placeholder = values[found[1]], f"${{{found[1]}}}"
                if len(value) >= secrets.SHORTEST_UNIQUE and not any(value in text for text in templates):
                    swaps[secrets.spellings(value)] = placeholder
                # It may be an ordinary word too, so it counts only after what it was sent after, such as `key=`.
                elif lead := re.search(r"[\w-]+[=/: ]$", template[: found.start()], re.ASCII):
                    swaps[rf"\b{re.escape(lead[0] + value)}(?![\w%-])"] = lead[0] + placeholder
        patterns = sorted(swaps, key=len, reverse=True)  # One value may begin with another.
        self._placeholders = [swaps[pattern].encode() for pattern in patterns]
        # An empty group at the end says which one matched, and leaves the search for a literal start fast.
        self._pattern = re.compile("|".join(f"{pattern}()" for pattern in patterns).encode())

    def hide_bytes(self, data: bytes) -> bytes:
        if not self._placeholders:
            return data
        return self._pattern.sub(lambda found: self._placeholders[(found.lastindex or 0) - 1], data)

    def hide(self, text: str) -> str:
        return self.hide_bytes(text.encode(errors="surrogateescape")).decode(errors="surrogateescape")


def _cookies(*headers: str) -> str:
    """Of two cookies with one name, the later is kept."""
    pairs = (pair.strip() for header in headers for pair in header.split(";"))
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())


def _fill(text: str, values: dict[str, str]) -> str:
    """Another source's placeholder stays as it is, so that a site cannot ask for a secret by linking to its name."""
    return secrets.PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
