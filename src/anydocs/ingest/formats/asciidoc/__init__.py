"""AsciiDoc, as Asciidoctor and Antora read it. What is not understood stays as it was written."""

from anydocs.ingest.formats.asciidoc.attributes import Attributes
from anydocs.ingest.formats.asciidoc.directives import preprocessed
from anydocs.ingest.formats.asciidoc.parser import Parser
from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.front_matter import split_front_matter


def read(file: RawFile) -> Document:
    front_matter, text = split_front_matter(file.text.replace("\0", ""))
    notes: list[str] = []
    attributes = Attributes()
    blocks = Parser(attributes, file.name).read(preprocessed(text, notes))
    fields = {**front_matter, **attributes.values}
    title = front_matter.get("title", "")
    return Document(blocks, title=title, description=fields.get("description", ""), fields=fields, notes=notes)
