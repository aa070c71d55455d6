"""What a short-lived process asks of the runner: enough for one answer, or everything at once."""

import subprocess
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from anydocs.builder.report import Report, Watcher
from anydocs.catalog.key import SourceKey
from anydocs.errors import ConfigError
from anydocs.process import module_command
from anydocs.sync.plan import Action, Reach, Role, Step
from anydocs.sync.runner import Runner
from anydocs.sync.source import KnownSource


@dataclass
class Update:
    reports: list[Report] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what was not tried, and why
    errors: list[str] = field(default_factory=list)  # descriptions that cannot be read

    @property
    def failed(self) -> bool:
        return bool(self.errors) or any(report.error and not report.optional for report in self.reports)


def provide(runner: Runner, source_ids: Collection[str], watcher: Watcher | None = None) -> None:
    """Get what an answer from those sources, or from all, cannot do without."""
    asked: frozenset[SourceKey] | None = None

    def is_awaited(action: Action) -> bool:
        return action.is_urgent or (action.step is Step.GET and action.need.behind and action.need.key in (asked or ()))

    # A listing may bring the source that was named, or another provider for it.
    while asked != (asked := _keys_of(runner, source_ids)):
        policy = replace(runner.policy(), asked=asked)
        runner.run(policy, only=source_ids, chosen=is_awaited, watcher=watcher)


def provide_whole(runner: Runner, source: KnownSource, watcher: Watcher | None = None) -> None:
    """Get every stage of a package."""
    policy = replace(runner.policy(), asked=frozenset([source.key]))
    runner.run(policy, only=[source.id], chosen=is_stage, watcher=watcher)


def is_stage(action: Action) -> bool:
    return action.need.behind and action.step in (Step.GET, Step.REFRESH)


def list_dependencies(runner: Runner) -> None:
    """Read the project's lock files again if they have changed, as no answer may come from another version."""
    packages = runner.registry.packages
    if packages and not packages.scope.is_current():
        runner.run(runner.policy(), chosen=lambda action: action.need.behind and action.step is Step.LIST)


def leave_rest_running(runner: Runner, source_ids: Collection[str]) -> None:
    """Whatever else is due is left to a process of its own."""
    if runner.plan(runner.policy(), source_ids):
        command = [*module_command(), "update", "--if-due", *source_ids]
        nowhere = subprocess.DEVNULL
        process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
        threading.Thread(target=process.wait, daemon=True).start()  # reaps it, should this process outlive it


def update(
    runner: Runner, source_ids: Collection[str] = (), *, force: bool = False, watcher: Watcher | None = None
) -> Update:
    """Refresh those sources, or all in scope, whether or not it is time. Raises ConfigError for an unknown id."""
    registry, result = runner.registry, Update()
    list_dependencies(runner)
    for name, source in registry.inventory().scope.items():
        if name in source_ids or not source_ids:
            runner.discard_if_damaged(source)
    policy = replace(runner.policy(), requested=True, force=force)
    result.reports = runner.run(policy, only=source_ids, watcher=watcher)
    runner.clean()
    inventory = registry.inventory()
    order = {name: number for number, name in enumerate(inventory.scope)}
    result.reports.sort(key=lambda report: order.get(report.id, -1))
    said = " ".join(report.error for report in result.reports)
    errors = (error for name, error in inventory.errors.items() if name in source_ids or not source_ids)
    result.errors = [error for error in errors if error not in said]
    if (unknown := [name for name in source_ids if name not in inventory.scope]) and not result.failed:
        raise ConfigError(f"There is no source {unknown[0]!r}. The sources are: {', '.join(inventory.scope)}.")
    if registry.settings.index:
        result.remarks.append("ANYDOCS_INDEX is served as it stands; a new build there is picked up at once.")
    elif policy.offline:
        needs = runner.needs(source_ids)
        if any(need.reach is Reach.NETWORK and need.role is not Role.MODEL for need in needs):
            result.remarks.append("ANYDOCS_OFFLINE is set, so neither the release nor any site was asked.")
    return result


def _keys_of(runner: Runner, source_ids: Collection[str]) -> frozenset[SourceKey]:
    inventory = runner.registry.inventory()
    wanted = inventory.wanted
    if not source_ids and not any(source.ready for source in inventory.scope.values()):
        # With nothing to answer from, all is waited for, short of crawling others' sites.
        crawled = {need.key for need in runner.needs() if need.fallback}
        return frozenset(source.key for source in wanted.values() if not source.pin) - crawled
    return frozenset(wanted[name].key for name in source_ids if name in wanted)
