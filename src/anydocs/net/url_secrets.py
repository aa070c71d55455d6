"""Telling the secrets in a URL from the rest, so that they are neither shown nor saved."""

import re
from urllib.parse import unquote, unquote_plus

VARIABLE = re.compile(r"\$\{(\w+)\}")
MASK = "***"

# `https://TOKEN@host` and `ssh://me:PASSWORD@host`, but not `ssh://git@host`.
_CREDENTIALS = re.compile(r"(?i)(?:(?<=http://)|(?<=https://)|(?<=://)(?=[^/@\s:]*+:))[^/\s]*@")
_PARAMETER = re.compile(r"(?P<mark>[?&;#])(?:(?P<name>[^?&;#=\s/]*+)=)?(?P<value>[^&;#\s]*+)")
_URL_IN_TEXT = re.compile(r"""[/?]\S*[^\s.,:'")]""")
_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|passcode|credential|signature|session|authoriz|hmac|jwt|bearer|saml"
    r"|(?:api|access|private|auth|app|license|subscription)_?key"
    r"|(?:^|_)(?:key|sig|o?auth|pass|pwd?|sid|code|ticket|tok|otp|sas|pat|phpsessid)(?:_|$)"
)
_TOKEN_SHAPE = re.compile(r"eyJ[\w-]{8,}\.|gh[pousr]_\w{20}|github_pat_|glpat-|xox[a-z]-|sk-[\w-]{20}|A[KS]IA\w{16}")
_ORDINARY_NAME = re.compile(
    r"(?:page_?)?id|page|path|file|format|title|name|lang|locale|version|ref|branch|tag|space(?:_?key)?|utm_\w+"
)
# A word, a number or a version, as in `ndjson`, `en-US` and `v2.1`.
_ORDINARY_PART = re.compile(r"[A-Z]?[a-z]{0,15}|[A-Z]{1,4}|v?[0-9]{1,8}")
_MAX_ORDINARY_CHARS = 30


def has_credentials(url: str) -> bool:
    return bool(_CREDENTIALS.search(url))


def secret_parameter(url: str, *, wary: bool = False) -> str | None:
    """The name of the first parameter that holds a secret. To the `wary`, so does any that is not plainly harmless."""
    secrets = (found["name"] or "" for found in _PARAMETER.finditer(url) if _is_secret(found, wary))
    return next(secrets, None)


def without_secrets(url: str, *, wary: bool = False) -> str:
    """The URL less its credentials and secret parameters."""
    kept = _PARAMETER.sub(lambda found: "" if _is_secret(found, wary) else found[0], _CREDENTIALS.sub("", url))
    first_went = "?" in url and "?" not in kept
    return kept.replace("&", "?", 1) if first_went else kept


def redacted(message: str) -> str:
    """With a mask over whatever may be a secret in its URLs."""

    def masked(found: re.Match[str]) -> str:
        return found[0].removesuffix(found["value"]) + MASK if _is_secret(found, wary=True) else found[0]

    return _URL_IN_TEXT.sub(lambda url: _PARAMETER.sub(masked, url[0]), _CREDENTIALS.sub(f"{MASK}@", message))


def _is_secret(parameter: re.Match[str], wary: bool) -> bool:
    # Neither a variable nor a template's placeholder is itself a secret.
    value = unquote_plus(re.sub(r"\$?\{\w+\}", "", parameter["value"]))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", unquote(parameter["name"] or "")).lower()
    is_anchor = not name and parameter["mark"] != "?" and parameter["mark"] != "&"
    if not value or is_anchor:
        return False
    if _TOKEN_SHAPE.match(value) or has_credentials(value):
        return True
    if "?" in value and _SECRET_NAME.search(re.sub(r"\W", "_", value.partition("?")[2].lower())):
        return True  # another URL, as in `?next=/docs?token=...`
    if _ORDINARY_NAME.fullmatch(name):
        return False
    return bool(_SECRET_NAME.search(name)) or (wary and not _is_ordinary(value))


def _is_ordinary(value: str) -> bool:
    parts = re.split(r"[-_.,/: ]", value)
    return len(value) <= _MAX_ORDINARY_CHARS and all(map(_ORDINARY_PART.fullmatch, parts))
