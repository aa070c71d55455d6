"""The texts of an index that are embedded, and embedding those that the previous index lacks."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise

import numpy as np

from anydocs.embedding import Embedder
from anydocs.index.reader import Index
from anydocs.index.rows import Introduction, PassageInContext
from anydocs.index.vectors import Floats, Quantizer, Vectors
from anydocs.process import usable_cores

_SAMPLE = 4000  # texts that decide the mean; the rest are quantized as they come, which bounds memory
_BATCH = 256
_INTRODUCTION_CHARS = 300  # about as long as a description, which it stands in for
_KEY_BYTES = 12


def passage_input(title: str, trail: str, text: str) -> str:
    """What the model is given for a passage, whose links are reduced to their labels."""
    body = text.partition("\n")[2] if text.startswith("#") else text
    return " ".join(f"{title}{' > ' if trail else ''}{trail}: {body}".split())


def page_input(page: Introduction) -> str:
    if page.description:
        return f"{page.title}: {page.description}"
    return passage_input(page.title, "", page.plain_text)[:_INTRODUCTION_CHARS]


def embed_index(
    index: Index, embedder: Embedder, previous: Index | None, progress: Callable[[int, int], None] | None
) -> dict[str, bytes]:
    """The arrays of vectors, by their names, for an index whose text is already written."""
    keys = [_key(text) for text in model_inputs(index)]
    known, quantizer = _reusable(previous, keys)
    missing = {key: number for number, key in enumerate(keys) if key not in known}
    total, done = len(missing), 0

    def embedded(numbers: Iterable[int]) -> Iterator[tuple[bytes, Floats]]:
        nonlocal done
        wanted = set(numbers)
        if not wanted:
            return
        texts = (text for number, text in enumerate(model_inputs(index)) if number in wanted)
        with ThreadPoolExecutor(usable_cores()) as pool:
            while batch := list(islice(texts, _BATCH)):
                yield from zip(map(_key, batch), pool.map(embedder.embed, batch), strict=True)
                done += len(batch)
                if progress:
                    progress(done, total)

    if quantizer is None:
        sample = dict(embedded(list(missing.values())[:: 1 + total // _SAMPLE]))
        quantizer = Quantizer.fitted(np.array(list(sample.values())))
        known = {key: quantizer.bits(vector) for key, vector in sample.items()}
    for key, vector in embedded([number for key, number in missing.items() if key not in known]):
        known[key] = quantizer.bits(vector)
    passages = Vectors.of(quantizer, b"".join(known[key] for key in keys[: index.summary.passages]))
    pages = Vectors.of(quantizer, b"".join(known[key] for key in keys[index.summary.passages :]))
    return vector_arrays(index, passages, pages)


def vector_arrays(index: Index, passages: Vectors, pages: Vectors, borrowed: Iterable[int] = ()) -> dict[str, bytes]:
    """`borrowed` numbers the model inputs whose vectors were made from a slightly different text."""
    return {
        "passage_vectors": passages.to_bytes(),
        "page_vectors": pages.to_bytes(),
        "page_centres": _centres(index, passages).to_bytes(),
        "borrowed_vectors": np.array(list(borrowed), "<u4").tobytes(),
    }


def model_inputs(index: Index) -> Iterator[str]:
    """One for each passage, and then one for each page."""
    yield from passage_inputs(index.passages_in_context())
    yield from map(page_input, index.introductions())


def passage_inputs(passages: Iterable[PassageInContext]) -> Iterator[str]:
    latest = ""
    for title, trail, text, variant in passages:
        if not (variant and latest):  # the same example in another language means the same
            latest = passage_input(title, trail, text)
        yield latest


def _centres(index: Index, passages: Vectors) -> Vectors:
    spans = pairwise(index.page_starts.tolist())
    sums = np.array(
        [passages.restored(np.arange(start, end, 1 + (end - start) // _SAMPLE)).sum(axis=0) for start, end in spans]
    )
    centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    quantizer = Quantizer.fitted(centres)
    return Vectors.of(quantizer, quantizer.bits(centres))


def _reusable(previous: Index | None, keys: list[bytes]) -> tuple[dict[bytes, bytes], Quantizer | None]:
    """Old bits hold only for the same model and beside their own mean, which is kept while most text is the same."""
    if previous is None or not previous.summary.vectors:
        return {}, None
    rows = np.concatenate([previous.passage_vectors.rows, previous.page_vectors.rows])
    borrowed = previous.borrowed_vectors()
    known = {
        _key(text): row.tobytes()
        for number, (text, row) in enumerate(zip(model_inputs(previous), rows, strict=True))
        if number not in borrowed
    }
    if sum(key in known for key in keys) * 2 < len(keys):
        return {}, None
    return known, previous.passage_vectors.quantizer


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=_KEY_BYTES).digest()
