"""MDX."""

from anydocs.ingest.formats.markdown import read

__all__ = ["read"]
