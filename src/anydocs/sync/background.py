"""Keeping a server's sources here and fresh, beside its calls and never in their way."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from anydocs import embedding
from anydocs.catalog.key import SourceKey
from anydocs.store.model import find_model
from anydocs.sync.commands import is_stage
from anydocs.sync.plan import ASKED_REST_SECONDS, Action, Reach, Role, Step
from anydocs.sync.runner import Runner

WAIT_SECONDS = 5  # how long a call waits for its index
_QUIET_START_SECONDS = 2  # a warm start has better things to do than import a downloader
_QUICK_ROUND_SECONDS = 1
_SLOW_ROUND_SECONDS = 60
_PACKAGE_ROUND_SECONDS = 5  # a call looks at the lock files itself
_HANDSHAKE_SECONDS = 0.1  # parsing them at once would hold up a server's first replies
_GIVE_WAY_SECONDS = 0.5  # most builds end sooner than a new worker would start
_REST_FACTOR = 20  # looking for edits takes at most a twentieth of one core, however large the folders


@dataclass
class _Lane:
    """A thread that takes the quick actions, the slow ones, or those of packages."""

    takes: Callable[[Action], bool]
    round_seconds: float
    wake: threading.Event = field(default_factory=threading.Event)
    working: bool = False

    def rouse(self) -> None:
        self.working = True
        self.wake.set()


def _is_slow(action: Action) -> bool:
    return not (action.is_quick or action.need.behind)


def _is_waited_for(action: Action) -> bool:
    return is_stage(action) and (action.need.hurried or (action.step is Step.GET and action.need.reach is Reach.FILES))


class Background:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._settings = runner.registry.settings
        interval = self._settings.sync if isinstance(self._settings.sync, int) else _SLOW_ROUND_SECONDS
        self._quick = _Lane(lambda action: action.is_quick, _QUICK_ROUND_SECONDS)
        self._slow = _Lane(_is_slow, min(interval, _SLOW_ROUND_SECONDS))
        has_project = runner.registry.project.folder is not None
        self._behind = _Lane(
            lambda action: action.need.behind, _PACKAGE_ROUND_SECONDS if has_project else _SLOW_ROUND_SECONDS
        )
        self._started_at = self._asked_at = time.monotonic()
        self._stopped = False

    def start(self) -> None:
        scope = self._runner.registry.inventory().scope
        lacks_anything = self._runner.registry.inventory().missing or not scope or self._lacks_model()
        for lane in (self._quick, self._slow, self._behind):
            if lacks_anything or lane is self._behind:
                lane.rouse()
            threading.Thread(target=self._keep_fresh, args=(lane,), name="refresh", daemon=True).start()

    def stop(self) -> None:
        """The action in hand is finished first."""
        self._stopped = True
        self.rouse()

    def ask_for(self, keys: Collection[SourceKey]) -> None:
        """Have those packages built before all others, even one that is in hand."""
        self._behind.rouse()
        if not self._runner.asked.issuperset(keys):
            self._runner.asked |= frozenset(keys)
            timer = threading.Timer(_GIVE_WAY_SECONDS, self._give_way, [keys])
            timer.daemon = True
            timer.start()

    def rouse(self) -> None:
        self._rouse()
        self._behind.rouse()

    def wait_seconds(self, source_ids: Collection[str] = ()) -> float:
        """How long a call on those sources, or on all, should wait for work in hand. It may set that work off."""
        inventory = self._runner.registry.inventory()
        named = [name for name in source_ids if name in inventory.scope]
        missing = [name for name in inventory.missing if name in named or not named]
        keys = frozenset(inventory.wanted[name].key for name in missing)
        now = time.monotonic()
        if not keys <= self._runner.asked or (keys and now - self._asked_at > ASKED_REST_SECONDS):
            packages = {source.key for source in inventory.packages if not source.ready}
            self._runner.asked, self._asked_at = keys | (self._runner.asked & packages), now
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

    def _give_way(self, keys: Collection[SourceKey]) -> None:
        asked = self._runner.asked
        source_ids = [source.id for source in self._runner.registry.inventory().packages if source.key in asked]
        stages = list(filter(is_stage, self._runner.due(source_ids))) if source_ids else []
        lacking = {action.need.key for action in stages if action.need.hurried or not action.need.held}
        awaited = {action.need.key for action in stages if _is_waited_for(action)}
        if lacking.intersection(keys):  # a download that was named gives way only to what a call is waiting for
            self._runner.give_way(awaited or lacking)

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
        if lane is self._behind:
            time.sleep(_HANDSHAKE_SECONDS)
        while True:
            lane.wake.wait(rest)
            lane.wake.clear()
            if self._stopped:
                return
            started = time.thread_time()
            try:
                reports = self._runner.run(policy, chosen=lambda action: lane.takes(action) and not self._stopped)
            except Exception:  # the next round must come
                logging.getLogger(__name__).exception("A refresh failed")
                reports = []
            if reports and lane is not self._slow:
                self._slow.rouse()  # vectors or a package's site may be due now
            if policy.starting and lane is self._slow:
                self._runner.clean()  # which also marks the sources in scope as used
            if not lane.wake.is_set():
                lane.working = False
            policy = replace(policy, starting=False)
            rest = max(lane.round_seconds, 0 if reports else (time.thread_time() - started) * _REST_FACTOR)
