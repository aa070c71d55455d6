"""The policy for fetching and building, as a table: no files and no network."""

import pytest

from anydocs.catalog.key import SourceKey
from anydocs.sync.plan import DAY, HOUR, Need, Policy, Reach, Role, Step, plan

KEY = SourceKey("own", "docs")
ASKED = {"asked": frozenset([KEY])}
MANIFEST = {"role": Role.LISTING, "held": True}
SITE = {"held": True, "costly": True}
EDITED = {"held": True, "reach": Reach.FILES, "outdated": True}
MANUAL = {"sync": "manual"}

POLICY = {
    "what is missing is got": ({}, {}, Step.GET),
    "what is held stays": ({"held": True}, {}, None),
    "what is outdated is refreshed": ({"held": True, "outdated": True}, {}, Step.REFRESH),
    "an edit is indexed": (EDITED, {}, Step.REFRESH),
    "a missing manifest is fetched": ({"role": Role.LISTING}, {}, Step.LIST),
    "a missing model is fetched": ({"role": Role.MODEL}, {}, Step.GET_MODEL),
    "a fresh manifest stays": (MANIFEST | {"age": HOUR - 1}, {}, None),
    "a start asks hourly": (MANIFEST | {"age": HOUR}, {}, Step.LIST),
    "a running server does not": (MANIFEST | {"age": DAY - 1}, {"starting": False}, None),
    "it asks daily": (MANIFEST | {"age": DAY}, {"starting": False}, Step.LIST),
    "a site is not read at each start": (SITE | {"age": DAY - 1}, {}, None),
    "it is read daily": (SITE | {"age": DAY}, {}, Step.REFRESH),
    "an interval holds for a site": (SITE | {"age": 60}, {"sync": 60}, Step.REFRESH),
    "and for a manifest": (MANIFEST | {"age": 2 * HOUR}, {"sync": 6 * HOUR}, None),
    "but not for others' sites": (SITE | {"age": HOUR, "fallback": True}, {"sync": 60, "serving": True}, None),
    "manual gets what is missing": ({}, MANUAL, Step.GET),
    "manual leaves what is old": (MANIFEST | {"age": 99 * DAY}, MANUAL, None),
    "manual leaves what is outdated": ({"held": True, "outdated": True}, MANUAL, None),
    "update overrides manual": ({"held": True}, MANUAL | {"requested": True}, Step.REFRESH),
    "offline fetches nothing": ({}, {"offline": True}, None),
    "even for update": ({"held": True}, {"offline": True, "requested": True}, None),
    "offline still reads files": (EDITED, {"offline": True}, Step.REFRESH),
    "and this machine's sites": ({"reach": Reach.LOOPBACK}, {"offline": True}, Step.GET),
    "an old format is converted": ({"convertible": True}, MANUAL | {"offline": True}, Step.CONVERT),
    "a command does not crawl unasked": ({"fallback": True}, {}, None),
    "it does when the source is named": ({"fallback": True}, ASKED, Step.GET),
    "a server does": ({"fallback": True}, {"serving": True}, Step.GET),
    "vectors follow words": ({"held": True, "lacks_vectors": True}, {"has_model": True}, Step.ADD_VECTORS),
    "once the model is here": ({"held": True, "lacks_vectors": True}, {}, None),
    "and after an edit": (EDITED | {"lacks_vectors": True}, {"has_model": True}, Step.REFRESH),
    "a failure rests": ({"failures": 1, "since_failure": 299}, {}, None),
    "for five minutes": ({"failures": 1, "since_failure": 300}, {}, Step.GET),
    "then twice as long": ({"failures": 3, "since_failure": 1199}, {}, None),
    "at most a day": ({"failures": 5000, "since_failure": DAY}, {}, Step.GET),
    "or the interval": ({"failures": 9, "since_failure": 60}, {"sync": 60}, Step.GET),
    "a caller shortens the rest": ({"failures": 9, "since_failure": 15}, ASKED, Step.GET),
    "but cannot end it": ({"failures": 1, "since_failure": 1}, ASKED, None),
    "update ends it": ({"failures": 9, "since_failure": 0}, {"requested": True}, Step.GET),
}


@pytest.mark.parametrize(("need", "policy", "step"), POLICY.values(), ids=POLICY)
def test_the_policy(need, policy, step):
    steps = [action.step for action in plan([Need(key=KEY, **need)], Policy(**policy))]
    assert steps == ([step] if step else [])


NEEDS = {
    "vectors": {"held": True, "lacks_vectors": True},
    "old": {"held": True, "outdated": True},
    "model": {"role": Role.MODEL},
    "missing": {},
    "docs": {},
    "manifest": {"role": Role.LISTING},
}


def planned(**policy):
    needs = [Need(key=SourceKey("own", name), **need) for name, need in NEEDS.items()]
    return [action.need.key.name for action in plan(needs, Policy(has_model=True, **policy))]


def test_what_a_call_waits_for_goes_first_and_vectors_go_last():
    assert planned(**ASKED) == ["manifest", "docs", "missing", "model", "old", "vectors"]


def test_update_gets_the_model_before_it_builds():
    assert planned(requested=True)[:3] == ["manifest", "model", "missing"]


def test_with_manual_one_missing_source_refreshes_no_other():
    assert "old" not in planned(sync="manual")
