"""The `JOB_` settings. Each description says what is allowed, and is quoted when a value is not."""

import difflib
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from datetime import time
from pathlib import Path
from time import strptime
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from job import __version__, urls
from job.errors import ConfigError, Notice
from job.models import ReleasesApi, Remote, Source

HOSTS_PER_SLOT, FEWEST_SLOTS, MOST_SLOTS = 4, 8, 64
_SECRET = ("git_token", "proxy", "results_remote", "releases_api", "digest_to")
_ON_GITHUB = re.compile(
    r"(?i)(?:[\w+]+://)?(?:[^/@]*@)?(?:www\.|ssh\.)?github\.com(?::\d+/|[:/]/?)([^/]+/[^/]+?)(?:\.git)?/?"
)
_NO_OPTION_OR_LOGIN = re.compile(r"(?i)^(?!-|https?://[^/]*@|\w+://[^/@]*:[^/@]*@)")
_BRANCH_NAME = re.compile(r"^(?!.*([./]{2}|\.lock\b))\w+([-./]+\w+)*$")


def _split(value: object) -> object:
    return tuple(filter(None, map(str.strip, re.split(r"[,\n]", value)))) if isinstance(value, str) else value


def _time_of_day(value: object) -> object:
    """Pydantic would take a bare 6 for seconds, and accept a zone that only TZ may give."""
    return time(*strptime(value, "%H:%M")[3:5]) if isinstance(value, str) else value


Words = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
Count = Annotated[int, Field(ge=1, le=10_000, description="a whole number from 1 to 10000")]
Seconds = Annotated[float, Field(gt=0, description="a number of seconds above 0")]
Amount = Annotated[float, Field(ge=0, le=100_000, description="a number from 0 to 100000, such as 3 or 0.5")]
Switch = Annotated[bool, Field(description="true or false")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="JOB_", frozen=True, allow_inf_nan=False)

    sources: Path = Path("config/sources.toml")
    topics: Path = Path("config/topics.toml")
    data_dir: Path = Path("data")
    only: Words = ()
    workers: Count = 128
    max_in_flight: Count = FEWEST_SLOTS
    host_delay_s: Amount = 1
    request_timeout_s: Seconds = 40
    source_timeout_s: Seconds = 180
    time_budget_s: Seconds = 510
    retries: int = Field(2, ge=0, le=10, description="a whole number from 0 to 10")
    max_articles: Count = 50
    max_age_days: Amount = 7
    full_text: Switch = True
    track_edits: Switch = False
    max_failed_share: float = Field(0.5, ge=0, le=1, description="a share from 0 to 1, such as 0.5")
    alert_after_hours: Amount = 72
    watch: Words = ()
    user_agent: str = Field(f"newspool/{__version__}", pattern=r"^[ -~]+$", description="one line of ASCII text")
    allow_private_hosts: Switch = False
    proxy: SecretStr | None = Field(None, description="http://host:port or http://user:password@host:port")
    dry_run: Switch = False
    results_remote: str | None = Field(
        None, pattern=_NO_OPTION_OR_LOGIN, description="a git URL without credentials, which go in JOB_GIT_TOKEN"
    )
    results_branch: str = Field(
        "results", pattern=_BRANCH_NAME, description="a branch name, such as results or data/news"
    )
    git_token: SecretStr | None = None
    archive: Annotated[Literal["branch", "releases"], BeforeValidator(str.lower)] = Field(
        "branch", description="branch or releases"
    )
    releases_api: str | None = Field(
        None,
        pattern=r"^https?://[^@?#\s]+/repos/[^/@?#\s]+/[^/@?#\s]+/?$",
        description="an address such as https://api.github.com/repos/OWNER/REPO, without credentials",
    )
    digest_to: SecretStr | None = None
    digest_at: Annotated[time | None, BeforeValidator(_time_of_day)] = Field(
        None, description="a time of day on the 24-hour clock, such as 06:00"
    )
    checkpoint_s: Seconds = 120
    shard: str = Field("1/1", description="i/n with i from 1 to n, such as 2/4")
    started_at: float | None = Field(None, ge=1e9, lt=1e10, description="a Unix time in seconds, as from date +%s")
    usd_per_minute: Amount = 0.006
    runs_per_day: Amount = 7
    included_usd: Amount = 12
    monthly_usd: float | None = Field(None, gt=0, le=100_000, description="a number of dollars above 0, such as 2.5")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = Field(
        "info", description="debug, info, warning or error"
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, given: dict[str, Any]) -> dict[str, Any]:
        trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in trimmed.items() if value != ""}

    @field_validator("proxy")
    @classmethod
    def _http_proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        # An unescaped / ? or # in the password would make part of it the host.
        if proxy and not (urls.absolute(url := proxy.get_secret_value()) and re.fullmatch(r"\w+://[^/?#]+/?", url)):
            raise ValueError
        return proxy

    @field_validator("shard")
    @classmethod
    def _one_of_n(cls, shard: str) -> str:
        index, total = map(int, shard.split("/"))
        if not 1 <= index <= total:
            raise ValueError
        return f"{index}/{total}"

    @property
    def shard_index(self) -> int:
        return int(self.shard.partition("/")[0])

    @property
    def shard_total(self) -> int:
        return int(self.shard.partition("/")[2])

    @property
    def remote(self) -> Remote | None:
        if not self.results_remote:
            return None
        return Remote(self.results_remote, self.results_branch, self._token, self.releases, self.archive == "releases")

    @property
    def releases(self) -> ReleasesApi | None:
        repository = github_repository(self.results_remote or "")
        url = self.releases_api or (repository and f"https://api.github.com/repos/{repository}")
        return ReleasesApi(url.rstrip("/"), self._token) if url else None

    @property
    def digest_addresses(self) -> list[str]:
        """Apprise's own lists may have a comma between two, so one is allowed."""
        typed = self.digest_to.get_secret_value() if self.digest_to else ""
        return [address for address in re.split(r"[\s,]*\s[\s,]*|,(?=[\w-]+://|issue\b)", typed.strip(",")) if address]

    @property
    def _token(self) -> str | None:
        return self.git_token.get_secret_value() if self.git_token else None

    def for_sources(self, sources: Iterable[Source]) -> Self:
        """Unless it was set, the limit in flight follows the number of hosts."""
        if "max_in_flight" in self.model_fields_set:
            return self
        slots = len({urls.host(source.url) for source in sources}) // HOSTS_PER_SLOT
        return self.model_copy(update={"max_in_flight": min(max(slots, FEWEST_SLOTS), MOST_SLOTS)})

    def secrets(self) -> list[str]:
        """Each secret, in every spelling in which it travels."""
        logins = [("x-access-token", self._token)] if self._token else []
        if self.proxy and (proxy := urlsplit(self.proxy.get_secret_value())).password:
            logins += [(proxy.username or "", proxy.password), (unquote(proxy.username or ""), unquote(proxy.password))]
        forms = [form for user, word in logins for form in (b64encode(f"{user}:{word}".encode()).decode(), word)]
        return [*forms, *(address for address in self.digest_addresses if "://" in address)]

    def shown(self) -> dict[str, str]:
        """Every setting by name, without secrets."""
        return {variable(name): spell(value) for name, value in self if name != "started_at"}

    def changed(self) -> dict[str, str]:
        defaults = Settings.model_construct().shown()
        if "max_in_flight" in self.model_fields_set:  # Even as 8, it keeps the limit from following the list.
            del defaults["JOB_MAX_IN_FLIGHT"]
        return {name: value for name, value in self.shown().items() if value != defaults.get(name)}


def github_repository(git_url: str) -> str | None:
    """As OWNER/REPO."""
    found = _ON_GITHUB.fullmatch(git_url)
    return found[1] if found else None


def variable(name: str) -> str:
    return f"JOB_{name.upper()}"


NAMES = list(map(variable, Settings.model_fields))


def spell(value: object) -> str:
    """A value as one would set it."""
    match value:
        case SecretStr():
            return "(set)"
        case bool():
            return str(value).lower()
        case float():
            return f"{value:g}"
        case time():
            return f"{value:%H:%M}"
        case tuple():
            return ", ".join(value)
    return "" if value is None else str(value)


def load_settings(*, public: bool = False, repository_url: str | None = None) -> Settings:
    """Read the environment. The repository decides two defaults."""
    try:
        settings = Settings()
    except ValidationError as invalid:
        complaints = (_complaint(str(error["loc"][0]), error["input"]) for error in invalid.errors())
        raise ConfigError("A setting is not valid", *complaints, hint="Correct it, or unset it.") from None
    if settings.archive == "releases" and not (settings.remote and settings.releases):
        hint = "Set JOB_RESULTS_REMOTE. If that is not on github.com, set JOB_RELEASES_API too."
        raise ConfigError("JOB_ARCHIVE=releases needs a repository", hint=hint)
    defaults: dict[str, object] = {"full_text": not public}
    if repository_url:
        defaults["user_agent"] = f"{settings.user_agent} (+{repository_url})"
    return settings.model_copy(update={k: v for k, v in defaults.items() if k not in settings.model_fields_set})


def unknown_names() -> list[Notice]:
    """A warning for each `JOB_` variable that is no setting, since a misspelt one would silently do nothing."""
    return [
        Notice(f"{name} is not a setting", f"Did you mean {difflib.get_close_matches(name.upper(), NAMES, 1, 0)[0]}?")
        for name in sorted(os.environ)
        if name.upper().startswith("JOB_") and name.upper() not in NAMES
    ]


def _complaint(name: str, value: object) -> str:
    given = "" if name in _SECRET or "://" in str(value) else f", not {value!r}"
    return f"{variable(name)} must be {Settings.model_fields[name].description}{given}."
