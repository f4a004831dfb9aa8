"""The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY, or the system's settings, name for an address."""

from base64 import b64encode
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from portal.core.codes import Problem
from portal.core.environment import with_escaped_password
from portal.core.problems import ProblemError


class Proxy(NamedTuple):
    url: str
    host: str
    port: int
    headers: dict[str, str]


def proxy_for(url: str) -> Proxy | None:
    target = urlsplit(url)
    named = getproxies().get(target.scheme)
    if not named or proxy_bypass(target.netloc) or _is_in_excepted_range(target.hostname or ""):
        return None
    named = with_escaped_password(named if "://" in named else f"http://{named}")
    try:
        parts = urlsplit(named)
        if parts.scheme != "http" or not parts.hostname:
            raise ValueError
        secret = b64encode(f"{unquote(parts.username or '')}:{unquote(parts.password or '')}".encode()).decode()
        headers = {"Proxy-Authorization": f"Basic {secret}"} if parts.username else {}
        return Proxy(named, parts.hostname, parts.port or 80, headers)
    except ValueError:
        raise ProblemError(Problem.BAD_PROXY) from None


def _is_in_excepted_range(host: str) -> bool:
    """urllib compares NO_PROXY as text, and so misses 10.0.0.0/8 and ::1."""
    for entry in getproxies().get("no", "").split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return False
