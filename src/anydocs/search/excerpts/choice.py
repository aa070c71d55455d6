"""Which sentences, rows and examples of the hits to quote, within one budget for the whole reply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from anydocs.catalog.symbol import own_name
from anydocs.index.rows import LocatedPassage
from anydocs.index.schema import ANY_CODE
from anydocs.search.excerpts.belonging import size_of, with_companions
from anydocs.search.excerpts.stretch import Stretch
from anydocs.search.excerpts.writing import MAX_UNIT_BYTES, excerpt
from anydocs.search.grouping import Group, in_page_order
from anydocs.search.names import Entry, declaration
from anydocs.search.query import Query
from anydocs.search.reading import Hit
from anydocs.search.sentences import answer_chances
from anydocs.text.blocks import Kind
from anydocs.text.definitions import defines, mentions
from anydocs.text.units import CODE, ROW

QUOTED_HITS = 8
MAX_DEFINITION_BYTES = 2400
ENTRY_BYTES = 1300
_ENTRY_DOC_BYTES = 400  # however long its signature is
WORTH_A_BYTE = 0.000095  # the least chance of holding the answer that pays for a byte
PACKAGE_WORTH_A_BYTE = 0.000038  # lower, as an entry says its point in a line, and words alone are less sure
SHORT_SECTION_BYTES = 600  # the best section is given whole up to this size
SHORT_RECIPE_BYTES = 2400  # or up to this, if an example in it is likely the answer: its other steps are needed too
RECIPE_CHANCE = 0.25
SCRAP_BYTES = 30  # a quote that joins no other is harder to read, and counts as this much longer
_SIGNATURE_BYTES = 500
_LEADER_BYTES = 250  # for each of the products that are compared
_JOINT_BYTES = 4  # a unit's indent, line end and share of the marks
_FENCE_BYTES = 16
_HEADING_EXTRA_CHARS = 3  # such as "--" or "()" around a name


@dataclass(eq=False)
class Selection:
    """What is quoted under one ref."""

    group: Group
    language: str = ""
    is_best: bool = False
    unit_bytes: int = MAX_UNIT_BYTES
    units: set[int] = field(default_factory=set)
    chances: dict[int, list[float]] = field(default_factory=dict)  # by passage id, for each of its units

    @cached_property
    def stretch(self) -> Stretch:
        """Fetched only for a hit that may be quoted."""
        return Stretch(self.group, self.language, is_best=self.is_best)

    @property
    def start(self) -> LocatedPassage:
        """Where a read must start to show all that is quoted."""
        place = in_page_order(self.group)[0].place
        quoted = [self.stretch.passage_of[unit] for unit in self.units]
        return place._replace(passage=min([place.passage, *quoted], key=lambda passage: passage.id))

    def lines(self) -> list[str]:
        return excerpt(self.stretch, self.units, unit_bytes=self.unit_bytes) if self.units else []

    def chance_of(self, unit: int) -> float:
        passage = self.stretch.passage_of[unit].id
        offset = unit - self.stretch.first_unit[passage]
        return self.chances[passage][offset] if passage in self.chances and offset >= 0 else 0

    def cost_of(self, units: Iterable[int]) -> int:
        """About how many bytes they take in a reply."""
        size = 0
        for number in units:
            unit = self.stretch.units[number]
            length = len(unit.text.encode())
            if unit.kind == CODE:
                size += length + 2 * unit.text.count("\n") + _JOINT_BYTES
                if number == self.stretch.units_of[self.stretch.block_of[number]][0]:
                    size += _FENCE_BYTES
            else:
                size += min(length, self.unit_bytes) + _JOINT_BYTES
        return size


class _Option(NamedTuple):
    chance: float
    size: int
    selection: Selection
    passage: int
    offset: int  # of the unit in its passage

    @property
    def unit(self) -> int:
        return self.selection.stretch.first_unit[self.passage] + self.offset


class _Budget:
    """The bytes that are left, and what has been quoted, which is not quoted again."""

    def __init__(self, size: int) -> None:
        self.left = size
        self._seen: set[str] = set()

    def take(self, selection: Selection, units: Iterable[int], *, worth: float = 0, always: bool = False) -> None:
        """Quote the units with their companions, if they fit and each byte has that `worth`."""
        stretch, wanted = selection.stretch, set(units) - selection.units
        if not wanted:
            return
        if not always and all(self._identity(stretch, unit) in self._seen for unit in wanted):
            return
        new = with_companions(stretch, wanted) - selection.units
        cost = selection.cost_of(new)
        joins = any(unit - 1 in selection.units or unit + 1 in selection.units for unit in new)
        burden = cost if joins else cost + SCRAP_BYTES
        if always or (cost <= self.left and sum(map(selection.chance_of, new)) >= worth * burden):
            selection.units |= new
            self._seen.update(self._identity(stretch, unit) for unit in new)
            self.left -= cost

    @staticmethod
    def _identity(stretch: Stretch, unit: int) -> str:
        """Two examples that share some lines are still two."""
        is_code = stretch.units[unit].kind == CODE
        block = stretch.blocks[stretch.block_of[unit]]
        return f"{hash(block.text)} {stretch.units[unit].text}" if is_code else stretch.units[unit].text


def choose(groups: Sequence[Group], query: Query, size: int, *, leaders: int = 1) -> list[Selection]:
    """For each group, the likeliest answers for their length. The first `leaders` are quoted whatever their chance."""
    language = "" if query.code == ANY_CODE else query.code
    selections = [Selection(group, language, is_best=group is groups[0]) for group in groups]
    worth = PACKAGE_WORTH_A_BYTE if groups and groups[0][0].index.summary.release else WORTH_A_BYTE
    options = _options(selections[:QUOTED_HITS], query, worth, leaders=selections[:leaders])
    budget = _Budget(size)
    for leader in selections[:leaders]:
        own = sorted((option for option in options if option.selection is leader), key=lambda option: -option.chance)
        for option in own:
            budget.take(leader, [option.unit], always=not leader.units and budget.left > 0)
            if leaders == 1 or leader.cost_of(leader.units) >= _LEADER_BYTES:
                break
    best = selections[0] if selections and selections[0].units and not query.code else None
    if best:
        budget.take(best, _essentials(best.stretch))
        budget.take(best, _whole_section(best.stretch, SHORT_SECTION_BYTES))
        if _chance_of_code(best) >= RECIPE_CHANCE:
            budget.take(best, _whole_section(best.stretch, SHORT_RECIPE_BYTES))
    for option in sorted(options, key=lambda option: -option.chance / (option.size + SCRAP_BYTES)):
        least_burden = option.size if option.selection.units else option.size + SCRAP_BYTES
        if option.chance >= worth * least_burden:
            budget.take(option.selection, [option.unit], worth=worth)
    return [selection for selection in selections if not (best and _is_covered(selection, best))]


def _chance_of_code(selection: Selection) -> float:
    return sum(selection.chance_of(n) for n, unit in enumerate(selection.stretch.units) if unit.kind == CODE)


def _is_covered(selection: Selection, best: Selection) -> bool:
    """Whether it has nothing to add, since the best hit quotes all of its passages."""
    if selection is best or selection.units or selection.group[0].index is not best.group[0].index:
        return False
    passages = {hit.place.passage.id for hit in selection.group}
    units = {n for n, passage in enumerate(best.stretch.passage_of) if passage.id in passages}
    return bool(units) and units <= best.units


def definition(hit: Hit, name: str) -> Selection:
    """The row, item or term that defines `name`, or the start of a section that is headed by it. It may be empty."""
    selection = Selection([hit], is_best=True, unit_bytes=MAX_DEFINITION_BYTES)
    heading = hit.place.section.heading
    is_only_the_name = len(heading) <= len(name) + _HEADING_EXTRA_CHARS and mentions(heading, name)
    parts = hit.parts
    for offset, unit in enumerate(hit.units):
        is_term = parts[unit.part].shape.kind is Kind.TERM and mentions(unit.text, name)
        line = f"| {unit.text} |" if unit.kind == ROW else unit.text
        if unit.opens and unit.kind != CODE and (is_term or defines(line, name)):
            stretch = selection.stretch
            first = stretch.first_unit[hit.place.passage.id] + offset
            wanted = [n for n in stretch.units_in(stretch.inside(stretch.block_of[first])) if n >= first]
            break
    else:
        if not (hit.signals.opens_section and is_only_the_name):
            return selection
        wanted = _whole_section(selection.stretch, MAX_DEFINITION_BYTES) or list(range(len(hit.units)))
    budget = _Budget(MAX_DEFINITION_BYTES)
    for number in wanted:
        budget.take(selection, [number], always=not selection.units)
    return selection


def entry_opening(hit: Hit, entry: Entry) -> Selection:
    """An entry's signature and the start of its doc; or its one line, if that is all it has."""
    selection = Selection([hit], is_best=True)
    stretch = selection.stretch
    wanted = list(range(stretch.first_unit[hit.place.passage.id], len(stretch.units)))
    name = own_name(entry.symbol.name)
    if not entry.has_own_page and hit.place.section.anchor != name:
        code = [unit for unit in wanted if stretch.units[unit].kind == CODE]
        if declaring := [unit for unit in code if declaration(name).search(stretch.units[unit].text)]:
            selection.units.add(declaring[-1])
            return selection
    budget = _Budget(ENTRY_BYTES)
    for count, unit in enumerate(wanted):
        budget.take(selection, [unit], always=not count)
        budget.left = max(budget.left, _ENTRY_DOC_BYTES) if not count else budget.left
        if unit not in selection.units and stretch.units[unit].kind != CODE:
            break
    budget.take(selection, _essentials(stretch), always=True)
    return selection


def _options(
    selections: Sequence[Selection], query: Query, worth: float, *, leaders: Sequence[Selection]
) -> list[_Option]:
    """The units that may be worth their bytes, and all of the leaders'. Sets each selection's chances."""
    hits = [(selection, hit) for selection in selections for hit in selection.group]
    chances = iter(answer_chances([hit for _, hit in hits], query))
    options = []
    for selection, hit in hits:
        passage = hit.place.passage.id
        own = selection.chances[passage] = [next(chances) for _ in hit.units]
        leads = selection in leaders
        for offset, chance in enumerate(own):
            size = min(len(hit.units[offset].text), MAX_UNIT_BYTES) + _JOINT_BYTES
            if leads or chance >= worth * size:
                options.append(_Option(chance, size, selection, passage, offset))
    return options


def _essentials(stretch: Stretch) -> list[int]:
    """The signature or synopsis that a section opens with, and any notice that its subject is deprecated."""
    units = []
    if stretch.opens_section and stretch.units and stretch.units[0].kind == CODE:
        signature = stretch.units_of[stretch.block_of[0]]
        if size_of(stretch, signature) <= _SIGNATURE_BYTES:
            units += signature
    for number, block in enumerate(stretch.blocks):
        if block.kind is Kind.CALLOUT and not block.depth and block.label.lower().startswith("deprecat"):
            units += stretch.units_of[number][:1]
    return units


def _whole_section(stretch: Stretch, limit: int) -> list[int]:
    """Nothing, unless the section is that short. Tabs that repeat an example in another language are left out."""
    units = [unit for unit, passage in enumerate(stretch.passage_of) if not passage.variant]
    is_all_here = stretch.opens_section and stretch.ends_section
    return units if is_all_here and size_of(stretch, units) <= limit else []
