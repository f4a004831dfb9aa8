"""The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY, or the system's settings, name for an address."""

import os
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
    named = _as_url(named)
    try:
        parts = urlsplit(named)
        if parts.scheme != "http" or not parts.hostname:
            raise ValueError
        secret = b64encode(f"{unquote(parts.username or '')}:{unquote(parts.password or '')}".encode()).decode()
        headers = {"Proxy-Authorization": f"Basic {secret}"} if parts.username else {}
        return Proxy(named, parts.hostname, parts.port or 80, headers)
    except ValueError:
        raise ProblemError(Problem.BAD_PROXY) from None


def escape_proxy_passwords() -> None:
    """Rewrites the variables for libraries that read them: those take `name:a#b@host` for port `a`, and say so."""
    for name, value in list(os.environ.items()):
        if name.lower() in ("http_proxy", "https_proxy", "all_proxy") and value:
            os.environ[name] = _as_url(value)


def _as_url(named: str) -> str:
    return with_escaped_password(named if "://" in named else f"http://{named}")


def _is_in_excepted_range(host: str) -> bool:
    """urllib compares NO_PROXY as text, and so misses 10.0.0.0/8 and ::1."""
    for entry in getproxies().get("no", "").split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return False
