"""OpenAPI 3 and Swagger 2, in JSON or YAML: one page, with a section for each operation and schema."""

from anydocs.ingest.formats.document import Document, RawFile


def read(file: RawFile) -> Document:
    # Imported here, so that asking `detect` about a file does not load YAML.
    from anydocs.ingest.formats.openapi.data import load
    from anydocs.ingest.formats.openapi.sections import document_of

    return document_of(load(file.text))
