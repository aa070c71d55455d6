"""One page's Markdown on its way to blocks. A directive hands its content back to be read in the same way."""

from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.markdown.boilerplate import without_banners
from anydocs.ingest.formats.markdown.headings import Heading, split_at_headings
from anydocs.ingest.formats.markdown.hugo import Shortcodes, as_shown
from anydocs.ingest.formats.markdown.inline import Cleaner
from anydocs.ingest.formats.markdown.myst import Myst
from anydocs.ingest.formats.markdown.nesting import BlockBuilder
from anydocs.ingest.formats.markdown.references import link_references, without_definitions
from anydocs.ingest.formats.markdown.scanner import Code, Directive, Export, Prose, split_pieces
from anydocs.ingest.formats.markdown.tables import exported_table
from anydocs.ingest.includes.includer import Includer

_WITH_PROSE = (Prose, Directive)


class PageWriter:
    def __init__(self, file: RawFile, body: str, includer: Includer, *, mdx: bool) -> None:
        self._mdx = mdx
        self._references: dict[str, str] = {}
        self.cleaner = Cleaner(body, self._references, mdx=mdx)
        self.builder = BlockBuilder(self.cleaner.marks)
        self._shortcodes = Shortcodes(body, self.cleaner.marks)
        self.myst = Myst(self, file, includer)

    def write(self, markdown: str) -> None:
        pieces = list(split_pieces(markdown, mdx=self._mdx))
        texts = [piece.text for piece in pieces if isinstance(piece, _WITH_PROSE)]
        self._references.update(link_references(texts))
        for piece in pieces:
            match piece:
                case Prose():
                    self._write_prose(without_banners(without_definitions(piece.text, self._references)))
                case Code():
                    self.builder.add_code(piece._replace(text=as_shown(piece.text)) if "{{" in piece.text else piece)
                case Directive():
                    self.myst.write(piece)
                case Export():
                    self.builder.add_prose(exported_table(piece.text))

    def _write_prose(self, prose: str) -> None:
        for part in split_at_headings(self.myst.with_labels(prose)):
            if isinstance(part, Heading):
                self.builder.add_heading(part, self.cleaner.line(self._shortcodes.expanded(part.written)))
            else:
                self.builder.add_prose(self.cleaner.clean(self._shortcodes.expanded(part)))
