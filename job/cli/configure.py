"""What every command does first."""

import logging

from job.cli import actions, console
from job.config import secrets
from job.config.settings import Settings, load_settings, unknown_names
from job.errors import Warn


def configure(warn: Warn = console.notify) -> Settings:
    for warning in unknown_names():
        warn(warning)
    settings = load_settings(public=actions.is_public(), repository_url=actions.public_url())
    console.hide([*settings.secrets(), *secrets.to_hide()])
    logging.getLogger("job").setLevel("DEBUG" if actions.is_debugging() else settings.log_level.upper())
    return settings
