"""How replies describe a page."""

import json
from typing import Any

from anydocs.index.reader import Index, PageRow


def edition_label(index: Index, page: PageRow) -> str:
    """Empty for the current version in the default locale."""
    if not (page.version or page.locale):
        return ""
    facts = index.page_facts[page.id]
    parts = [f"version {page.version}, not current"] * (not facts["current"]) + [page.locale] * bool(
        facts["locale"] > 0
    )
    return f"[{'; '.join(parts)}]" if parts else ""


def page_details(index: Index, page: PageRow) -> dict[str, Any]:
    names = ("path", "url", "title", "description", "version", "locale", "size", "etag", "last_modified")
    return {"source": index.label.id, **{n: getattr(page, n) for n in names}, "indexed_at": index.label.changed_at}


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def tokens_label(size: int) -> str:
    return f"{size / 4000:.1f}k" if size >= 4000 else str(max(10, round(size / 40) * 10))


def call(tool: str, **arguments: str | int | bool | None) -> str:
    """The exact call to make next. Arguments that are None or empty are left out."""
    written = (f"{name}={json.dumps(v, ensure_ascii=False)}" for name, v in arguments.items() if v not in (None, ""))
    return f"{tool}({', '.join(written)})"
