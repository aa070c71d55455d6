"""The errors that reach a user or an agent as a message, never as a traceback."""

from pathlib import Path


class AnydocsError(Exception):
    """The message names the cause and, where there is one, the next step."""


class ConfigError(AnydocsError):
    """A setting or a source's YAML is wrong."""


class RequestError(AnydocsError):
    """A call's arguments cannot be answered: an unknown source or page, a broken regex."""


class NotReadyError(AnydocsError):
    """A source is in scope, but its index is not here yet."""


class DamagedIndexError(AnydocsError):
    """An index file is missing, cut off, or of another format."""

    def __init__(self, message: str, file: Path | None = None) -> None:
        super().__init__(message)
        self.file = file


class UnreadableIndexError(AnydocsError):
    """The machine could not read an index that may well be sound: too many open files, no memory, a disk fault."""


class IngestError(AnydocsError):
    """A source could not be read."""


class ReleaseError(AnydocsError):
    """A release could not be fetched, verified or stored."""
