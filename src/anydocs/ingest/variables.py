"""The `${NAME}`s in a source's headers and URLs. A value exists only in a request to the origin that it is for."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, urlsplit

from anydocs.errors import IngestError
from anydocs.net.url_secrets import VARIABLE

_TELLING_CHARS = 8  # a shorter value may stand in a page by chance


def header_values(templates: Mapping[str, str], environ: Mapping[str, str]) -> dict[str, str]:
    """Each `${NAME}` replaced by its value, which no message ever repeats."""
    return {
        header: VARIABLE.sub(lambda found: _value(found[1], environ, "`headers`"), text)
        for header, text in templates.items()
    }


class UrlVariables:
    """Raises IngestError if a variable that `urls` name is unset."""

    def __init__(self, urls: Iterable[str], environ: Mapping[str, str]) -> None:
        self._values: dict[str, dict[str, str]] = {}  # by origin, then by name
        self._stand_ins: dict[str, str] = {}  # by the text that gives a value away
        for url in urls:
            for found in VARIABLE.finditer(url):
                self._learn(url[: found.start()], found[1], _value(found[1], environ, "a URL"))
        longest_first = sorted(self._stand_ins, key=len, reverse=True)
        self._giveaway = re.compile(f"(?:{'|'.join(map(re.escape, longest_first))})(?![A-Za-z0-9])".encode())

    def filled(self, url: str) -> str:
        """A link that a page gives can name no other variable, and can take none to another origin."""
        values = self._values.get(_origin(url), {})
        return VARIABLE.sub(lambda found: values.get(found[1], found[0]), url)

    def hidden(self, text: str) -> str:
        """With each value turned back into its `${NAME}`."""
        return self.hidden_in_body(text.encode()).decode() if self._stand_ins else text

    def hidden_in_body(self, body: bytes) -> bytes:
        """Sites repeat a token in their links."""
        if not self._stand_ins:
            return body
        return self._giveaway.sub(lambda found: self._stand_ins[found[0].decode()].encode(), body)

    def _learn(self, before: str, name: str, value: str) -> None:
        is_whole_query = before.endswith(("?", "&"))
        # A value that was copied from a URL is escaped already.
        escaped = quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", value), safe="%&=" if is_whole_query else "%")
        self._values.setdefault(_origin(before), {})[name] = escaped
        is_telling = len(value) >= _TELLING_CHARS and not value.isalpha()
        # Any other value is known by what leads up to it: `token=`, or the host and path.
        lead = "" if is_telling else re.split(r"[?&]|://", before)[-1]
        for spelling in (value, escaped):
            self._stand_ins[lead + spelling] = f"{lead}${{{name}}}"


def _value(name: str, environ: Mapping[str, str], named_by: str) -> str:
    value = environ.get(name, "").strip()
    if not (value and value.isascii() and value.isprintable()):
        raise IngestError(f"the variable {name}, which {named_by} names, is unset or is not one line of ASCII")
    return value


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return f"{parts.scheme}://{parts.netloc.lower()}"
