"""A mail, chat or push service, reached through Apprise."""

import logging
import re
from collections.abc import Iterable
from logging.handlers import BufferingHandler
from urllib.parse import unquote

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, OverflowMode

from job.errors import ConfigError, DeliveryError
from job.report.digest import Form
from job.text import one_line

MOST_MESSAGES = 10
MOST_MAIL_CHARS = 90_000  # Gmail clips a mail near 102 kB.
# Without these, Slack cuts a long text short, and Discord shows a preview of every link.
_OPTIONS = {"Slack": "blocks=yes", "Discord": "format=markdown"}
# At its own time limit, Apprise would report a failure and go on sending.
_UNHURRIED = AppriseAsset(async_mode=False, service_timeout=0)
_CAUSE = re.compile(r"\w+ Exception:")  # Only this debug message tells a wrong password from a server that is down.

_log = logging.getLogger("apprise")
_log.setLevel(logging.DEBUG)
_log.propagate = False  # Its messages may quote an address.


class Service:
    def __init__(self, url: str, number: int) -> None:
        self._url, self._service = url, _instantiate(url, number)
        if option := _OPTIONS.get(str(self._service.service_name)):
            start, _, own_options = url.partition("?")
            self._service = _instantiate(f"{start}?{option}&{own_options}", number)
        self.name = f"{self._service.service_name} (address {number})"
        self.form = _form_for(self._service)
        self.most_chars = MOST_MAIL_CHARS if self.form == "html" else MOST_MESSAGES * self._service.body_maxlen
        if self.form != "html" and self._service.overflow_mode is OverflowMode.UPSTREAM:
            self._service.overflow_mode = OverflowMode.SPLIT

    def deliver(self, title: str, body: str) -> None:
        given_as = NotifyFormat.TEXT if self.form == "text" else NotifyFormat.HTML
        with Apprise(self._service).notify(body, title, body_format=given_as, log_level=logging.DEBUG) as result:
            # Not the result's own verdict, which counts the failure of an `optional` service as a success.
            if not any(attempt for service in result for attempt in service):
                logs = result.logs()
                causes = (one.message for one in logs if one.level in ("WARNING", "ERROR") or _CAUSE.match(one.message))
                raise DeliveryError(_without_secrets(causes, self._url) or "Apprise gave no reason.")


def _instantiate(url: str, number: int) -> NotifyBase:
    """Apprise only warns of a recipient or an option that it cannot read, and goes on without it."""
    heard = BufferingHandler(capacity=1_000)
    _log.addHandler(heard)
    try:
        service = Apprise.instantiate(url, _UNHURRIED, suppress_exceptions=False)
        said = [record.getMessage() for record in heard.buffer if record.levelno == logging.WARNING]
    except Exception as error:  # Each service raises its own.
        service, said = None, [str(error)]
    finally:
        _log.removeHandler(heard)
    if service is not None and not said:
        return service
    unknown = "Apprise knows no service by that name, cannot read the rest, or lacks a library for it."
    cause = f"Apprise said: {_without_secrets(said, url)}" if said else unknown
    hint = "Check its spelling, and percent-encode any punctuation in a password. Nothing was sent."
    raise ConfigError(f"Address {number} of JOB_DIGEST_TO is not valid", cause, hint=hint)


def _form_for(service: NotifyBase) -> Form:
    """Apprise turns simple HTML into any chat's own markup, but would drop the links on the way to plain text."""
    usual = service.resolve_format(None)
    if usual is NotifyFormat.TEXT:
        return "text"
    has_room_for_a_page = service.body_maxlen >= NotifyBase.body_maxlen
    return "html" if usual is NotifyFormat.HTML and has_room_for_a_page else "chat"


def _without_secrets(messages: Iterable[str], url: str) -> str:
    """Any part of an address after its scheme may be a password or a key."""
    parts = re.split(r"[/:@?&#,]", url.partition("://")[2])
    values = (part.partition("=")[2] for part in parts)
    secrets = {spelling for part in (*parts, *values) if part for spelling in (part, unquote(part))}
    pattern = "|".join(rf"(?<!\w){re.escape(secret)}(?!\w)" for secret in sorted(secrets, key=len, reverse=True))
    said = one_line(" ".join(dict.fromkeys(messages)))
    return re.sub(pattern, "***", said, flags=re.IGNORECASE) if pattern else said
