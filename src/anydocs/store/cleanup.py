"""Keeping the store small: by age, and by size."""

from collections.abc import Collection
from pathlib import Path

from anydocs import files
from anydocs.catalog.key import SourceKey
from anydocs.index.entry import INDEX_NAME
from anydocs.store.store import HISTORY_SUFFIX, Store, read_pointer

GRACE_SECONDS = 600  # for a file that no pointer names: a call may still be reading it
DRAFT_SECONDS = 86400  # no build goes this long without writing, so an older draft was left by a kill
UNUSED_SECONDS = 90 * 86400
MAX_BYTES = 5 * 2**30


def clean(store: Store, in_use: Collection[SourceKey], *, lasting_origins: Collection[str]) -> None:
    """Sources that are in use, or of an origin that may not give them again, always stay. Raises OSError."""
    kept = {store.pointer_file(key) for key in in_use}
    for file in kept:
        files.touch(file)  # a pointer's time stamp is when its source was last in some scope
    pointers = {file: read_pointer(file) for file in store.pointer_files()}
    sizes = {pointer.entry.index.name: pointer.entry.index.size for pointer in pointers.values() if pointer}
    total = sum(sizes.values())
    droppable = [file for file in pointers if file not in kept and file.parent.name not in lasting_origins]
    for file in sorted(droppable, key=files.age, reverse=True):
        if total > MAX_BYTES or files.age(file) > UNUSED_SECONDS:
            files.discard(file)
            files.discard(file.with_suffix(HISTORY_SUFFIX))
            if pointer := pointers[file]:
                total -= sizes.pop(pointer.entry.index.name, 0)
    for file in _unnamed(store, "*"):
        if files.age(file) > GRACE_SECONDS:
            files.discard(file)
    for file in store.indexes.glob(".*"):
        if files.DRAFT.fullmatch(file.name) and files.age(file) > DRAFT_SECONDS:
            files.discard(file)


def erase(store: Store, key: SourceKey, source_id: str) -> None:
    """Forget a source, and at once delete each copy of its text that no other source is served from."""
    pointer = store.pointer(key)
    store.forget(key)
    for pattern in (f"{source_id}-{'?' * 16}.db", *([pointer.entry.index.name] if pointer else [])):
        for file in _unnamed(store, pattern):
            files.discard(file)


def _unnamed(store: Store, pattern: str) -> list[Path]:
    pointers = filter(None, map(read_pointer, store.pointer_files()))
    named = {pointer.entry.index.name for pointer in pointers}
    return [file for file in store.indexes.glob(pattern) if INDEX_NAME.fullmatch(file.name) and file.name not in named]
