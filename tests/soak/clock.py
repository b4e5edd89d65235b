"""Puts the job's clock forward. `python -m tests.soak.clock HOURS` makes one pass under it."""

import sys
from datetime import timedelta

from job import clock

_real_now = clock.now


def put_forward(hours):
    clock.now = lambda: _real_now() + timedelta(hours=hours)


if __name__ == "__main__":
    from job.__main__ import main

    put_forward(float(sys.argv.pop()))
    sys.exit(main())
