"""A source's standing lines: paragraphs, such as an appeal for donations, that come back in story after story.

`counts` says in how many stories a line has appeared, by its digest, with the one that changed longest ago first.
"""

from job.text import hashed

FEWEST_CHARS = 20  # Shorter lines, such as subheadings, repeat by chance.
FEWEST_STORIES = 4
MOST_NEW_LINES = 30
# Each count has room of its own, so that lines with less evidence cannot push out those with more.
ROOM = {1: 40, 2: 25, 3: 15, FEWEST_STORIES: 60}
_END_LINES = 5


def strip(text: str, counts: dict[str, int]) -> str:
    """The text without its standing lines, or all of it if they are more than half."""
    rest = "\n".join(line for line in text.split("\n") if counts.get(_digest(line), 0) < FEWEST_STORIES)
    return rest if 2 * len(rest) >= len(text) else text


def learn(text: str, counts: dict[str, int]) -> dict[str, int]:
    """The counts after one more story. A standing line is counted no further, so that its entry stays as it is."""
    digests = dict.fromkeys(_digest(line) for line in text.split("\n") if len(line) >= FEWEST_CHARS)
    lines = [line for line in digests if counts.get(line, 0) < FEWEST_STORIES]
    seen = [line for line in lines if line in counts]
    if 2 * len(seen) > min(len(lines), MOST_NEW_LINES):  # An update or a copy of an earlier story.
        return counts
    new = _sample([line for line in lines if line not in counts], salt=hashed(text))
    changed = {line: counts.get(line, 0) + 1 for line in (*seen, *new)}
    return _bounded({line: count for line, count in counts.items() if line not in changed} | changed)


def _digest(line: str) -> str:
    return hashed(line, 8)


def _sample(lines: list[str], salt: str) -> list[str]:
    """Of a long story, both ends and a part of the middle. The part differs by story, so every line gets its turn."""
    ends = {*lines[:_END_LINES], *lines[-_END_LINES:]}
    return sorted(lines, key=lambda line: (line in ends, hashed(salt + line)))[-MOST_NEW_LINES:]


def _bounded(counts: dict[str, int]) -> dict[str, int]:
    kept = set()
    for count, room in ROOM.items():
        kept.update([line for line in counts if counts[line] == count][-room:])
    return {line: count for line, count in counts.items() if line in kept}
