"""Which network addresses a source may lead to."""

import ipaddress
import socket
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from anydocs.errors import IngestError
from anydocs.net.deadlines import in_time

Resolver = Callable[[str], list[str]]
Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_NAT64 = ipaddress.ip_network("64:ff9b::/96")  # RFC 6052: the last 32 bits are an IPv4 address


def resolve(host: str) -> list[str]:
    try:
        found = in_time(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    except TimeoutError as error:
        raise IngestError(f"looking up {host} timed out") from error
    except (OSError, UnicodeError):
        return []
    return [str(address) for *_, (address, *_) in found]


class AddressGuard:
    """Private addresses are open only to a source that the user pointed at one. Offline, only loopback is."""

    def __init__(self, named_hosts: Iterable[str], *, resolver: Resolver = resolve, offline: bool = False) -> None:
        self._resolver = cache(resolver)
        self._offline = offline
        self._named = set(named_hosts)
        self._own = {address for host in self._named for address in self._addresses(host) if not _is_public(address)}

    def check(self, host: str) -> None:
        """Raises IngestError unless a request may go to `host`."""
        addresses = self._addresses(host)
        if self._offline and not (addresses and all(address.is_loopback for address in addresses)):
            raise IngestError(f"ANYDOCS_OFFLINE is set, and {host} is not this machine")
        if not addresses and host not in self._named:  # a proxy may know a name that the user gave
            raise IngestError(f"the host {host} is unknown")
        for address in addresses:
            self._check_address(host, address)

    def watcher(self, host: str) -> Callable[[str, dict[str, Any]], None]:
        """An httpcore trace hook. A name can resolve anew at connection time, so the peer is checked too."""
        direct = False

        def trace(event: str, info: dict[str, Any]) -> None:
            nonlocal direct
            if event == "connection.connect_tcp.started":
                direct = info["host"] == host  # otherwise the peer is the user's proxy
            elif event == "connection.connect_tcp.complete" and direct:
                try:
                    self._check_address(host, _address(info["return_value"].get_extra_info("server_addr")[0]))
                except IngestError:
                    info["return_value"].close()
                    raise

        return trace

    def _addresses(self, host: str) -> list[Address]:
        try:
            return [_address(host)]
        except ValueError:
            return [] if self._offline and host != "localhost" else list(map(_address, self._resolver(host)))

    def _check_address(self, host: str, address: Address) -> None:
        within_own_network = self._own and not address.is_link_local  # cloud metadata services are link-local
        if not (_is_public(address) or address in self._own or within_own_network):
            raise IngestError(f"{host} is a private address, which only a source that names one may reach")


def _address(text: str) -> Address:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        embedded = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        return address.ipv4_mapped or address.sixtofour or embedded or address
    return address


def _is_public(address: Address) -> bool:
    return address.is_global and not address.is_multicast
