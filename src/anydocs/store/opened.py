"""The indexes and the model that this process has in use."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from anydocs.catalog.label import Label
from anydocs.embedding import Embedder
from anydocs.settings import Settings
from anydocs.store.model import find_model

if TYPE_CHECKING:
    from anydocs.index.reader import Index


class OpenFiles:
    """May be used from any thread."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._indexes: dict[tuple[Path, Label], Index] = {}
        self._embedder: Embedder | None = None

    def index(self, file: Path, label: Label) -> Index:
        """Raises DamagedIndexError."""
        from anydocs.index.reader import Index

        with self._lock:
            if (file, label) not in self._indexes:
                self._indexes[file, label] = Index(file, label)
            return self._indexes[file, label]

    def keep_only(self, files: Iterable[Path]) -> None:
        """The others close when the last call that uses them ends."""
        kept = set(files)
        with self._lock:
            self._indexes = {key: index for key, index in self._indexes.items() if key[0] in kept}

    def embedder(self) -> Embedder | None:
        """None until the model is on this machine, or where it cannot run."""
        with self._lock:
            if self._embedder is None and (folder := find_model(self._settings)):
                self._embedder = Embedder(folder)
            return self._embedder
