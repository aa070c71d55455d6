"""What `ingest_doc` stores: a fetched page, which is Markdown, or given text, which may be anything and so is plain."""

from dataclasses import replace

from anydocs.ingest.formats import markdown, plain
from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.front_matter import split_front_matter


def read(file: RawFile) -> Document:
    fields, body = split_front_matter(file.text)
    if "source_url" in fields:
        return markdown.read(file)
    document = plain.read(replace(file, text=body))
    return replace(document, title=fields.pop("title", ""), description=fields.pop("description", ""), fields=fields)
