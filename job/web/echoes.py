"""Finds a secret that a server sends back, however it is escaped, and puts its placeholder there."""

import re
from collections.abc import Mapping, Sequence

from job.config.secrets import PLACEHOLDER, SHORTEST_UNIQUE, spellings


class Echoes:
    def __init__(self, values: Mapping[str, str], templates: Sequence[str]) -> None:
        """`values` are by name, and `templates` are the texts in which their placeholders stand."""
        swaps: dict[str, str] = {}
        for template in templates:
            for found in PLACEHOLDER.finditer(template):
                value, placeholder = values[found[1]], f"${{{found[1]}}}"
                if len(value) >= SHORTEST_UNIQUE and not any(value in text for text in templates):
                    swaps[spellings(value)] = placeholder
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
