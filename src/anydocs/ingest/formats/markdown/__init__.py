"""Markdown, with the extensions of the common site generators. Many sites serve MDX under this name.

`scanner` parts code from prose, `headings` and `inline` read the prose, and `nesting` makes blocks of the lines.
"""

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.ingest.formats.markdown.boilerplate import has_mintlify_banner, without_banners, without_footer
from anydocs.ingest.formats.markdown.evidence import is_mdx
from anydocs.ingest.formats.markdown.headings import Heading, split_at_headings
from anydocs.ingest.formats.markdown.inline import Cleaner
from anydocs.ingest.formats.markdown.nesting import BlockBuilder
from anydocs.ingest.formats.markdown.references import link_references, without_definitions
from anydocs.ingest.formats.markdown.scanner import Code, Export, Prose, split_pieces
from anydocs.ingest.formats.markdown.tables import exported_table
from anydocs.text.front_matter import split_front_matter


def read(file: RawFile) -> Document:
    return read_dialect(file, mdx=is_mdx(file.text))


def read_dialect(file: RawFile, *, mdx: bool) -> Document:
    """Only in MDX are `import` and `export` lines, and tags with capitals, anything but text."""
    fields, body = split_front_matter(file.text)
    pieces = list(split_pieces(without_footer(body), mdx=mdx))
    references = link_references([piece.text for piece in pieces if isinstance(piece, Prose)])
    cleaner = Cleaner(body, references, mdx=mdx)
    builder = BlockBuilder(cleaner.marks)
    for piece in pieces:
        match piece:
            case Code():
                builder.add_code(piece)
            case Export():
                builder.add_prose(exported_table(piece.text))
            case Prose():
                _add_prose(without_banners(without_definitions(piece.text, references)), cleaner, builder)
    return Document(
        builder.finish(),
        title=fields.pop("title", ""),
        description=fields.pop("description", ""),
        fields=fields,
        notes=[f"the component <{name}> is left out" for name in sorted(cleaner.left_out)],
        generator="mintlify" if has_mintlify_banner(body) else "",
    )


def _add_prose(prose: str, cleaner: Cleaner, builder: BlockBuilder) -> None:
    for part in split_at_headings(prose):
        if isinstance(part, Heading):
            builder.add_heading(part, cleaner.line(part.written))
        else:
            builder.add_prose(cleaner.clean(part))
