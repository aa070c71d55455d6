"""Puts other files' text in the place of the directives that ask for it, before a page is read as Markdown.

`expansion` walks the text, and `forms` says what a directive is. Each other module has one generator's directives.
"""

from anydocs.ingest.formats.markdown.includes import mdbook, mdx, mkdocs, mkdocstrings, vitepress
from anydocs.ingest.formats.markdown.includes.expansion import Expansion
from anydocs.ingest.includes.includer import Includer

_FORMS = (*mkdocs.FORMS, *mkdocstrings.FORMS, *mdbook.FORMS, *vitepress.FORMS, *mdx.FORMS)
_SIGNS = ("8<-", "{*", "{!", "{%", "{{", "<<<", "@include", "::: ", "import ", "```rust")


def with_includes(body: str, includer: Includer) -> str:
    if not any(sign in body for sign in _SIGNS):
        return body
    return Expansion(includer, _FORMS, mdbook.without_hidden_lines).markup(body)
