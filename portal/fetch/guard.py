"""Which addresses may be connected to. The check is on the very address that is then used."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings

from portal.core.codes import Problem
from portal.core.problems import ProblemError

# These lead into IPv4 or are not routed, and some Python versions call them global.
_NOT_PUBLIC = [
    ip_network(n)
    for n in ("64:ff9b::/96", "64:ff9b:1::/48", "2002::/16", "::/96", "fec0::/10", "192.0.0.0/24", "192.88.99.0/24")
]


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and ip.ipv4_mapped:
        ip = ip.ipv4_mapped
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _NOT_PUBLIC)


def allowed_addresses(host: str, port: int, *, trusted: bool = False) -> list[str]:
    """A host that is not allowed is not even looked up. `trusted` is for hosts that the settings name."""
    is_listed = trusted or host.lower() in (name.strip("[]") for name in settings.FETCH_HOSTS if name != "public")
    if not is_listed and "public" not in settings.FETCH_HOSTS:
        raise ProblemError(
            Problem.HOST_NOT_ALLOWED,
            host=host,
        )
    try:
        addresses = list(
            dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        )
    except (socket.gaierror, UnicodeError):
        raise ProblemError(
            Problem.UNKNOWN_HOST,
            host=host,
        ) from None
    if not is_listed and not all(map(is_public, addresses)):
        raise ProblemError(
            Problem.PRIVATE_HOST,
            host=host,
        )
    return addresses
