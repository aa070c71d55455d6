"""How a class is called: by its `__init__` or `__new__`, or by the fields that a constructor is made from."""

import re
from dataclasses import replace

from anydocs.catalog.symbol import Parameter, SymbolKind
from anydocs.packages.api.python.records import Definition, Signature
from anydocs.packages.api.python.signatures import declaration
from anydocs.packages.api.python.syntax import (
    arguments,
    last_name,
    one_line,
    parse_expression,
    string_value,
    strings_in,
    text,
)

_DATA_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable", "attrs", "s"})
_KEYWORD_BASES = frozenset({"TypedDict", "BaseModel", "BaseSettings", "SQLModel"})
_POSITIONAL_BASES = frozenset({"NamedTuple", "Struct"})
_FIELD_MAKERS = frozenset({"field", "Field", "ib", "attrib"})
_ALLOWS_EXTRA = re.compile(r"extra\W{1,4}allow")
_EXTRA = "**extra_data"  # as pydantic calls it
_NO_FIELD = re.compile(r"[\"']?(?:\w+\.)?ClassVar\b")


def add_tuple_fields(owner: Definition, written: str) -> bool:
    """Whether the expression is a call of `namedtuple`, whose fields the owner then has."""
    call = parse_expression(written) if "namedtuple(" in written and last_name(written) == "namedtuple" else None
    fields = arguments(call).positional[1:2] if call else []
    names = re.findall(r"\w+", " ".join(strings_in(fields[0]))) if fields else []
    for name in names:
        owner.members[name] = Definition(name, SymbolKind.PROPERTY, owner.module, f"{owner.path}.{name}", is_field=True)
    if names:
        owner.bases += ("NamedTuple",)
    return bool(names)


def constructor(line: list[Definition]) -> Definition | None:
    """`line` is a class and its ancestors. What comes back is a method, which may be made up from the fields."""
    bases = {last_name(base) for found in line for base in found.bases}
    for number, found in enumerate(line):
        methods = [found.members[name] for name in ("__init__", "__new__") if name in found.members]
        written = [method for method in methods if method.signatures]
        if number and found.name in _KEYWORD_BASES:  # its own `__init__` takes anything
            return _from_fields(line[:number], by_keyword=True)
        if written:
            return next((method for method in written if _names_parameters(method)), written[0])
        if (decorator := _data_decorator(found)) and "init=False" not in decorator:
            return _from_fields([base for base in line[number:] if _data_decorator(base)], by_keyword=False)
    if bases & (_KEYWORD_BASES | _POSITIONAL_BASES):
        return _from_fields(line, by_keyword=bool(bases & _KEYWORD_BASES))
    return None


def _names_parameters(method: Definition) -> bool:
    return any(not parameter.name.startswith("*") for found in method.signatures for parameter in found.parameters[1:])


def _data_decorator(found: Definition) -> str:
    return next((written for written in found.decorators if last_name(written) in _DATA_DECORATORS), "")


def _from_fields(line: list[Definition], *, by_keyword: bool) -> Definition:
    fields: dict[str, Parameter] = {}
    annotations = {}
    for owner in reversed(line):
        decorator = _data_decorator(owner)
        keyword_only = by_keyword or "kw_only=True" in decorator
        for member in owner.members.values():
            if last_name(member.annotation) == "KW_ONLY":
                keyword_only = True
            elif _is_field(member) and not (by_keyword and member.name.startswith("_")):
                found = _field(member, keyword_only, may_be_absent="total=False" in owner.heading)
                if found and decorator and last_name(decorator) != "dataclass":
                    found = replace(found, name=found.name.lstrip("_"))  # as attrs does
                if found:
                    fields[found.name], annotations[found.name] = found, member.annotation
    parameters = sorted(fields.values(), key=lambda parameter: parameter.keyword_only)
    written = [declaration(found.name, annotations[found.name], found.default) for found in parameters]
    if any(found.keyword_only for found in parameters):
        written.insert(sum(not found.keyword_only for found in parameters), "*")
    if by_keyword and any(_takes_extra(owner) for owner in line):
        written.append(_EXTRA)
        parameters.append(Parameter(_EXTRA, optional=True))
    signature = Signature("", ("self", *written), "", (Parameter("self"), *parameters))
    return Definition("", SymbolKind.METHOD, line[0].module, line[0].path, implementation=signature)


def _takes_extra(model: Definition) -> bool:
    settings = model.members.get("model_config")
    return _ALLOWS_EXTRA.search(f"{model.heading} {settings.value if settings else ''}") is not None


def _is_field(member: Definition) -> bool:
    is_declared = member.is_field or bool(member.annotation) or last_name(member.value) in _FIELD_MAKERS
    is_setting = member.name == "model_config" or _NO_FIELD.match(member.annotation)
    return member.is_variable and is_declared and not member.on_instance and not is_setting


def _field(member: Definition, keyword_only: bool, *, may_be_absent: bool) -> Parameter | None:
    value = parse_expression(member.value) if "(" in member.value or "\n" in member.value else None
    name, default = member.name, one_line(value) or member.value
    if value and value.type == "call" and last_name(member.value).removesuffix("Info") in _FIELD_MAKERS:
        given = arguments(value)
        if text(given.keywords.get("init")) == "False":
            return None
        alias = string_value(given.keywords.get("alias")) or ""
        name = alias if alias.isidentifier() else name
        keyword_only = keyword_only or text(given.keywords.get("kw_only")) == "True"
        factory = one_line(given.keywords.get("default_factory") or given.keywords.get("factory"))
        stated = one_line(given.keywords.get("default") or next(iter(given.positional), None))
        default = (f"{factory}()" if factory.isidentifier() else default) if factory else stated.removeprefix("...")
    wrapper = last_name(member.annotation.strip("\"'"))
    optional = bool(default) or wrapper == "NotRequired" or (may_be_absent and wrapper != "Required")
    return Parameter(name, default, optional, keyword_only, member.deprecated)
