"""The sentence model: all-MiniLM-L6-v2, quantized, on onnxruntime."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from anydocs.errors import DamagedIndexError
from anydocs.process import release_freed_memory

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DIMENSIONS = 384
MAX_TOKENS = 256
_PREFIX = re.compile(r"^(?:un|re|pre|mis|down|over)(?=[a-z]{4})")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:e?s|ed|ing|ly|able|less)$")
_ORIGIN = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9"


class ModelFile(NamedTuple):
    name: str
    url: str
    sha256: str
    size: int


MODEL_FILES = (
    ModelFile(
        "model-afdb6f1a.onnx",
        f"{_ORIGIN}/onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        22972370,
    ),
    ModelFile(
        "tokenizer-da0e7993.json",
        f"{_ORIGIN}/tokenizer.json",
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        711661,
    ),
)
_NETWORK, _VOCABULARY = MODEL_FILES
MODEL_ID = "-".join(file.sha256[:8] for file in MODEL_FILES)  # vectors compare only with those of the same files


@cache
def available() -> bool:
    """Whether this platform could install the runtime."""
    return all(find_spec(name) for name in ("onnxruntime", "tokenizers"))


def has_model(folder: Path) -> bool:
    return all((folder / file.name).is_file() for file in MODEL_FILES)


def _runtime() -> Any:
    import numpy  # noqa: F401 - first, as onnxruntime enters it by a submodule, which is not safe across threads
    import onnxruntime

    return onnxruntime


class Embedder:
    """Loads on first use, and may be used from many threads at once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loading_session = threading.Lock()
        self._loading_tokenizer = threading.Lock()
        self._needed = threading.Event()
        self._session: Any = None
        self._tokenizer: Any = None

    def load(self) -> None:
        """Raises DamagedIndexError if the model's files cannot be read."""
        try:
            self._load_tokenizer()
        finally:  # so that no thread is still loading either when this returns
            self._load_session()

    def load_in_background(self, *, delay: float = 0) -> None:
        """The files are read without the interpreter's lock. The runtime's import holds it, so that part waits."""

        def load(part: Callable[[], None], delay: float) -> None:
            self._needed.wait(delay)
            with suppress(DamagedIndexError):  # whoever needs the model meets the same error
                part()

        for arguments in ((self._load_tokenizer, 0), (self._load_session, delay)):
            threading.Thread(target=load, args=arguments, name="model", daemon=True).start()

    def hurry(self) -> None:
        """End that delay. With the runtime imported here, the model loads beside what the caller does next."""
        if not self._needed.is_set():
            with suppress(ImportError):  # whoever needs the model meets the same error
                _runtime()
            self._needed.set()

    def _load_tokenizer(self) -> None:
        with self._loading_tokenizer:
            if self._tokenizer is None:
                from tokenizers import Tokenizer

                with self._reading(_VOCABULARY) as file:
                    tokenizer = Tokenizer.from_file(file)
                    tokenizer.padding = tokenizer.truncation = None
                    self._tokenizer = tokenizer.compile()

    def _load_session(self) -> None:
        with self._loading_session:
            if self._session is None:
                runtime = _runtime()
                runtime.disable_telemetry_events()  # older Windows builds do not read ORT_DISABLE_TELEMETRY
                options = runtime.SessionOptions()
                options.intra_op_num_threads = 1  # one text a core is quicker than one text on all of them
                options.log_severity_level = 3
                with self._reading(_NETWORK) as file:
                    self._session = runtime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
                release_freed_memory()  # loading leaves about 15 MB of it

    @contextmanager
    def _reading(self, file: ModelFile) -> Iterator[str]:
        try:
            yield str(self._folder / file.name)
        except Exception as error:  # neither library's errors share a narrower base
            raise DamagedIndexError(f"The model in {self._folder} cannot be loaded: {error}") from error

    def knows(self, word: str) -> bool:
        """Whether it is an ordinary English word, which the vocabulary has whole or but for a usual affix."""
        self.load()
        roots = {word, _PREFIX.sub("", word)}
        forms = roots | {_ENDING.sub(last, root) for root in roots for last in ("", "e")}
        return word.isascii() and any(len(self._tokenizer.encode(form).ids) == 3 for form in forms)

    def embed(self, text: str) -> NDArray[np.float32]:
        """A unit vector. One text a call, because the quantized model's output depends on its batch."""
        import numpy as np

        self.load()
        ids = self._tokenizer.encode(text[: MAX_TOKENS * 10]).ids
        row = np.array([ids[:-1][: MAX_TOKENS - 1] + ids[-1:]], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        total = self._session.run(None, inputs)[0][0].sum(axis=0)
        vector: NDArray[np.float32] = total / np.linalg.norm(total)
        return vector
