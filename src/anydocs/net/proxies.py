"""Which proxy a request takes. httpx's own reading of the variables fails on forms that curl accepts."""

import ipaddress
import re
from collections.abc import Mapping

import httpx

_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOST_AND_PORT = re.compile(r"(?P<host>\[.*\]|[^:]*):(?P<port>[0-9]{1,5})")


def proxy_for(url: httpx.URL, settings: Mapping[str, str]) -> str:
    """The proxy's URL, or "" for none. `settings` is what urllib's `getproxies` returns."""
    proxy = (settings.get(url.scheme) or settings.get("all", "")).strip()
    exceptions = settings.get("no", "").lower().replace(",", " ").split()
    if not proxy or any(_covers(rule, url) for rule in exceptions):
        return ""
    return with_socks_version(proxy) if "://" in proxy else f"http://{proxy}"


def with_socks_version(proxy: str) -> str:
    """Desktops write `socks://` for a SOCKS 5 proxy."""
    return re.sub(r"(?i)^socks://", "socks5h://", proxy)


def _covers(rule: str, url: httpx.URL) -> bool:
    """A rule is `*`, a domain with all below it, an address or a range. It may have a scheme and a port."""
    scheme, _, rule = rule.rstrip("/").rpartition("://")
    if scheme not in ("", "all", url.scheme):
        return False
    if with_port := _HOST_AND_PORT.fullmatch(rule):
        if int(with_port["port"]) != (url.port or _DEFAULT_PORTS.get(url.scheme)):
            return False
        rule = with_port["host"]
    try:
        return ipaddress.ip_address(url.host) in ipaddress.ip_network(re.sub(r"[\[\]]", "", rule), strict=False)
    except ValueError:
        domain = rule.lstrip("*").strip(".")
        return rule == "*" or f".{url.host.rstrip('.')}".endswith(f".{domain}")
