"""Puts the job's calendar forward from outside. `python -m tests.soak.clock HOURS` makes one pass under it."""

import importlib
import sys
from datetime import datetime, timedelta


class _LikeDatetime(type):
    def __instancecheck__(cls, value):
        return isinstance(value, datetime)


class Clock(datetime, metaclass=_LikeDatetime):
    ahead = timedelta()

    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + cls.ahead


def put_forward(hours):
    """Reaches the modules of `job` that are loaded by now."""
    Clock.ahead = timedelta(hours=hours)
    for name, module in list(sys.modules.items()):
        if name.startswith("job.") and getattr(module, "datetime", None) is datetime:
            module.datetime = Clock


if __name__ == "__main__":
    command, *_ = map(importlib.import_module, ("job.__main__", "job.cli.scrape", "job.crawl.run"))
    put_forward(float(sys.argv.pop()))
    sys.exit(command.main())
