"""A source's `include` and `exclude`. A regular expression can take for ever, so this runs in a parser process."""

import re
from collections.abc import Iterable

from job.models import Source


def left_out(addresses: Iterable[str], source: Source) -> frozenset[str]:
    def is_wanted(url: str) -> bool:
        included = not source.include or any(re.search(pattern, url) for pattern in source.include)
        return included and not any(re.search(pattern, url) for pattern in source.exclude)

    return frozenset(url for url in addresses if not is_wanted(url))
