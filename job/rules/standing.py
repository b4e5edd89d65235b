"""A source's standing lines."""


def strip(text: str, counts: dict[str, int]) -> str:
    return text


def learn(text: str, counts: dict[str, int]) -> dict[str, int]:
    return counts
