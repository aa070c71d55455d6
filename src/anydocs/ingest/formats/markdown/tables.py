"""Tables written as HTML or as JavaScript data, turned into Markdown rows."""

import re
from collections.abc import Callable

from anydocs.ingest.formats.markdown.marks import BREAK

_PARAGRAPH_END = BREAK * 2
_SAMPLED_RECORDS = 20
_MAX_COLUMNS = 12
_STRING_FIELD = re.compile(r"""\b(\w++)["']?:\s*+(?:"((?:[^"\\\n]++|\\.)*+)"|'((?:[^'\\\n]++|\\.)*+)')""")


def html_table(table: str, clean_cell: Callable[[str], str]) -> str:
    rows = [re.split(r"<t[dh]\b[^<>]*+>", row) for row in re.split(r"<tr\b[^<>]*+>", table)]
    cells = [[clean_cell(re.sub(r"</t[dhr]>|</?t(?:able|body|head)\b[^<>]*+>", "", c)) for c in row] for row in rows]
    caption = " ".join(filter(None, (row[0] for row in cells)))
    return f"{_PARAGRAPH_END}{caption}{_markdown([row[1:] for row in cells if row[1:]])}"


def exported_table(statement: str) -> str:
    return data_table(statement) if re.match(r"[^=]*= *\[", statement) else ""


def data_table(source: str) -> str:
    """The text fields of an array of objects, as components that draw a reference table are given it."""
    records: list[dict[str, str]] = [{}]
    for key, double_quoted, single_quoted in _STRING_FIELD.findall(source):
        if key in records[-1]:
            records.append({})
        records[-1][key] = re.sub(r"\\([\"'\\])", r"\1", double_quoted or single_quoted)
    columns = list(dict.fromkeys(key for record in records[:_SAMPLED_RECORDS] for key in record))[:_MAX_COLUMNS]
    if "description" not in columns:
        return ""
    return _markdown([columns, *([record.get(key, "") for key in columns] for record in records)])


def _markdown(rows: list[list[str]]) -> str:
    if not rows:
        return _PARAGRAPH_END
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return _PARAGRAPH_END + BREAK.join([lines[0], "|-" * len(rows[0]) + "|", *lines[1:]]) + _PARAGRAPH_END
