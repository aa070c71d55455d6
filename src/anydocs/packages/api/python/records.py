"""What one file says, before any name in it is followed to another."""

from dataclasses import dataclass, field

from anydocs.catalog.symbol import Parameter, SymbolKind


@dataclass(frozen=True, slots=True)
class Signature:
    """Of a function or one of its overloads."""

    opening: str  # `async def name[T]`
    written: tuple[str, ...]  # each parameter, with `self`, `/` and `*`
    returns: str
    parameters: tuple[Parameter, ...]  # with `self`
    docs: tuple[str, ...] = ()  # from `Annotated[..., Doc()]`, as entries of a Google-style section


@dataclass(eq=False, slots=True)
class Definition:
    """A class, function or variable. Expressions are as the source writes them."""

    name: str
    kind: SymbolKind
    module: str
    path: str
    doc: str = ""
    deprecated: str | None = None
    decorators: tuple[str, ...] = ()
    overloads: tuple[Signature, ...] = ()
    implementation: Signature | None = None
    deprecated_parameters: dict[str, str] = field(default_factory=dict)
    heading: str = ""  # of a class or a `type` statement
    bases: tuple[str, ...] = ()
    members: dict[str, "Definition"] = field(default_factory=dict)
    annotation: str = ""
    value: str = ""
    is_field: bool = False  # of a named tuple, which has no annotation to show it
    on_instance: bool = False  # it is only assigned to `self`

    @property
    def signatures(self) -> tuple[Signature, ...]:
        return self.overloads or ((self.implementation,) if self.implementation else ())

    @property
    def is_variable(self) -> bool:
        return not self.signatures and not self.heading


@dataclass(frozen=True, slots=True)
class Import:
    module: str
    name: str = ""  # empty for the module itself
    explicit: bool = False  # `import x as x`, or a linter was told that it is unused on purpose
    typing_only: bool = False


@dataclass(frozen=True, slots=True)
class LazyName:
    """A name that a module's `__getattr__` answers to."""

    places: tuple[Import, ...]  # where it may come from
    deprecated: str | None = None


@dataclass(eq=False)
class Module:
    name: str
    is_package: bool
    is_stub: bool = False
    doc: str = ""
    deprecated: str | None = None
    scope: dict[str, Definition | Import] = field(default_factory=dict)
    fallbacks: dict[str, Definition | Import] = field(default_factory=dict)  # what another branch binds a name to
    deleted: set[str] = field(default_factory=set)
    stars: list[str] = field(default_factory=list)
    listed: list[str] | None = None  # `__all__`
    listed_from: list[str] = field(default_factory=list)  # other lists that it takes in, such as `core.__all__`
    listed_in_full: bool = True  # False where a part of `__all__` is computed
    lazy: dict[str, LazyName] = field(default_factory=dict)
    is_lazy: bool = False
    unused: set[str] = field(default_factory=set)  # imports that can only be there for others to import
    items: dict[str, str] = field(default_factory=dict)  # `table["key"] = value` and `thing.__doc__ = value`
    doc_calls: list[str] = field(default_factory=list)  # `add_newdoc(...)`
    stub: "Module | None" = None

    @property
    def files(self) -> list["Module"]:
        return [self, self.stub] if self.stub else [self]

    def absolute(self, written: str) -> str:
        """The module that `from WRITTEN import` means here."""
        rest = written.lstrip(".")
        dots = len(written) - len(rest)
        if not dots:
            return written
        names = self.name.split(".")
        kept = len(names) - dots + (1 if self.is_package else 0)
        return ".".join(filter(None, [*names[: max(kept, 0)], rest]))
