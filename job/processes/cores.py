"""How much CPU this process may use. In a container, `os.cpu_count` counts the cores of the whole host."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# Where each version of cgroups is mounted, and its files that hold a quota and a period.
_QUOTA_FILES = {"sys/fs/cgroup": ("cpu.max",), "sys/fs/cgroup/cpu": ("cpu.cfs_quota_us", "cpu.cfs_period_us")}


def usable_cores(root: Path = Path("/")) -> int:
    """The cores that it may run on, or its tightest quota if that is less. Part of a core counts as one."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return math.ceil(min([allowed, *_quotas(root)]))


def _quotas(root: Path) -> Iterator[float]:
    for group in _groups(root):
        for mount, names in _QUOTA_FILES.items():
            with suppress(OSError, ValueError):  # No limit is written as no file, "max" or -1.
                quota, period = (int(n) for name in names for n in (root / mount / group / name).read_text().split())
                if quota > 0:
                    yield quota / period


def _groups(root: Path) -> set[Path]:
    """Its cgroups and all above them. A container sees its own group at the top."""
    groups = {Path()}
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = Path(name.lstrip("/"))
                groups |= {own, *own.parents}
    return groups
