"""Which addresses may be connected to. Without a proxy, the check is on the very address that is then used."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings

from portal.core.addresses import looks_public
from portal.core.codes import Problem
from portal.core.problems import ProblemError

# All other IPv6 is unassigned or leads into IPv4, though Python calls much of it global.
_GLOBAL_IPV6 = ip_network("2000::/3")
# On a network with DNS64, every IPv4 site also has an address here.
_NAT64 = ip_network("64:ff9b::/96")
_NOT_PUBLIC = [ip_network(n) for n in ("2002::/16", "192.0.0.0/24", "192.88.99.0/24")]


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and (ip.ipv4_mapped or ip in _NAT64):
        ip = ip_address(ip.packed[-4:])
    if isinstance(ip, IPv6Address) and ip not in _GLOBAL_IPV6:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _NOT_PUBLIC)


def allowed_addresses(host: str, port: int, *, trusted: bool = False, by_proxy: bool = False) -> list[str]:
    """Returns the host's addresses, or raises ProblemError if it is not allowed. The settings name a `trusted` one.

    Behind a proxy, often only the proxy can look up outside names. Such a name has no addresses here.
    """
    is_listed = trusted or host.lower() in (name.strip("[]") for name in settings.FETCH_HOSTS if name != "public")
    if not is_listed and "public" not in settings.FETCH_HOSTS:
        raise ProblemError(Problem.HOST_NOT_ALLOWED, host=host)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        if by_proxy and (is_listed or looks_public(host)):
            return []
        raise ProblemError(Problem.UNKNOWN_HOST, host=host) from None
    addresses = list(dict.fromkeys(str(info[4][0]) for info in found))
    if not is_listed and not all(map(is_public, addresses)):
        raise ProblemError(Problem.PRIVATE_HOST, host=host)
    return addresses
