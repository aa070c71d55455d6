"""What is known of a source without opening its index."""

from dataclasses import dataclass

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Summary:
    """Stored in the index and repeated in the manifest. Before a first download only the YAML's part is filled."""

    id: str
    title: str
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    base_url: str = ""
    pages: int = 0
    passages: int = 0
    versions: tuple[str, ...] = ()  # the current one first
    locales: tuple[str, ...] = ()  # the default one first
    vectors: bool = False
    digest: str = ""
    changed_at: str = ""  # ISO 8601, UTC
