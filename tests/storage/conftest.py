from tests.storage.git_fixtures import downloads, no_pause_between_tries  # noqa: F401
