"""What every command does first."""

from collections.abc import Callable

from job import actions, console
from job.config.settings import Settings, load_settings, unknown_names


def configure(warn: Callable[[str], object] = lambda warning: console.warn(f"Warning: {warning}")) -> Settings:
    for warning in unknown_names():
        warn(warning)
    settings = load_settings(public=actions.is_public(), repository_url=actions.repository_url())
    console.hide(settings.secrets())
    return settings
