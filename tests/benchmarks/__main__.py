"""Usage: python -m tests.benchmarks [compare|life|scale|advice] [--seed N], on a machine that does nothing else."""

import argparse
import resource
import tempfile
from pathlib import Path

from tests.benchmarks import scenarios

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scenario", nargs="?", default="compare", choices=("compare", "life", "scale", "advice"))
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
with tempfile.TemporaryDirectory() as folder:
    getattr(scenarios, options.scenario)(Path(folder), options.seed)
