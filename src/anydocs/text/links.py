"""Links, and the keys that tell pages and anchors apart."""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote, urljoin

_LINK_OR_CODE = re.compile(
    r"\[(?P<label>(?:[^\[\]\n]++|\n(?!\n)|\[[^\[\]\n]*+\]){0,20}+)\]\((?P<target>[^\s()]*+)\)|`[^`\n]++`"
)
_PAGE_SUFFIX = re.compile(r"(?:\.html?)?(?:\.mdx?(?:\.txt)?)?$", re.I)
_SUFFIX_CHARS = 8  # a path with no dot this near its end has no suffix, and is spared the regex


def absolute_url(target: str, page_url: str) -> str:
    """Where a link leads, without tracking parameters; empty for one that leads nowhere a reader can go."""
    target = re.sub(r"\\(?=\W|_)", "", target).replace("&amp;", "&")
    if "utm_" in target:
        target = re.sub(r"(?<=[?&])utm_\w++=[^&#]*+&?", "", target).replace("?#", "#").rstrip("?&")
    if re.match(r"(?:data|javascript):", target, re.I):
        return ""
    try:
        url = target if target.startswith(("#", "http://", "https://")) else urljoin(page_url, target)
    except ValueError:
        return ""
    return re.sub(r"[\s()]", percent_escaped, url)


def rewrite_links(text: str, rewrite: Callable[[str, str], str]) -> str:
    """Replace the target of each link in inline Markdown, given that target and its label."""
    if "](" not in text:
        return text
    return _LINK_OR_CODE.sub(
        lambda m: m[0] if m["target"] is None else f"[{m['label']}]({rewrite(m['target'], m['label'])})", text
    )


def plain(text: str) -> str:
    """Inline Markdown with its links reduced to their labels."""
    if "](" not in text:
        return text
    return _LINK_OR_CODE.sub(lambda m: m[0] if m["target"] is None else m["label"], text)


def page_key(path: str) -> str:
    """What the spellings of one page have in common: `a/b`, `A/b/`, `a/b.md`, `a/b/index.html.md`."""
    path = unquote(path.partition("?")[0]).strip("/").lower()
    if "." in path[-_SUFFIX_CHARS:]:
        path = _PAGE_SUFFIX.sub("", path)
    return f"/{path}".removesuffix("/index")[1:]


def loose_key(name: str) -> str:
    """What a heading and every generator's anchor for it have in common."""
    return re.sub(r"[\W_]+", "", name.lower())


def public_url(page_url: str, anchor: str) -> str:
    return f"{page_url}#{quote(anchor, safe='/&+=@$')}" if page_url and anchor and "#" not in page_url else page_url


def percent_escaped(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())


def slug(title: str, limit: int = 80) -> str:
    """A file name or path for something that has only a title."""
    return re.sub(r"[\W_]+", "-", title.lower())[:limit].strip("-") or "page"
