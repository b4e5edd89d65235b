"""A source's headers and secrets. They join a request as it leaves, and the secrets are taken out of its reply.

So the rest of the program knows only placeholders: it cannot store a secret, and a new key changes no id.
"""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from multidict import CIMultiDict

from job import urls
from job.config import secrets
from job.errors import Cause, SourceError
from job.models import Source
from job.web import cookies
from job.web.echoes import Echoes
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
            headers[name] = cookies.join(headers.get(name, ""), text) if name == "Cookie" else _fill(text, self._values)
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


def _fill(text: str, values: dict[str, str]) -> str:
    """Another source's placeholder stays as it is, so that a site cannot ask for a secret by linking to its name."""
    return secrets.PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
