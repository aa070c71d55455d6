"""Plain text."""

from anydocs.ingest.formats.markdown import read

__all__ = ["read"]
