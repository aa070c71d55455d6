"""Formulas as one line of text that keeps their meaning: the author's TeX where the page has it."""

import re

from anydocs.ingest.formats.html.tree import Element, classes_of, replace_with_text, words_of

_DEEPEST_FORMULA = 50
_SCRIPT_SIGNS = {"msup": "^", "mover": "^", "msub": "_", "munder": "_", "msubsup": "_^", "munderover": "_^"}
_SEPARATORS = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064]")


def write_out_formulas(root: Element) -> None:
    for script in list(root.iter("script")):
        if script.get("type", "").startswith("math/tex"):  # MathJax 2
            replace_with_text(script, f"${words_of(script)}$")
    for formula in list(root.iter("math")):
        if formula.getparent() is not None:
            replace_with_text(_with_its_drawing(formula), _formula_text(formula))


def grouped(text: str) -> str:
    """In brackets, unless it is one number or name."""
    return text if re.fullmatch(r"[-−]?[\w.]*|\W", text) else f"({text})"


def _with_its_drawing(formula: Element) -> Element:
    """KaTeX, MathJax and MediaWiki put a drawn copy beside the MathML."""
    for ancestor in formula.iterancestors():
        if ancestor.tag == "mjx-container" or {"katex", "mwe-math-element"} & set(classes_of(ancestor)):
            return ancestor
    return formula


def _formula_text(formula: Element) -> str:
    sources = (words_of(note) for note in formula.iter("annotation") if "tex" in note.get("encoding", "").split("x-"))
    tex = next(sources, "") or formula.get("alttext")
    return f"${tex}$" if tex else _INVISIBLE_OPERATORS.sub(" ", _linear(formula, 0))


def _linear(element: Element, depth: int) -> str:
    tag = str(element.tag)
    if tag in ("annotation", "annotation-xml"):
        return ""
    if len(element) == 0 or depth > _DEEPEST_FORMULA:
        return f" {words_of(element)} " if tag in ("mtext", "mspace") else words_of(element)
    parts = [_linear(child, depth + 1) for child in element]
    if tag == "mfrac":
        return "/".join(map(grouped, parts))
    if tag == "msqrt":
        return f"sqrt({''.join(parts)})"
    if tag == "mroot":
        return f"root({', '.join(parts)})"
    if signs := _SCRIPT_SIGNS.get(tag):
        scripts = (sign + grouped(part) for sign, part in zip(signs, parts[1:], strict=False))
        return grouped(parts[0]) + "".join(scripts)
    joined = _SEPARATORS.get(tag, "").join(parts)
    return f"({joined})" if tag == "mfenced" else joined
