"""Where the builder runs: in this process for a command, and for a server in another, with its memory and faults."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import IO, Any

from anydocs.builder.report import Report, Watcher
from anydocs.errors import AnydocsError, IngestError
from anydocs.process import keep_to_half_the_cores, module_command

_NICENESS = 10
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a build keeps most of what it makes, so looking often finds little
_SECONDS_BETWEEN_STEPS = 0.1  # each message wakes the server
_TIDYING_SECONDS = 0.5  # what an interrupted build has to delete its drafts in


class BuildInterruptedError(Exception):
    """It gave way to another, which is no failure."""


class Worker:
    """Runs functions of `anydocs.builder` that take a job and a watcher, and return a report."""

    def __init__(self, environ: Mapping[str, str], *, separate: bool, modest: bool = False) -> None:
        """A `modest` one keeps to half the cores."""
        self._modest = modest
        self._interrupted = False
        self._environ = environ
        self._separate = separate
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, function: str, job: object, watcher: Watcher) -> Report:
        """`function` is `module.name`: a server must not import the builder. Raises AnydocsError or OSError."""
        if not self._separate:
            return _call(function, job, watcher)
        if self._interrupted:  # too late for the last job, whose process has ended all the same
            self.close()
        if self._process is None:
            pipe = subprocess.PIPE
            command = [*module_command("anydocs.sync.worker"), *(["--modest"] if self._modest else [])]
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=self._environ or None)
        assert self._process.stdin and self._process.stdout
        try:
            _send(self._process.stdin, (function, job))
            while isinstance(message := pickle.load(self._process.stdout), tuple):
                watcher.step(*message)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            was_interrupted, status = self._interrupted, self.close()
            if was_interrupted:
                raise BuildInterruptedError from error
            raise IngestError(f"the builder ended with status {status}") from error
        if isinstance(message, Exception):
            raise message
        assert isinstance(message, Report)
        return message

    def interrupt(self) -> None:
        """From another thread: end the job in hand, whose `run` raises BuildInterruptedError."""
        if process := self._process:
            self._interrupted = True
            process.terminate()
            last_resort = threading.Timer(_TIDYING_SECONDS, process.kill)
            last_resort.daemon = True
            last_resort.start()

    def close(self) -> int:
        """Returns the process's exit status."""
        self._interrupted = False
        process, self._process = self._process, None
        if process is None:
            return 0
        with suppress(BrokenPipeError):
            process.communicate()
        return process.wait()


class _Relay:
    def __init__(self, parent: IO[bytes]) -> None:
        self._parent = parent
        self._task = ("", "")
        self._sent_at = 0.0

    def step(self, name: str, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if (name, stage) != self._task or done == total or now - self._sent_at >= _SECONDS_BETWEEN_STEPS:
            self._task, self._sent_at = (name, stage), now
            self.send((name, stage, done, total))

    def finished(self, report: Report) -> None:
        self.send(report)

    def send(self, message: object) -> None:
        try:
            _send(self._parent, message)
        except OSError:
            os._exit(0)  # the server has gone, and nobody is left to take the result


def _call(function: str, job: object, watcher: Watcher) -> Report:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()  # a command turns it off to start quickly, which a build cannot afford
    module, _, name = function.rpartition(".")
    report: Report = getattr(import_module(f"anydocs.builder.{module}"), name)(job, watcher)
    return report


def _send(stream: IO[bytes], message: Any) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def _serve() -> None:
    relay = _Relay(os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints must not pass for a message
    if sys.platform != "win32":
        os.nice(_NICENESS)
    if "--modest" in sys.argv:
        keep_to_half_the_cores()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are deleted on the way out
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            function, job = pickle.load(sys.stdin.buffer)
            try:
                relay.finished(_call(function, job, relay))
            except (AnydocsError, OSError) as error:
                relay.send(error)


if __name__ == "__main__":
    _serve()
