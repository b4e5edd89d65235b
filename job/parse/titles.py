"""A page's headline, without the names of the site and the section that publishers put round it."""

import re
from collections.abc import Iterable, Sequence

from job.text import UNSPACED, tokens

_MAX_PARTS = 8
_LABEL_WORDS = 2
_SEPARATOR = re.compile(
    rf"\s[-–—―~/\\<>«»‹›:*∙⋅]{{1,2}}\s|\s?[|｜│¦·•_]+\s?|:\s|：|(?<=[{UNSPACED}])[-－–—]+|[-－–—]+(?=[{UNSPACED}])"
)
_NOT_IN_KEY = re.compile(r"^(?:the|www)|[\W_]+")
_IN_PROSE = set("-–—―:：")


class Names:
    """A set of names, in which "The Daily Bugle", "DAILY BUGLE" and "dailybugle" are the same."""

    def __init__(self, names: Iterable[object] = ()) -> None:
        self._keys = {self._key(name) for name in names if isinstance(name, str)} - {""}

    def __contains__(self, name: str) -> bool:
        return self._key(name) in self._keys

    @staticmethod
    def _key(name: str) -> str:
        return _NOT_IN_KEY.sub("", name.casefold())


def headline(claims: Iterable[str], headings: Sequence[str], site: Names, sections: Names) -> str | None:
    """The first claim that a heading shows, whole or in part, or else the first that is more than the site's name."""
    claims = [claim for claim in claims if claim not in site]
    headings = [heading for heading in headings if heading not in site]
    shown = Names(headings)
    if seen := next((part for claim in claims for part in _main_parts(claim, sections) if part in shown), None):
        return unsigned(seen, site, Names())
    titles = [unsigned(claim, site, sections) for claim in claims]
    # Claims that disagree were written for search engines and for sharing. A longer heading holds more than a headline.
    if headings and len({tuple(tokens(title)) for title in titles}) > 1:
        return headings[0] if stands_alone(headings[0]) and len(headings[0]) <= max(map(len, titles)) else titles[0]
    return titles[0] if titles else None


def stands_alone(heading: str) -> bool:
    """Whether a heading says enough to be trusted alone, unlike a logo or a section's name."""
    return len(tokens(heading)) > 2 * _LABEL_WORDS


def signature(tab_title: str, headings: Sequence[str]) -> list[str]:
    """What follows the heading in the tab's title. That names the site even where nothing else does."""
    shown = Names(heading for heading in headings if stands_alone(heading))
    return [tab_title[cut.end() :] for cut in _cuts(tab_title) if tab_title[: cut.start()] in shown]


def unsigned(title: str, site: Names, sections: Names) -> str:
    """The title without the site's name, or a section's, at either end."""
    cuts = _cuts(title)
    for cut in [*cuts, *reversed(cuts)]:
        before, after = title[: cut.start()], title[cut.end() :]
        is_prose = cut[0].strip() in _IN_PROSE  # "Brexit: what now?" needs its first word, though that is a section.
        for rest, label in ((before, after), (after, before)):
            if label in site or (label in sections and (rest is before or not is_prose) and len(label) < len(rest)):
                return unsigned(rest, site, sections)
    return title


def without_outlet(title: str, outlet: str | None) -> str:
    """An aggregator's headline without the outlet's name at its end. At the start, the name may be its subject."""
    name = Names([outlet])
    return next((title[: cut.start()] for cut in _cuts(title) if title[cut.end() :] in name), title)


def _main_parts(title: str, sections: Names) -> list[str]:
    """Each run of the title's parts, longest first. A run that is dwarfed by another part is a label."""
    cuts = [cut for cut in _cuts(title) if not _ends_kicker(cut, sections)]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(title)]
    longest = max(len(tokens(title[start:end])) for start, end in zip(starts, ends, strict=True))
    runs = (title[start:end] for start in starts for end in ends if start < end)
    return sorted((run for run in runs if 2 * len(tokens(run)) >= longest), key=len, reverse=True)


def _ends_kicker(cut: re.Match[str], sections: Names) -> bool:
    """In "Floods: Bridge shut", the first words belong to the headline, though they stand above the heading."""
    before, after, mark = cut.string[: cut.start()], cut.string[cut.end() :], cut[0].strip()
    if mark not in _IN_PROSE or before in sections:
        return False
    return mark in ":：" or (len(tokens(before)) > _LABEL_WORDS and len(before) < len(after))


def _cuts(title: str) -> list[re.Match[str]]:
    return [cut for cut in _SEPARATOR.finditer(title) if cut.start() and cut.end() < len(title)][-_MAX_PARTS:]
