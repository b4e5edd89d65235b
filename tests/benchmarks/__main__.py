"""Usage: python -m tests.benchmarks [NAME] [--seed N], on an otherwise idle machine."""

import argparse
import resource
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import bill, growth, handing_on, health, listings, reading, scenarios, searching

BENCHMARKS = {
    "day": bill.day,
    "thousand": bill.thousand,
    "compare": scenarios.compare,
    "sitemap": listings.sitemap,
    "advice": scenarios.advice,
    "growth": growth.growth,
    "growth-on-branch": partial(growth.growth, archive="branch"),
    "handing-on": handing_on.handing_on,
    "health": health.health,
    "reading": reading.reading,
    "searching": searching.searching,
    "grouping": searching.grouping,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scenario", nargs="?", default="compare", choices=BENCHMARKS)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
with tempfile.TemporaryDirectory() as folder:
    BENCHMARKS[options.scenario](Path(folder), options.seed)
