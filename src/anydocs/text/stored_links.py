"""Refs and URLs as an index stores them, so that it holds neither its source's id nor its folder's path."""

ID_MARK = "\x7f"  # stands for the id: a control character, which no page's text keeps and JSON does not escape
_IN_THE_ROOT = "./"
_USUAL_ID_BYTES = 8


def relative_url(url: str, root: str) -> str:
    """`root` is a label's: the file: URL of a folder source, or empty."""
    folder = root.removesuffix("/") + "/"
    return _IN_THE_ROOT + url.removeprefix(folder) if root and url.startswith(folder) else url


def resolved_url(stored: str, root: str) -> str:
    if not stored.startswith(_IN_THE_ROOT):
        return stored
    return f"{root.removesuffix('/')}/{stored.removeprefix(_IN_THE_ROOT)}" if root else ""


def may_come_from_id(trigram: str, source_id: str) -> bool:
    """Whether a ref can have these three characters only once its id is filled in."""
    prefix = f"{source_id}/"
    return trigram in prefix or prefix.endswith(trigram[:2])


def shown_bytes(stored: str) -> int:
    """About how large a text is with its id filled in, whatever that is."""
    return len(stored.encode()) + stored.count(ID_MARK) * (_USUAL_ID_BYTES - len(ID_MARK))
