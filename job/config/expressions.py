"""Checks a source's `json` expression before any request is made."""

from collections.abc import Iterator
from typing import Any


def checked_expression(expression: str) -> str:
    import jmespath  # Only a list with an API pays for the import.
    from jmespath.functions import Functions

    try:
        tree = jmespath.compile(expression).parsed
    except (ValueError, RecursionError) as error:
        reason = str(error).splitlines()[0].removesuffix(":").removesuffix(", for expression")
        advice = '; put a name such as "web-url" in double quotes' if "Unknown token" in reason else ""
        raise ValueError(f"is not a JMESPath expression ({reason}){advice}") from None
    for name in _calls(tree):
        if name not in Functions.FUNCTION_TABLE:
            raise ValueError(f"calls {name}(), which JMESPath does not have")
    return expression


def _calls(node: Any) -> Iterator[str]:
    if isinstance(node, dict):  # A slice's children are numbers.
        if node["type"] == "function_expression":
            yield node["value"]
        for child in node["children"]:
            yield from _calls(child)
