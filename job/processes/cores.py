"""How much CPU this process may use. In a container, `os.cpu_count` counts the cores of the whole host."""

import loky


def usable_cores() -> int:
    return int(loky.cpu_count())
