"""The file of `export --cursor`."""

import os
from pathlib import Path

from job.archive.cursor import Cursor
from job.errors import ConfigError, FatalError
from job.storage import checksummed
from job.storage.folder import os_errors


def load(path: Path) -> Cursor:
    """A file that could not be written later is refused now, before anything has been exported."""
    try:
        if not os.access(path.resolve().parent, os.W_OK):
            raise ConfigError(f"The cursor {path} cannot be written", hint="Check that its folder exists.")
        return checksummed.decode(Cursor, path.read_bytes())
    except FileNotFoundError:
        return Cursor()
    except OSError as error:
        raise ConfigError(f"The cursor {path} cannot be read", f"{error.strerror}.") from None
    except ValueError:
        hint = "Restore it from a copy, or name a new file to export everything again. Nothing was exported."
        raise FatalError(f"{path} is damaged, or is not a cursor", hint=hint) from None


def save(path: Path, cursor: Cursor) -> None:
    target = path.resolve()
    draft = target.with_name(f".{target.name}.draft")
    with os_errors(f"The cursor {path} could not be saved", "The export is whole, but the next one will repeat it."):
        with draft.open("wb") as file:
            file.write(checksummed.encode(cursor))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
