"""The texts of an index that are embedded, and embedding those that the previous index lacks."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from anydocs.embedding import Embedder
from anydocs.index.reader import Index
from anydocs.index.vectors import Floats, Quantizer, Vectors
from anydocs.text.links import plain

_SAMPLE = 4000  # texts that decide the mean; the rest are quantized as they come, which bounds memory
_BATCH = 256


def passage_meaning(title: str, trail: str, text: str) -> str:
    body = plain(text.partition("\n")[2] if text.startswith("#") else text)
    return " ".join(f"{title}{' > ' if trail else ''}{trail}: {body}".split())


def page_meaning(title: str, description: str, introduction: str) -> str:
    return f"{title}: {description}" if description else passage_meaning(title, "", introduction)[:300]


def embed_index(
    index: Index, embedder: Embedder, previous: Index | None, progress: Callable[[int, int], None] | None
) -> dict[str, Vectors]:
    """The three sets of vectors, by their names, for an index whose text is already written."""
    keys = [_key(text) for text in _meanings(index)]
    known, quantizer = _reusable(previous, keys)
    missing = {key: place for place, key in enumerate(keys) if key not in known}
    total, done = len(missing), 0

    def embedded(places: Iterable[int]) -> Iterator[tuple[bytes, Floats]]:
        nonlocal done
        wanted = set(places)
        texts = (text for place, text in enumerate(_meanings(index)) if place in wanted) if wanted else iter(())
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            while batch := [text for _, text in zip(range(_BATCH), texts, strict=False)]:
                yield from zip(map(_key, batch), pool.map(embedder.embed, batch), strict=True)
                done += len(batch)
                if progress:
                    progress(done, total)

    if quantizer is None:
        sample = dict(embedded(list(missing.values())[:: 1 + total // _SAMPLE]))
        quantizer = Quantizer.fitted(np.array(list(sample.values())))
        known = {key: quantizer.bits(vector) for key, vector in sample.items()}
    for key, vector in embedded([place for key, place in missing.items() if key not in known]):
        known[key] = quantizer.bits(vector)
    cut = index.summary.passages
    passages, pages = (Vectors.of(quantizer, b"".join(known[key] for key in part)) for part in (keys[:cut], keys[cut:]))
    return {"passage_vectors": passages, "page_vectors": pages, "page_centres": _centres(index, passages)}


def _centres(index: Index, passages: Vectors) -> Vectors:
    spans = pairwise(index.page_starts.tolist())
    sums = np.array(
        [passages.restored(np.arange(start, end, 1 + (end - start) // _SAMPLE)).sum(axis=0) for start, end in spans]
    )
    centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    quantizer = Quantizer.fitted(centres)
    return Vectors.of(quantizer, quantizer.bits(centres))


def _reusable(previous: Index | None, keys: list[bytes]) -> tuple[dict[bytes, bytes], Quantizer | None]:
    """Old bits hold only beside their own mean, which is kept while most of the text is the same."""
    if previous is None or not previous.summary.vectors:
        return {}, None
    rows = np.concatenate([previous.passage_vectors.rows, previous.page_vectors.rows])
    known = {_key(text): row.tobytes() for text, row in zip(_meanings(previous), rows, strict=True)}
    if sum(key in known for key in keys) * 2 < len(keys):
        return {}, None
    return known, previous.passage_vectors.quantizer


def _meanings(index: Index) -> Iterator[str]:
    meaning = ""
    for title, trail, text, variant in index.passages_in_context():
        # The same example in another language means the same.
        meaning = meaning if variant and meaning else passage_meaning(title, trail, text)
        yield meaning
    for title, description, introduction in index.introductions():
        yield page_meaning(title, description, introduction)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=12).digest()
