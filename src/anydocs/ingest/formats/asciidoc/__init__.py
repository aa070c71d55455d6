"""AsciiDoc, as Asciidoctor and Antora read it. What is not understood stays as it was written."""

from anydocs.ingest.formats.asciidoc.antora import component_of
from anydocs.ingest.formats.asciidoc.attributes import Attributes
from anydocs.ingest.formats.asciidoc.directives import preprocessed
from anydocs.ingest.formats.asciidoc.parser import Parser
from anydocs.ingest.formats.document import Document, RawFile
from anydocs.ingest.includes.includer import Includer
from anydocs.text.front_matter import split_front_matter


def read(file: RawFile) -> Document:
    front_matter, text = split_front_matter(file.text.replace("\0", ""))
    notes: list[str] = []
    includer = Includer(file)
    component = component_of(file.tree, includer.page)
    of_site = component.attributes if component else {}
    lines = preprocessed(text, Attributes(of_site), includer, notes)
    attributes = Attributes(of_site)
    blocks = Parser(attributes, includer, file.name).read(lines)
    fields = {**front_matter, **{name: value for name, value in attributes.values.items() if name not in of_site}}
    title = front_matter.get("title", "")
    description = fields.get("description", "")
    return Document(blocks, title=title, description=description, fields=fields, notes=notes, includes=includer.record)
