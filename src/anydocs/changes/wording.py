"""What a sentence of a changelog says of a name: that it went, came or changed, and what to use in its place."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from anydocs.text.words import is_identifier


class Event(Enum):
    GONE = auto()  # removed, renamed or moved
    DEPRECATED = auto()
    ADDED = auto()
    DEFAULT = auto()
    REQUIRED = auto()


class Mention(NamedTuple):
    qualifier: str  # `Flask` of `Flask.run`
    before: str  # the rest of the sentence, on each side
    after: str
    is_keyword: bool  # it is written as `name=`

    @property
    def is_parameter(self) -> bool:
        return self.is_keyword or bool(_CALLED_PARAMETER.match(_beyond_list(self.after)))


_CODE = r"`[^`]+`"
_WRITTEN = re.compile(r"`([^`]+)`|'([\w.$]+)(?:\(\))?'|(?<![\w/#@-])([\w$]+(?:\.[\w$]+)*)(\(\))?")
_NAME = re.compile(r"(?:new )?[@~.]?([\w$]+(?:[.#/][\w$]+)*)(?:\(.*\)|(=).*)?")
_JOINT = r"(?:,? (?:and|or) |, | ?/ ?)"
_LIST_AFTER = re.compile(rf"(?:{_JOINT}(?:the )?{_CODE})*")
_LIST_BEFORE = re.compile(rf"(?:{_CODE}{_JOINT}(?:the )?)+$")
_CALLED_PARAMETER = re.compile(r" (?:keyword|param|arg|kwarg|option|flag)", re.I)
_NOUNS = (
    r"(?:the|an?|new|old|legacy|unused|previously|long|deprecated|experimental|support for|keyword|top-level"
    r"|(?:class|method|function|attribute|parameter|argument|option|module|decorator|type|alias|helper)(?:e?s)?"
    r"|property|properties)"
)
_IS_OBJECT = re.compile(
    r"\b(?:of|from|in|on|to|(?<!support )for|with|by|using|use|via|when|if|as|that)(?: the| an?)? $", re.I
)
_OWNED_BY = re.compile(rf"\b(?:of|from|in|on|to|for) (?:the )?{_CODE}(?:{_JOINT}{_CODE})*")
_STATE = re.compile(
    r"(?P<gap>[^.;:]{0,160}?)\b(?:is|are|was|were|ha(?:s|ve)(?: now| also)? been) "
    r"(?:(?:now|also|\w+ly) )*(?P<verb>no longer \w+|\w+)"
)
_OTHER_CLAUSE = re.compile(r"\b(?:when|if|that|which|where|because|so|now|no longer|will|would|can|\w+ing)\b|^'s|^ `")
_VERBS = {
    Event.GONE: r"remov(?:ed?|es)|drop(?:ped|s)?|delet(?:ed?|es)|renam(?:ed?|es)|mov(?:ed?|es)|replac(?:ed?|es)"
    r"|no longer (?:available|supported|exported|accepted)",
    Event.DEPRECATED: r"deprecat(?:ed?|es)",
    Event.ADDED: r"add(?:ed|s)?|introduc(?:ed?|es)",
}
_PASSIVE = {event: re.compile(verbs, re.I) for event, verbs in _VERBS.items()}
# The verb opens a clause: in "the deprecated `app` argument" it is an adjective.
_ACTIVE = {
    event: re.compile(rf"(?:^[\W\d]*|[\]:;,*] |\b(?:and|we|also) )(?:{verbs}):? (?:{_NOUNS} )*$", re.I)
    for event, verbs in _VERBS.items()
}
_BARE_ITEM = re.compile(rf"[\W\d]*(?:{_NOUNS} )*", re.I)
_TOPICS = {
    Event.DEFAULT: re.compile(
        r"\bdefaults? (?:\w+ )?to\b|\bdefault\b.*\b(?:now|changed?)\b|\b(?:now|changed?)\b.*\bdefault", re.I
    ),
    Event.REQUIRED: re.compile(r"\b(?:now required|now requires|mandatory|no longer optional|must now)\b", re.I),
}
_ADVICE = re.compile(
    r"(?<!not )(?<!n't )\b(?:use|prefer|(?:replaced|superseded) (?:by|with)|(?:renamed|moved) to|in favou?r of)"
    r" (?:the |new )*(?:\{@link(?:code)? |:\w+:)?",
    re.I,
)
_LEADS_TO = re.compile(r" (?:\w+ )?(?:to|with|->|→|\|) (?:the )?")
_INSTEAD_OF = re.compile(rf"({_CODE})(?: \w+)? (?:instead of|replaces|in place of) (?:{_NOUNS} )*$", re.I)


def mentions(sentence: str, name: str) -> Iterator[Mention]:
    """Where it stands as code. A plain word counts only in quotes or backticks."""
    for found in _WRITTEN.finditer(sentence):
        written = _NAME.fullmatch(found[1] or found[2] or found[3]) if name in found[0] else None
        if written is None or not _is_code(found):
            continue
        *outer, last = re.split(r"[.#/]", written[1].replace(".prototype.", "."))
        is_one_use = re.search(r"=(?!\.\.\.|`)", found[0])  # `a=1` or `f(a=1)` may go while `a` and `f` stay
        if last == name and not is_one_use:
            yield Mention(
                outer[-1] if outer else "", sentence[: found.start()], sentence[found.end() :], bool(written[2])
            )


def names_in(sentence: str) -> set[str]:
    """Every part of every name that is written as code."""
    return {
        part for found in _WRITTEN.finditer(sentence) if _is_code(found) for part in re.findall(r"[\w$]+", found[0])
    }


def owners_named(mention: Mention) -> set[str]:
    """As in "the `run` method of `Flask`"."""
    owned = _OWNED_BY.search(mention.after)
    return names_in(owned[0]) if owned else set()


def events(mention: Mention, heading: str) -> set[Event]:
    """What the sentence says of this name itself, and not of another thing that it is mentioned with."""
    before, after = _LIST_BEFORE.sub("", mention.before), _beyond_list(mention.after)
    found = {event for event, topic in _TOPICS.items() if topic.search(before + after)}
    if _IS_OBJECT.search(before) or after.startswith(("'s", " `")):
        return found
    is_whole_object = re.match(rf"(?: {_NOUNS})*(?:$|[^ ]| [(#-]| (?:and|as|by|from|in|of|on|to|with|which)\b)", after)
    state = _STATE.match(re.sub(_CODE, "`x`", after))
    verb = state["verb"] if state and not _OTHER_CLAUSE.search(state["gap"]) else ""
    is_listed = _BARE_ITEM.fullmatch(before) and not state
    for event, passive in _PASSIVE.items():
        is_done_to = _ACTIVE[event].search(before) or (is_listed and passive.fullmatch(heading))
        if passive.fullmatch(verb) or (is_whole_object and is_done_to):
            found.add(event)
    return found


def successor(mention: Mention, following: str) -> str:
    """The name that the sentence, or the one after it, gives in this one's place."""
    if instead := _INSTEAD_OF.search(mention.before):
        return _leading_name(instead[1])
    leads = _LEADS_TO.match(mention.after)
    is_renaming = re.search(r"\b(?:renam|replac|mov)ed? ", mention.before, re.I) and not _LIST_BEFORE.search(
        mention.before
    )
    if leads and (is_renaming or not re.search("to|with", leads[0])):
        return _leading_name(mention.after[leads.end() :])
    rest = f"{_OWNED_BY.sub('', _beyond_list(mention.after), count=1)} {following}"
    advice = _ADVICE.search(rest)
    if advice is None or "`" in rest[: advice.start()]:  # then the advice may be for that other name
        return ""
    return _leading_name(rest[advice.end() :])


def advised_name(notice: str) -> str:
    """The name that a notice of deprecation recommends."""
    advice = _ADVICE.search(notice)
    return _leading_name(notice[advice.end() :]) if advice else ""


def gives_advice(sentence: str) -> bool:
    return bool(_ADVICE.search(sentence)) or " instead" in sentence


def _leading_name(text: str) -> str:
    """Empty where a list follows, as it is not known which of them is meant."""
    found = _WRITTEN.match(text)
    if found is None or not _is_code(found) or re.match(r"(?:,? and |, )`", text[found.end() :]):
        return ""
    code = found[1] or found[2] or found[3]
    written = _NAME.fullmatch(code)
    if written is None:
        return ""
    has_arguments = re.search(r"\([^)]|=[^.]", code)  # then the name alone is half of the advice
    return code if has_arguments else re.sub(r"^_\w+\.", "", written[1])


def _is_code(found: re.Match[str]) -> bool:
    return found[3] is None or bool(found[4]) or is_identifier(found[3])


def _beyond_list(after: str) -> str:
    return _LIST_AFTER.sub("", after, count=1)
