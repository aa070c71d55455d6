"""Carrying out what the planner decides, for the server, the command line and `update` alike."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace

from anydocs.builder.report import DOWNLOADING, Report, Watcher
from anydocs.catalog.key import SourceKey
from anydocs.errors import AnydocsError
from anydocs.store.cleanup import clean
from anydocs.store.model import find_model
from anydocs.store.store import Failure
from anydocs.sync.plan import Action, Need, Policy, Reach, Role, Step, next_step, plan
from anydocs.sync.providers import PROVIDERS
from anydocs.sync.providers.base import Task
from anydocs.sync.registry import Registry
from anydocs.sync.source import KnownSource, Wanted
from anydocs.sync.worker import BuildInterruptedError, Worker

OFFLINE = "ANYDOCS_OFFLINE is set, so nothing is downloaded."
_FOR_EVER = -1  # as filelock writes it
_EDIT_WAIT_SECONDS = 5
_TURN = SourceKey("all", "work left behind by commands")


@dataclass(frozen=True)
class Status:
    busy: str = ""  # what is being fetched or built just now
    last_error: str = ""  # why something in scope is missing or old


class Runner:
    """May be used from any thread. With `separate`, builds run in another process."""

    def __init__(self, registry: Registry, *, separate: bool) -> None:
        self.registry = registry
        self.asked: frozenset[SourceKey] = frozenset()  # what calls are waiting for, which goes first
        self._settings = registry.settings
        self._separate = separate
        self._activities: dict[int, str] = {}  # by thread
        self._behind: dict[SourceKey, Worker] = {}  # the builds in hand that may have to give way
        self._errors: dict[SourceKey, str] = {}
        self._stale: set[SourceKey] = set()
        self._unrecorded: dict[SourceKey, Failure] = {}  # a full disk must not turn backing off into a busy loop

    def policy(self) -> Policy:
        """What the settings say. Callers add who they are."""
        return Policy(offline=self._settings.offline or bool(self._settings.index), sync=self._settings.sync)

    def status(self) -> Status:
        busy = " ".join(dict.fromkeys(filter(None, self._activities.copy().values())))
        slips = [source.error for source in self.registry.inventory().scope.values() if source.private]
        return Status(busy, " ".join(dict.fromkeys(filter(None, [*self._errors.copy().values(), *slips]))))

    def why_stale(self, key: SourceKey) -> str:
        """The failure, if the source is known to have changed and its new text could not be had."""
        return self._errors.get(key, "") if key in self._stale else ""

    def failure_of(self, source_id: str) -> str:
        """Why the last attempt at a source failed, if it did."""
        failures = (self._failure(need) for need in self.needs([source_id]) if need.role is Role.SOURCE)
        return next((failure.message for failure in failures if failure), "")

    def give_way(self, awaited: Collection[SourceKey]) -> None:
        """Interrupt the low-priority build in hand, unless a call waits for it. It is taken up again later."""
        for key, worker in self._behind.copy().items():
            if key not in awaited:
                worker.interrupt()

    def needs(self, only: Collection[str] = ()) -> list[Need]:
        """Of the sources in scope, or of `only` those."""
        wanted = self._wanted(only)
        needs = (need for provider in self.registry.providers.values() for need in provider.needs(wanted))
        return [self._with_failures(need) for need in needs]

    def plan(self, policy: Policy, only: Collection[str] = ()) -> list[Action]:
        needs = self.needs(only)
        self._errors = {need.key: self._error(need) for need in needs}
        self._stale = {need.key for need in needs if need.outdated and need.failures and not need.optional}
        return plan(needs, self._current(policy))

    def due(self, only: Collection[str]) -> list[Action]:
        """What is left to do for those sources. Unlike `plan`, it leaves the status as it is."""
        return plan(self.needs(only), self._current(self.policy()))

    def run(
        self,
        policy: Policy,
        *,
        only: Collection[str] = (),
        chosen: Callable[[Action], bool] = lambda action: True,
        watcher: Watcher | None = None,
    ) -> list[Report]:
        """Take the `chosen` actions until none is left. One failure stops nothing else: it is in the reports."""
        reports = []
        taken: set[object] = set()

        def is_left(action: Action) -> bool:
            return chosen(action) and _attempt(action) not in taken

        environ = self._settings.environ
        with (
            closing(Worker(environ, separate=self._separate)) as usual,
            closing(Worker(environ, separate=True, modest=True)) as modest,
        ):
            while actions := list(filter(is_left, self.plan(policy, only))):
                asked = self.asked
                for action in actions:
                    worker = modest if _is_unawaited(action, policy) else usual
                    try:
                        report = self._take(action, policy, only, worker, _Activity(self._activities, watcher))
                    except BuildInterruptedError:
                        break
                    taken.add(_attempt(action))
                    if report:
                        reports.append(report)
                        if watcher:
                            watcher.finished(report)
                    if action.need.role is not Role.SOURCE or action.need.behind or asked != self.asked:
                        break  # the plan has changed
        if taken:
            self.clean()
        return reports

    def clean(self) -> None:
        inventory = self.registry.inventory()
        in_use = {source.key for source in (*inventory.scope.values(), *inventory.wanted.values())}
        lasting = [kind.origin for kind in PROVIDERS if kind.lasting]
        with suppress(OSError):
            clean(self.registry.store, in_use, lasting_origins=lasting)

    def discard_if_damaged(self, source: KnownSource) -> bool:
        """For a source whose index could not be read. If its file goes, it counts as missing, and is got again."""
        store = self.registry.store
        if source.pointer is None or source.file != store.file_of(source.pointer.entry):
            return False  # a build folder is the user's
        return store.discard_if_damaged(source.pointer.entry)

    def _take(
        self, action: Action, policy: Policy, only: Collection[str], worker: Worker, activity: "_Activity"
    ) -> Report | None:
        need = action.need
        provider = self.registry.providers[need.key.origin]
        name = next((source.id for source in self._wanted(only).sources if source.key == need.key), provider.title)
        activity.begin(provider.activity(name))
        try:
            with ExitStack() as held:
                store = self.registry.store
                if _is_unawaited(action, policy) and not policy.serving:
                    held.enter_context(store.lock(_TURN))  # or each command would add a busy core
                held.enter_context(
                    store.lock(action.lock).acquire(timeout=_lock_seconds(action, self._current(policy)))
                )
                if _is_unawaited(action, policy):
                    self._behind[need.key] = worker
                    held.callback(self._behind.pop, need.key, None)
                task = self._task(action, policy, only, worker, activity)
                if task is None:
                    return None
                need = task.action.need
                report = provider.perform(task)
        except _lock_timeout():
            return None
        except BuildInterruptedError:
            raise
        except Exception as error:  # whatever went wrong, the calls must learn of it and the other sources go on
            report = Report(name, error=_message(error))
        finally:
            activity.end()
        self._record(need, report)
        return replace(report, optional=need.optional) if report else None

    def _task(
        self, action: Action, policy: Policy, only: Collection[str], worker: Worker, watcher: Watcher
    ) -> Task | None:
        """Decided anew under the lock, as another process may have done the work meanwhile."""
        key, wanted = action.need.key, self._wanted(only)
        source = next((source for source in wanted.sources if source.key == key), None)
        needs = self.registry.providers[key.origin].needs(Wanted((source,)) if source else wanted)
        need = next((self._with_failures(need) for need in needs if need.key == key), None)
        if need is None or next_step(need, self._current(policy)) is not action.step:
            return None
        return Task(Action(need, action.step), source, policy, worker, watcher)

    def _wanted(self, only: Collection[str]) -> Wanted:
        in_scope = self.registry.inventory().wanted
        named = only or self._settings.sources
        sources = tuple(source for name, source in in_scope.items() if name in only or not only)
        return Wanted(sources, open_ended=not named or any(name not in in_scope for name in named))

    def _current(self, policy: Policy) -> Policy:
        return replace(policy, has_model=find_model(self._settings) is not None, asked=policy.asked | self.asked)

    def _failure(self, need: Need) -> Failure | None:
        failure = self._unrecorded.get(need.key) or self.registry.store.failure(need.key)
        return failure if failure and failure.fingerprint == need.fingerprint else None

    def _with_failures(self, need: Need) -> Need:
        failure = self._failure(need)
        return replace(need, failures=failure.count, since_failure=abs(time.time() - failure.at)) if failure else need

    def _error(self, need: Need) -> str:
        if need.optional:
            return ""
        if self._settings.offline and need.reach is Reach.NETWORK:
            return "" if need.held or need.convertible or need.role is Role.MODEL else OFFLINE
        failure = self._failure(need) if need.failures else None
        return failure.message if failure else ""

    def _record(self, need: Need, report: Report | None) -> None:
        self._unrecorded.pop(need.key, None)
        failure = None
        if report and report.error:
            failure = Failure(report.failure_sentence, need.fingerprint, need.failures + 1, time.time())
        try:
            self.registry.store.record_failure(need.key, failure)
        except OSError:
            assert failure
            self._unrecorded[need.key] = failure


class _Activity:
    """Keeps a sentence about this thread's work for the status, and passes the progress on."""

    def __init__(self, activities: dict[int, str], watcher: Watcher | None) -> None:
        self._activities = activities
        self._watcher = watcher
        self._thread = threading.get_ident()

    def begin(self, sentence: str) -> None:
        self._activities[self._thread] = sentence

    def end(self) -> None:
        self._activities.pop(self._thread, None)

    def step(self, name: str, stage: str, done: int, total: int) -> None:
        if stage == DOWNLOADING:
            self.begin(f"Downloading {name}: {done / 1e6:.1f} of {total / 1e6:.1f} MB.")
        if self._watcher:
            self._watcher.step(name, stage, done, total)

    def finished(self, report: Report) -> None:
        pass


def _attempt(action: Action) -> object:
    """What a run tries only once. Each stage of a package counts as its own."""
    need = action.need
    step = Step.GET if action.step is Step.REFRESH else action.step
    return need.key, step, need.fingerprint if need.behind else ""


def _is_unawaited(action: Action, policy: Policy) -> bool:
    """Whether it is a package's build that this thread's caller does not wait for."""
    need = action.need
    return need.behind and need.role is Role.SOURCE and not (policy.requested or need.key in policy.asked)


def _lock_seconds(action: Action, policy: Policy) -> float:
    """How long to wait for another process that is at work on the same thing."""
    need = action.need
    if policy.serving and _is_unawaited(action, policy):
        return 0  # there are others to build meanwhile
    if policy.requested or need.hurried or not need.held:
        return _FOR_EVER
    # A server has its next round to try again in. A command has no other chance to see an edit.
    return _EDIT_WAIT_SECONDS if action.is_quick and not policy.serving else 0


def _lock_timeout() -> type[Exception]:
    from filelock import Timeout

    return Timeout


def _message(error: Exception) -> str:
    if isinstance(error, AnydocsError):
        return str(error)
    if isinstance(error, OSError):
        return f"The cache cannot be written: {error}."
    return f"An unexpected {type(error).__name__}: {error}."
