"""What every command does first."""

from collections.abc import Callable

from job.cli import actions, console
from job.config import secrets
from job.config.settings import Settings, load_settings, unknown_names
from job.errors import Notice


def configure(warn: Callable[[Notice], object] = console.notify) -> Settings:
    for warning in unknown_names():
        warn(warning)
    settings = load_settings(public=actions.is_public(), repository_url=actions.repository_url())
    console.hide([*settings.secrets(), *secrets.to_hide()])
    console.set_level("debug" if actions.is_debugging() else settings.log_level)
    return settings
