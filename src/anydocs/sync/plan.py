"""The one place that decides what to fetch or build, and when. Pure: needs and a policy in, actions out."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from math import inf

from anydocs.catalog.key import SourceKey

HOUR = 3600
DAY = 24 * HOUR
FIRST_REST_SECONDS = 300  # after one failure; each further one doubles it, up to a day
ASKED_REST_SECONDS = 15  # for what is missing while somebody waits for it
_MOST_DOUBLINGS = 10


class Role(Enum):
    LISTING = auto()  # an origin's list of sources, such as a release's manifest
    SOURCE = auto()
    MODEL = auto()


class Reach(Enum):
    """How far getting something goes."""

    FILES = auto()
    LOOPBACK = auto()
    NETWORK = auto()


class Step(IntEnum):
    """In the order in which they are taken: first whatever gives something to search."""

    CONVERT = auto()  # an index of an earlier format
    LIST = auto()
    GET = auto()
    GET_MODEL = auto()
    REFRESH = auto()
    ADD_VECTORS = auto()


@dataclass(frozen=True, kw_only=True)
class Need:
    """Something that is wanted, and what is held of it."""

    key: SourceKey
    role: Role = Role.SOURCE
    reach: Reach = Reach.NETWORK
    held: bool = False
    convertible: bool = False  # it is held in an earlier format
    outdated: bool = False  # something newer is known of: an edit, a later release, a fix to the indexer
    incomplete: bool = False  # what is held is an early stage of it
    age: float | None = None  # seconds since its origin was asked; None where `outdated` tells all
    costly: bool = False  # asking means reading a whole site, so it is done daily and not at each start
    fallback: bool = False  # others' sites, read here for want of a release
    optional: bool = False  # all works without it, so its failure is no fault
    behind: bool = False  # one of many that are built in turn at low priority, and waited for only when named
    hurried: bool = False  # a call waits for all its stages
    favoured: bool = False  # it has been searched
    lacks_vectors: bool = False
    fingerprint: str = ""  # of what it would be made from now
    failures: int = 0
    since_failure: float = inf


@dataclass(frozen=True, kw_only=True)
class Policy:
    offline: bool = False
    sync: str | int = "startup"  # "startup", "manual", or seconds between refreshes
    starting: bool = True  # the process is new
    serving: bool = False  # it stays up, so it may take minutes over something that nobody asked for
    has_model: bool = False
    asked: frozenset[SourceKey] = frozenset()  # what a call is waiting for
    requested: bool = False  # by `update`: everything, now
    force: bool = False


@dataclass(frozen=True)
class Action:
    need: Need
    step: Step

    @property
    def lock(self) -> SourceKey:
        """Vectors take minutes, and have a lock of their own so that an edit need not wait for them."""
        key = self.need.key
        return SourceKey(key.origin, f"{key.name} vectors") if self.step is Step.ADD_VECTORS else key

    @property
    def is_quick(self) -> bool:
        """Quick actions have a thread of their own, so that an edit never waits for a slow host or for vectors."""
        if self.need.behind:
            return False
        return self.step is Step.CONVERT or (self.need.reach is Reach.FILES and self.step is not Step.ADD_VECTORS)

    @property
    def is_urgent(self) -> bool:
        """Whether an answer would be missing or wrong without it. A command waits for these alone."""
        return self.is_quick or not (self.need.held or self.need.optional)


def plan(needs: Iterable[Need], policy: Policy) -> list[Action]:
    """In the order in which to take them."""
    actions = [Action(need, step) for need in needs if (step := next_step(need, policy))]

    def order(action: Action) -> tuple[float, ...]:
        need = action.need
        # Whoever runs `update` waits to the end anyway, so each source is built once, with its vectors.
        model_first = policy.requested and action.step is Step.GET_MODEL
        is_hurried = need.hurried and action.step is not Step.ADD_VECTORS
        turn = Step.LIST + 0.5 if model_first or is_hurried else action.step
        is_far = need.behind and need.reach is not Reach.FILES
        return turn, need.key not in policy.asked, is_far, not need.favoured

    return sorted(actions, key=order)


def next_step(need: Need, policy: Policy) -> Step | None:
    if _rests(need, policy):
        return None
    if need.convertible and not need.held:
        return Step.CONVERT
    if _may_fetch(need, policy) and (not need.held or _is_due(need, policy)):
        if need.role is Role.SOURCE:
            return Step.REFRESH if need.held else Step.GET
        return Step.LIST if need.role is Role.LISTING else Step.GET_MODEL
    if need.held and need.lacks_vectors and policy.has_model:
        return Step.ADD_VECTORS
    return None


def _may_fetch(need: Need, policy: Policy) -> bool:
    if policy.offline and need.reach is Reach.NETWORK:
        return False
    return not need.fallback or policy.serving or policy.requested or need.key in policy.asked


def _is_due(need: Need, policy: Policy) -> bool:
    if policy.requested or need.incomplete:
        return True
    if policy.sync == "manual":
        return False
    return need.outdated or (need.age is not None and need.age >= _lifetime(need, policy))


def _lifetime(need: Need, policy: Policy) -> int:
    if isinstance(policy.sync, int):
        return max(policy.sync, DAY) if need.fallback else policy.sync
    return HOUR if policy.starting and not need.costly else DAY


def _rests(need: Need, policy: Policy) -> bool:
    """Whether it is too soon after a failure."""
    if not need.failures or policy.requested:
        return False
    is_asked = need.key in policy.asked if need.role is Role.SOURCE else bool(policy.asked)
    if need.hurried or (is_asked and not need.held and not need.fallback):
        return need.since_failure < ASKED_REST_SECONDS
    rest = FIRST_REST_SECONDS << min(need.failures - 1, _MOST_DOUBLINGS)
    return need.since_failure < min(rest, _lifetime(need, policy) if isinstance(policy.sync, int) else DAY)
