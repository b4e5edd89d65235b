"""What every command does first."""

import logging
import os
import re
import time
from zoneinfo import available_timezones

from job.cli import actions, console
from job.config import secrets
from job.config.settings import Settings, load_settings, unknown_names
from job.errors import Notice, Warn


def configure(warn: Warn = console.notify) -> Settings:
    for warning in unknown_names():
        warn(warning)
    settings = load_settings(public=actions.is_public(), repository_url=actions.public_url())
    console.hide([*settings.secrets(), *secrets.to_hide()])
    logging.getLogger("job").setLevel("DEBUG" if actions.is_debugging() else settings.log_level.upper())
    return settings


def check_zone(warn: Warn) -> None:
    """The C library takes a misspelt zone for UTC, under the wrong name. One with a digit spells out its offset."""
    zone = os.environ.get("TZ", "").removeprefix(":")
    if re.fullmatch(r"[^\d/][^\d]*", zone) and zone != "UTC" and zone not in available_timezones():
        warn(Notice(f"TZ={zone} is no zone on this machine, so times are UTC", "Write one like Europe/Berlin."))
        os.environ["TZ"] = "UTC"
        time.tzset()
