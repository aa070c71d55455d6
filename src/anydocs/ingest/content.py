"""Bytes as text, and whether that text is HTML."""

import re

from w3lib.encoding import html_body_declared_encoding, html_to_unicode

_OPENING_CHARS = 2000
_REPLACEMENT = "\ufffd"


def decode(data: bytes, charset: str | None = None, *, html: bool = False) -> str:
    """As a browser would: by a byte order mark, else by `charset`, else by what HTML declares, else as UTF-8."""
    # A label is always given, as the library would otherwise guess, and a wrong guess leaves no trace to report.
    label = charset or (html and html_body_declared_encoding(data)) or "utf-8"
    _, text = html_to_unicode(f"text/html; charset={label}", data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decoding_notes(data: bytes, text: str) -> list[str]:
    """For the build's summary, if bytes of `data` could not be decoded."""
    lost = text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())
    return [f"{lost:,} of its characters could not be decoded; save it as UTF-8"] if lost > 0 else []


def is_html(text: str, *, declared: bool) -> bool:
    """Servers label Markdown as HTML and HTML as text, so the text has its say."""
    opening = text[:_OPENING_CHARS].lstrip()
    if re.match(r"(?:<\?xml[^>]*+>\s*+|<!--[^>]*+>\s*+)*+<(?:!doctype html|html[\s>])", opening, re.I):
        return True
    return declared and opening.startswith("<") and not re.match(r"<(?:\?xml|urlset|sitemapindex)", opening)
