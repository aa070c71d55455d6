"""Bytes as text, and whether that text is HTML."""

import logging
import re

from bs4.dammit import UnicodeDammit

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # its warning names no file, and comes before a retry


def decode(data: bytes, charset: str | None = None, *, html: bool = False) -> str:
    encodings = [charset or "utf-8", "utf-8", "windows-1252"]
    text = UnicodeDammit(data, user_encodings=[] if html and not charset else encodings, is_html=html).unicode_markup
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")


def is_html(text: str, *, declared: bool) -> bool:
    """Servers label Markdown as HTML and HTML as text, so the text has its say."""
    opening = text[:2000].lstrip()
    if re.match(r"(?:<\?xml[^>]*+>\s*+|<!--[^>]*+>\s*+)*+<(?:!doctype html|html[\s>])", opening, re.I):
        return True
    return declared and opening.startswith("<") and not re.match(r"<(?:\?xml|urlset|sitemapindex)", opening)
