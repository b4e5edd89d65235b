"""A source's `tags` and `language`, as people type them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from job.text import distinct_tags, language_code


def split_tags(typed: str) -> list[str]:
    """Reads `uk, local`, `uk; local`, `uk|local`, `#uk #local` and `["uk", "local"]`. A space alone parts nothing."""
    typed = typed.strip()
    if typed.startswith("[") and typed.endswith("]"):
        typed = typed[1:-1]
    parts = re.split(r"[,;|\n，、；،]|(?<!\S)#(?=[^\W\d])", typed)
    return [re.sub(r"""^["'“‘](.*)["'”’]$""", r"\1", part.strip()) for part in parts]


def _language(typed: str) -> str:
    tag = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*", typed.lower())
    if not (code := tag and language_code(tag[1])):
        raise ValueError("is not a language code, such as en, de or sw")
    return code


def _listed(value: object) -> object:
    if not isinstance(value, str | list | tuple):
        raise ValueError('should be a list, such as ["uk", "local"]')
    return split_tags(value) if isinstance(value, str) else value


Tags = Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(distinct_tags)]
Language = Annotated[str, AfterValidator(_language)]
