"""A Python package's API, read from its source and stubs. Nothing of it is imported or run."""

from collections.abc import Callable, Collection

from anydocs.catalog.symbol import Api
from anydocs.packages.api.python.library import Library
from anydocs.packages.api.python.naming import Naming
from anydocs.packages.api.python.symbols import SymbolMaker
from anydocs.packages.contents import Contents

_NAMED_IN_A_NOTE = 5


def read_api(contents: Contents, related: Callable[[str], Contents | None]) -> Api:
    """`related` opens another package by its import name, for what is re-exported or inherited from there."""
    library = Library(contents, related)
    try:
        naming = Naming(library, contents.import_names)
        symbols = SymbolMaker(library, naming).symbols()
    except RecursionError:
        return Api("python", notes=["The API was not read: its imports or bases lead hundreds of steps deep"])
    own = library.own
    compiled = {module.name for module in naming.modules} & own.compiled - {*own.sources, *own.stubs}
    gaps = {
        "Python files that could not be read in full": library.unread,
        "Compiled modules with no stub, whose API cannot be read": compiled,
        "Names with no details, as their definitions are compiled, computed or in a missing package": naming.unresolved,
    }
    return Api("python", symbols, [f"{what}: {_some(names)}" for what, names in gaps.items() if names])


def _some(names: Collection[str]) -> str:
    named = ", ".join(sorted(names)[:_NAMED_IN_A_NOTE])
    return named if len(names) <= _NAMED_IN_A_NOTE else f"{named} and {len(names) - _NAMED_IN_A_NOTE} more"
