"""The includes of MkDocs' extensions: snippets, markdown-include and mdx_include, FastAPI's, and include-markdown."""

import posixpath
import re
from dataclasses import dataclass
from typing import Any

from anydocs.ingest.formats.markdown.components import attributes
from anydocs.ingest.formats.markdown.includes.expansion import Expansion
from anydocs.ingest.formats.markdown.includes.forms import Form, fenced, language_of, settings_file
from anydocs.ingest.formats.markdown.includes.moved import with_deeper_headings, with_moved_links
from anydocs.ingest.includes import selection
from anydocs.ingest.includes.includer import Includer, UnresolvedError
from anydocs.ingest.includes.selection import Markers
from anydocs.ingest.tree import Tree, folders_above

SETTINGS = ("mkdocs.yml", "mkdocs.yaml", "zensical.toml")
_SCISSORS = r"(?<!-)-++8<-++"
_SECTIONS = Markers(
    re.compile(rf"(?<!;){_SCISSORS}[ \t]++\[ *+start *+: *+([\w-]++) *+\]"),
    re.compile(rf"(?<!;){_SCISSORS}[ \t]++\[ *+end *+: *+([\w-]++) *+\]"),
)
_LINE_OPENING = r"^(?P<margin>[ \t]*+)"
_PATH = r"(?P<target>(?=[\w./@+-]{0,300}\.\w)[\w./@+-]{1,300}+)"
_SELECTED = re.compile(r"(.*?)(?::([a-zA-Z][\w-]*+|[-\d:,]++))?")
_BRACKETS = re.compile(r"(\w++)\[([^\]]*+)\]")


@dataclass(frozen=True, slots=True)
class _Settings:
    docs_folder: str
    options: dict[str, Any]  # of each Markdown extension, by its name


def _settings_by_file(tree: Tree) -> dict[str, _Settings]:
    """Filled as the files are needed."""
    return {}


def _settings(includer: Includer) -> _Settings | None:
    name = settings_file(includer, SETTINGS)
    if name is None or includer.tree is None:
        return None
    includer.record.files.add(name)
    known = includer.tree.fact(_settings_by_file)
    if name not in known:
        known[name] = _parsed_settings(includer.tree.text(name) or "")
    return known[name]


def _parsed_settings(text: str) -> _Settings:
    import yaml

    try:
        config = yaml.load(text, Loader=yaml.BaseLoader)  # it reads past tags such as !ENV, and runs nothing
    except (yaml.YAMLError, RecursionError):
        config = None
    if not isinstance(config, dict):
        config = {}
    extensions = config.get("markdown_extensions")
    entries = extensions if isinstance(extensions, list) else [extensions]
    options = {name: value for entry in entries if isinstance(entry, dict) for name, value in entry.items()}
    docs_folder = config.get("docs_dir")
    return _Settings(docs_folder if isinstance(docs_folder, str) else "docs", options)


def _option(includer: Includer, extension: str, key: str) -> object:
    settings = _settings(includer)
    options = settings.options.get(extension) if settings else None
    return options.get(key) if isinstance(options, dict) else None


def _folders(includer: Includer, bases: object) -> list[str]:
    """Paths start where MkDocs is run, which is most often beside its settings, and otherwise above the page."""
    above = list(folders_above(includer.page))
    settings = _settings(includer)
    if settings is None:
        return [includer.folder, *above]
    top = posixpath.dirname(settings_file(includer, SETTINGS) or "")
    folders = []
    for base in bases if isinstance(bases, list) else [bases]:
        if base == "":  # a bare !relative
            folders.append(above[0])
        elif isinstance(base, str):
            path = base.replace("$config_dir", ".").replace("$docs_dir", settings.docs_folder)
            folders += [posixpath.join(start, path) for start in (top, *folders_above(top))]
    return [*folders, top, includer.folder, *above]


def _snippet(written: str, expansion: Expansion) -> str:
    includer = expansion.includer
    selected = _SELECTED.fullmatch(written.strip())
    path, part = selected.groups("") if selected else (written, "")
    name = includer.find(path, _folders(includer, _option(includer, "pymdownx.snippets", "base_path")))
    text = includer.read(name)
    if part[:1].isalpha():
        text = selection.in_region(text, part, _SECTIONS)
    elif part:
        # A number alone is where the snippet starts.
        ranges = ",".join(span if ":" in span else f"{span}:" for span in part.split(","))
        text = selection.in_spans(text, selection.parse_spans(ranges, ":"))
    text = selection.without_markers(text, _SECTIONS)
    if part and str(_option(includer, "pymdownx.snippets", "dedent_subsections")).lower() == "true":
        text = selection.dedented(text)
    return expansion.included(name, text, part)


def _single_snippet(found: re.Match[str], expansion: Expansion) -> str:
    return "" if found["target"].startswith(";") else _snippet(found["target"], expansion)


def _snippet_block(found: re.Match[str], expansion: Expansion) -> str:
    texts = []
    for line in map(str.strip, found["target"].splitlines()):
        if line.startswith(";"):
            continue
        try:
            texts.append(_snippet(line, expansion) if line else "")
        except UnresolvedError as error:
            if expansion.code and not texts:
                raise  # it may be an example
            texts.append(expansion.includer.mark(line, error))
    return "\n".join(texts)


def _find_for_braces(path: str, includer: Includer) -> str:
    bases = [_option(includer, name, "base_path") for name in ("mdx_include", "markdown_include.include")]
    return includer.find(path, _folders(includer, bases))


def _exclaimed(found: re.Match[str], expansion: Expansion) -> str:
    name = _find_for_braces(found["target"], expansion.includer)
    text = expansion.includer.read(name)
    if lines := found["slice"] or ",".join((found["lines"] or "").split()):
        text = selection.in_spans(text, selection.parse_spans(lines))
    return expansion.included(name, text, lines)


def _starred(found: re.Match[str], expansion: Expansion) -> str:
    """`hl[]` only colours lines, so it changes nothing here."""
    name = _find_for_braces(found["target"], expansion.includer)
    text = expansion.includer.read(name)
    options = dict(_BRACKETS.findall(found["options"]))
    language = language_of(name)
    if "ln" in options:
        spans = selection.parse_spans(options["ln"], ":")
        text = selection.in_spans(text, spans, gap="# ..." if language == "python" else "...")
    return fenced(text, language, options.get("title", ""))


def _include_tag(found: re.Match[str], expansion: Expansion) -> str | None:
    includer = expansion.includer
    settings = _settings(includer)
    is_markdown = bool(found["markdown"])
    if settings is None and not is_markdown:
        return None  # a bare `include` is also a tag of Jinja, Django and Liquid
    path = found["target"]
    folders = [includer.folder] if path.startswith(".") else _folders(includer, "$docs_dir")
    try:
        name = includer.find(path, folders)
    except UnresolvedError:
        if expansion.code and not is_markdown:
            return None
        raise
    options = {key: value.replace("\\n", "\n") for key, value in attributes(found["options"]).items()}
    text = includer.read(name, options.get("encoding"))
    if options.get("start"):
        text = selection.after(text, options["start"])
    if options.get("end"):
        text = selection.before(text, options["end"])
    if options.get("dedent") == "true":
        text = selection.dedented(text)
    text = expansion.included(name, text, found["options"].strip())
    if is_markdown and re.fullmatch(r"-?\d", options.get("heading-offset", "")):
        text = with_deeper_headings(text, int(options["heading-offset"]))
    if is_markdown and options.get("rewrite-relative-urls") != "false":
        text = with_moved_links(text, name, includer.current)
    return text


FORMS = (
    Form(
        re.compile(rf"""{_LINE_OPENING}(?P<escape>;)?{_SCISSORS}[ \t]++(["'])(?P<target>.{{1,500}})\3[ \t]*$""", re.M),
        _single_snippet,
        in_code=True,
        settings=SETTINGS,
    ),
    Form(
        re.compile(
            rf"{_LINE_OPENING}{_SCISSORS}\n(?P<target>(?:[ \t]*+(?:;.*+|(?!-++8<)\S*+)\n)++)[ \t]*+{_SCISSORS}$", re.M
        ),
        _snippet_block,
        in_code=True,
        settings=SETTINGS,
    ),
    Form(
        re.compile(
            rf"(?P<escape>\\)?\{{![>+-]{{0,2}} *+{_PATH} *+(?:\[ln:(?P<slice>[\d, -]++)\] *+)?(?:\| *+[\w-]++ *+)?"
            r"!(?:lines=(?P<lines>[\d -]++))?\}"
        ),
        _exclaimed,
        in_code=True,
        settings=SETTINGS,
    ),
    Form(
        re.compile(rf"{_LINE_OPENING}\{{\* *+{_PATH}(?P<options>(?: ++\w++\[[^\]\n]*+\])*+) *+\*\}}", re.M),
        _starred,
    ),
    Form(
        re.compile(
            r"""\{%-?\s*+include(?P<markdown>-markdown)?\s++["'](?P<target>[^"'\n]{1,500}+)["']"""
            r"""(?P<options>(?:\s++[\w-]++=(?:"[^"\n]*+"|'[^'\n]*+'|[\w-]++))*+)\s*+-?%\}"""
        ),
        _include_tag,
        in_code=True,
        settings=SETTINGS,
    ),
)
