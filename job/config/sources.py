"""The source list: checking its entries, and choosing this run's."""

import difflib
import re
from collections.abc import Collection, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import ErrorDetails

from job import urls
from job.config import access, parsers, secrets
from job.config.addresses import NoAddressError, default_id, former_id, web_address
from job.config.expressions import checked_expression
from job.config.labels import Language, Tags
from job.config.lists import may_skip, read_list, shared_names, skipped_notice
from job.config.settings import Settings
from job.errors import ConfigError, Notice, Warn
from job.models import Source
from job.text import composed, distinct_tags, hashed

# The setting that fills each of these fields of a source, unless its entry does.
_SETTING_FOR = {
    "full_text": "full_text",
    "track_edits": "track_edits",
    "delay_s": "host_delay_s",
    "timeout_s": "source_timeout_s",
    "max_articles": "max_articles",
    "max_age_days": "max_age_days",
}


def _selector(selector: str) -> str:
    from cssselect import HTMLTranslator, SelectorError  # Only a list with selectors pays for the import.

    try:
        HTMLTranslator().css_to_xpath(selector)
    except SelectorError as error:
        raise ValueError(f"is not a CSS selector ({error})") from None
    return selector


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise ValueError(f"is not a regular expression ({error})") from None
    return pattern


Selector = Annotated[str, AfterValidator(_selector)]
Expression = Annotated[str, AfterValidator(checked_expression)]
Patterns = Annotated[
    tuple[Annotated[str, AfterValidator(_pattern)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


class SourceKeys(BaseModel):
    """Each key but `enabled` goes to the field of the same name in `Source`.

    One that changes what a listing yields also belongs in `fingerprint`, in `listings/caching.py`.
    """

    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    url: Annotated[str, AfterValidator(web_address)]
    id: str | None = None
    name: Annotated[str, AfterValidator(composed)] = ""
    links: Selector | None = None
    body: Selector | None = None
    include: Patterns = ()
    exclude: Patterns = ()
    remove: Selector | None = None
    tags: Tags = ()
    language: Language | None = None
    headers: Annotated[dict[str, str], AfterValidator(access.check_headers)] = {}
    expression: Expression | None = Field(None, alias="json")  # BaseModel has a method of that name.
    parser: Path | None = None
    pages: int = Field(1, ge=1, le=1_000)
    full_text: bool | None = None
    track_edits: bool | None = None
    always_fetch: bool = True
    skip_robots_for_listing: bool = False
    delay_s: float | None = Field(None, ge=0)
    timeout_s: float | None = Field(None, gt=0)
    max_articles: int | None = Field(None, ge=1)
    max_age_days: float | None = Field(None, ge=0)
    enabled: bool = True

    @field_validator("id")
    @classmethod
    def _file_name(cls, given: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", given):
            raise ValueError("must be up to 100 of a-z, 0-9, '.', '_' and '-', and begin with a letter or digit")
        return given

    @field_validator("parser")
    @classmethod
    def _beside_the_list(cls, given: Path, info: ValidationInfo) -> Path:
        assert info.context
        parsers.locate(given, info.context["folder"])
        return given

    @property
    def source_id(self) -> str:
        return self.id or default_id(self.url)

    def resolve(self, settings: Settings, public: bool) -> Source:
        inherited = {key: getattr(settings, name) for key, name in _SETTING_FOR.items()}
        keys = inherited | self.model_dump(by_alias=True, exclude_none=True, exclude={"enabled"})
        keys |= {"id": self.source_id, "headers": tuple(self.headers.items())}
        written = self.model_dump(exclude_unset=True)
        if self.parser:
            keys["parser"] = parsers.locate(self.parser, settings.sources.parent)
            keys["parser_hash"] = written["parser"] = parsers.content_hash(keys["parser"])
        unset = [name for name, value in secrets.values([self.url, *self.headers.values()]).items() if not value]
        return Source(
            **keys,
            feed_text=keys["full_text"] or not public,  # A public repository must not republish a feed's text either.
            written=tuple(self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude={"headers"}).items()),
            # Setting a missing secret counts as an edit, which ends the source's back-off.
            fingerprint=hashed(repr(sorted(written.items()) + unset), 8),
        )


KEYS = [field.alias or name for name, field in SourceKeys.model_fields.items()]


class SourceList(NamedTuple):
    sources: list[Source]
    disabled: list[Source]
    complaints: list[str]
    """What is wrong with the other entries."""
    warnings: list[Notice]


def load_sources(settings: Settings, warnings: list[Notice], *, public: bool = False) -> list[Source]:
    """The sources that are enabled, or those named in `JOB_ONLY`."""
    sources, _, complaints, said = read_sources(settings.sources, settings, public=public)
    if not (sources or complaints):
        complaints = [f"{settings.sources} has no source that is enabled.", *map(str, said)]
    if complaints:
        raise ConfigError("The source list is not valid", *complaints)
    warnings += said
    return _named(sources, settings.only) if settings.only else sources


def read_sources(path: Path, settings: Settings, *, public: bool = False) -> SourceList:
    complaints: list[str] = []
    warnings: list[Notice] = []
    by_place: dict[str, Source] = {}
    unused: dict[str, str] = {}
    place_of_id: dict[str, str] = {}
    place_of_url: dict[str, str] = {}
    skipped, disabled = [], []
    for place, keys in read_list(path, KEYS, warnings.append):
        try:
            entry, dropped = _validated(keys, path, settings.sources.parent)
        except ValidationError as invalid:
            if all(map(_lacks_address, invalid.errors())) and may_skip(path, keys):
                skipped.append((place, keys))
            else:
                complaints += [f"{path}, {place}: {_complaint(error)}." for error in invalid.errors()]
            continue
        unused = {key: f"{path}, {place}: {why}" for key, why in dropped.items()} | unused
        source = entry.resolve(settings, public)
        if not entry.enabled and source.id not in settings.only:
            disabled.append(source)
            continue
        if (first := place_of_url.setdefault(source.url, place)) != place:
            shown = access.without_keys(urls.as_typed(source.url))
            warnings.append(Notice(f"{path}, {place}: {shown} is also in {first}, and is fetched once"))
            if kept := by_place.get(first):  # A feed reader exports a feed once for each of its folders.
                by_place[first] = replace(kept, tags=distinct_tags((*kept.tags, *source.tags)))
        elif (first := place_of_id.setdefault(source.id.lower(), place)) != place:
            complaints.append(f"{path}, {place}: the id {source.id!r} is also in {first}.")
        else:
            by_place[place] = source
            warnings += access.key_warnings(source.url, f"{path}, {place}")
    warnings += (
        Notice(why, f"Such cells are ignored. If the {key} column is not meant for newspool, rename it.")
        for key, why in unused.items()
    )
    if skipped:
        warnings.insert(0, skipped_notice(path, skipped))  # The summary shows only the first few.
    return SourceList(list(by_place.values()), disabled, complaints, warnings)


def _validated(keys: dict[str, object], path: Path, folder: Path) -> tuple[SourceKeys, dict[str, str]]:
    """The entry without the cells that seem to be a spreadsheet's own notes, and what was wrong with each."""
    optional, context, dropped = shared_names(path), {"folder": folder}, {}
    if "parser" in optional and "parser" in keys and not parsers.exists(folder / str(keys["parser"])):
        dropped["parser"] = f"parser = {keys['parser']!r} is not a file in the list's folder"
    try:
        SourceKeys.model_validate(keys, context=context)
    except ValidationError as invalid:
        errors = (error for error in invalid.errors() if error["loc"] and error["loc"][0] in optional)
        dropped |= {str(error["loc"][0]): _complaint(error) for error in errors}
    kept = {key: value for key, value in keys.items() if key not in dropped}
    return SourceKeys.model_validate(kept, context=context), dropped


def listed_entries(path: Path) -> list[SourceKeys]:
    """The address, id and name of each entry whose three are valid, disabled ones too."""
    entries = []
    for _, keys in read_list(path, KEYS):
        with suppress(ValidationError):
            entries.append(SourceKeys.model_validate({key: keys[key] for key in keys.keys() & {"url", "id", "name"}}))
    return entries


def source_names(settings: Settings, warn: Warn) -> dict[str, str]:
    """By id, disabled sources too. Stored articles can be read without the list, so its faults are only warned of."""
    names: dict[str, str] = {}
    try:
        for entry in listed_entries(settings.sources):
            names.setdefault(entry.source_id, entry.name)
            names.setdefault(entry.id or former_id(entry.url), entry.name)
    except ConfigError as error:
        warn(Notice("Outlets are named by their sites", str(error)))
    return names


def warn_of_unlisted(ids: Set[str], settings: Settings, warn: Warn) -> None:
    """For a reader with a cursor, who expects to find nothing at times, and would not notice a misspelt id."""
    listed = source_names(settings, lambda notice: None) if ids else {}
    for name in sorted(ids - listed.keys()) if listed else ():
        warn(Notice(f"{settings.sources} has no source {name!r}", "`newspool check` lists the ids."))


def source_at(address: str, settings: Settings) -> Source:
    try:
        return SourceKeys(url=address).resolve(settings, public=False)
    except ValidationError as invalid:
        raise ConfigError("That is no source", *(f"{_complaint(error)}." for error in invalid.errors())) from None


def _named(sources: list[Source], ids: tuple[str, ...]) -> list[Source]:
    known = [source.id for source in sources]
    if unknown := [f"{id!r} is not in the source list{_suggest(id, known)}." for id in ids if id not in known]:
        raise ConfigError(
            "No source has that id", *unknown, hint="`newspool check` lists the ids, for it and for JOB_ONLY."
        )
    return [source for source in sources if source.id in ids]


def _lacks_address(error: ErrorDetails) -> bool:
    return error["type"] == "missing" or isinstance(error.get("ctx", {}).get("error"), NoAddressError)


def _complaint(error: ErrorDetails) -> str:
    key = str(error["loc"][0])
    if error["type"] == "missing":
        return f"{key} is missing"
    if error["type"] == "extra_forbidden":
        return f"{key} is not a key{_suggest(key.lower(), KEYS)}"
    value = "…" if key == "headers" else access.without_keys(repr(error["input"]))
    return f"{key} = {value} {error['msg'].removeprefix('Value error, ').removeprefix('Input ')}"


def _suggest(word: str, known: Collection[str]) -> str:
    near = [name for name in known if word in name] or difflib.get_close_matches(word, known, 1)
    return f" (did you mean {near[0]}?)" if near else ""
