"""Keeping a server's sources here and fresh, beside its calls and never in their way."""

import logging
import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from anydocs import embedding
from anydocs.store.model import find_model
from anydocs.sync.plan import ASKED_REST_SECONDS, Role
from anydocs.sync.runner import Runner

WAIT_SECONDS = 5  # how long a call waits for its index
_QUIET_START_SECONDS = 2  # a warm start has better things to do than import a downloader
_QUICK_ROUND_SECONDS = 1
_SLOW_ROUND_SECONDS = 60
_REST_FACTOR = 20  # looking for edits takes at most a twentieth of one core, however large the folders


@dataclass
class _Lane:
    """A thread that takes either the quick actions or the slow ones."""

    quick: bool
    round_seconds: float
    wake: threading.Event = field(default_factory=threading.Event)
    working: bool = False

    def rouse(self) -> None:
        self.working = True
        self.wake.set()


class Background:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._settings = runner.registry.settings
        interval = self._settings.sync if isinstance(self._settings.sync, int) else _SLOW_ROUND_SECONDS
        self._quick = _Lane(quick=True, round_seconds=_QUICK_ROUND_SECONDS)
        self._slow = _Lane(quick=False, round_seconds=min(interval, _SLOW_ROUND_SECONDS))
        self._started_at = self._asked_at = time.monotonic()
        self._stopped = False

    def start(self) -> None:
        scope = self._runner.registry.inventory().scope
        lacks_anything = not all(source.ready for source in scope.values()) or not scope or self._lacks_model()
        for lane in (self._quick, self._slow):
            if lacks_anything:
                lane.rouse()
            threading.Thread(target=self._keep_fresh, args=(lane,), name="refresh", daemon=True).start()

    def stop(self) -> None:
        """The action in hand is finished first."""
        self._stopped = True
        self._rouse()

    def wait_seconds(self, source_ids: Collection[str] = ()) -> float:
        """How long a call on those sources, or on all, should wait for work in hand. It may set that work off."""
        inventory = self._runner.registry.inventory()
        named = [name for name in source_ids if name in inventory.scope]
        missing = [name for name in named or inventory.scope if not inventory.scope[name].ready]
        keys = frozenset(inventory.wanted[name].key for name in missing)
        now = time.monotonic()
        if not keys <= self._runner.asked or (keys and now - self._asked_at > ASKED_REST_SECONDS):
            self._runner.asked, self._asked_at = keys, now
            self._rouse()
        if not (self._quick.working or self._slow.working) or not (missing or self._lacks_model()):
            return 0
        if missing and (named or len(missing) == len(inventory.scope)):
            return WAIT_SECONDS
        return max(0, self._started_at + WAIT_SECONDS - now)  # there is something to answer from

    def awaits_listing(self) -> bool:
        """Whether the sources in scope are still a guess: a release of the user's own may have any."""
        if not (self._slow.working and self._settings.release_url) or self._settings.sources:
            return False
        return any(need.role is Role.LISTING and not need.held for need in self._runner.needs())

    def _rouse(self) -> None:
        self._quick.rouse()
        self._slow.rouse()

    def _lacks_model(self) -> bool:
        scope = self._runner.registry.inventory().scope
        is_used = any(source.summary.vectors for source in scope.values())
        return is_used and embedding.available() and find_model(self._settings) is None

    def _keep_fresh(self, lane: _Lane) -> None:
        policy = replace(self._runner.policy(), serving=True)
        rest: float = min(lane.round_seconds, _QUIET_START_SECONDS)
        while True:
            lane.wake.wait(rest)
            lane.wake.clear()
            if self._stopped:
                return
            started = time.thread_time()
            try:
                reports = self._runner.run(policy, chosen=lambda action: action.is_quick == lane.quick)
            except Exception:  # the next round must come
                logging.getLogger(__name__).exception("A refresh failed")
                reports = []
            if reports and lane.quick:
                self._slow.rouse()  # vectors may be due now
            if policy.starting and not lane.quick:
                self._runner.clean()  # which also marks the sources in scope as used
            if not lane.wake.is_set():
                lane.working = False
            policy = replace(policy, starting=False)
            rest = max(lane.round_seconds, 0 if reports else (time.thread_time() - started) * _REST_FACTOR)
