"""Finds the directives in a text, tells them from examples of directives, and puts their text in."""

import re
from collections.abc import Callable, Iterator, Sequence

from anydocs.ingest.formats.markdown.includes.forms import Form, longest_run, settings_file
from anydocs.ingest.formats.markdown.scanner import CodeLines, code_lines
from anydocs.ingest.includes.includer import Includer, UnresolvedError
from anydocs.text.front_matter import split_front_matter

# A directive in a code span or a comment is text.
_QUOTED = Form(
    re.compile(r"``(?:[^`\n]|`(?!`))++``|`[^`\n]++`|<!--(?:(?!<!--|-->).)*+-->|\{/\*(?:(?!\{/\*|\*/).)*+\*/\}", re.S),
    lambda found, expansion: None,
)
_EXAMPLE_LANGUAGES = frozenset({"md", "markdown", "mdx"})
_MARGIN = re.compile(r"[ \t>]{0,80}+(?:(?:[-*+]|\d{1,3}[.)]) )?")
_TOP_LEVEL = 1


class Expansion:
    """Of one page."""

    def __init__(
        self, includer: Includer, forms: Sequence[Form], as_shown: Callable[[str, str, Includer], str]
    ) -> None:
        """`as_shown` takes a block's code and language, and gives the part that the site shows."""
        self.includer = includer
        self.code: CodeLines | None = None  # the block that the directive at hand stands in
        self.imports: dict[str, str] = {}  # the MDX imports of its file, by the name that each is given
        self.heading_level = _TOP_LEVEL  # of the last heading before it
        self._source = ""
        self._found: dict[re.Pattern[str], bool] = {}
        self._forms = forms
        self._as_shown = as_shown

    def markup(self, text: str) -> str:
        outer = self._source, self._found, self.imports
        self._source, self._found, self.imports = text, {}, {}
        try:
            return "\n".join(self._parts(text.split("\n")))
        finally:
            self._source, self._found, self.imports = outer

    def has(self, pattern: re.Pattern[str]) -> bool:
        """Whether it is anywhere in the file at hand."""
        if pattern not in self._found:
            self._found[pattern] = bool(pattern.search(self._source))
        return self._found[pattern]

    def included(self, name: str, text: str, part: str = "") -> str:
        """Text of the file `name`: as it is in code, and elsewhere as Markdown with includes of its own."""
        if self.code:
            return text
        with self.includer.inside(name, part):
            return self.markup(split_front_matter(text)[1])

    def _parts(self, lines: list[str]) -> Iterator[str]:
        done = 0
        for code in code_lines(lines):
            if done < code.start:
                yield self._replaced("\n".join(lines[done : code.start]))
            yield from self._code_block(lines, code)
            done = code.resume
        if done < len(lines):
            yield self._replaced("\n".join(lines[done:]))

    def _code_block(self, lines: list[str], code: CodeLines) -> list[str]:
        first = code.start + 1 if code.marker else code.start
        written = "\n".join(lines[first : code.end])
        self.code = code
        text = self._as_shown(self._replaced(written), code.language, self.includer)
        self.code = None
        if text == written:
            return lines[code.start : code.resume]
        if not code.marker:
            return [text]
        # A fence in the included text must not end the block.
        marker = code.marker[0] * max(len(code.marker), longest_run(text, code.marker[0]) + 1)
        closing = [re.sub("[`~]+", marker, line) for line in lines[code.end : code.resume]]
        return [lines[code.start].replace(code.marker, marker, 1), text, *closing]

    def _replaced(self, text: str) -> str:
        forms = [form for form in self._forms if form.in_code] if self.code else [*self._forms, _QUOTED]
        candidates = [(found, form) for form in forms for found in form.pattern.finditer(text)]
        pieces = []
        done = line_start = 0
        for found, form in sorted(candidates, key=lambda candidate: candidate[0].start()):
            if found.start() < done:
                continue
            new = self._replacement(found, form)
            if new is None and form is not _QUOTED:
                continue
            line_start = text.rfind("\n", done, found.start()) + 1 or line_start
            pieces += [text[done : found.start()], found[0] if new is None else _indented(new, text, line_start)]
            line_start = text.rfind("\n", found.start(), found.end()) + 1 or line_start
            done = found.end()
        return "".join(pieces) + text[done:]

    def _replacement(self, found: re.Match[str], form: Form) -> str | None:
        groups = found.groupdict()
        margin: str = groups.get("margin") or ""
        is_in_use = bool(self.code) and settings_file(self.includer, form.settings) is not None
        is_example_language = self.code is not None and self.code.language in _EXAMPLE_LANGUAGES
        if self.code and not is_in_use and (is_example_language or not self.code.marker):
            return None
        if groups.get("escape"):
            return None if self.code and not is_in_use else found[0].replace(found["escape"], "", 1)
        try:
            new = form.replace(found, self)
            if new is not None:
                self.includer.spend(new.count("\n") * len(margin))
        except UnresolvedError as error:
            if self.code and (is_example_language or not is_in_use):
                return None  # nothing shows that it is more than an example
            new = self.includer.mark(self.imports.get(found["target"], found["target"]), error)
        return None if new is None else margin + new


def _indented(new: str, text: str, line_start: int) -> str:
    """Each further line stays in the list item, callout or quote that holds the directive."""
    margin = _MARGIN.match(text, line_start)
    return new.replace("\n", "\n" + re.sub(r"[^\t>]", " ", margin[0])) if margin else new
