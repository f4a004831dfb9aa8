"""Addresses as people paste them, and when two are the same page."""

import hashlib
import posixpath
import re
import socket
import unicodedata
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import parse_qsl, quote, unquote_to_bytes, urlencode, urlsplit, urlunsplit

import idna

from extraction.page.links import route_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError

MAX_LENGTH = 2000
_MAX_HOST = 253
_PRIVATE_NAME = re.compile(r"\.(?:localhost|local|internal|lan|home|arpa|invalid|intranet|corp|test)$")
_PUBLIC_NAME = re.compile(r"(?:[a-z0-9-]+\.)+(?:[a-z]{2,}|xn--[a-z0-9-]+)")
_PORTS = {"http": 80, "https": 443}
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))")
_START = re.compile(
    r"(?i)https?://|www\.|(?:[\w-]+\.)+(?:[a-z]{2,}|[^\x00-\x7f]{2,})(?::\d+)?(?:[/?#]|$)|\d+(?:\.\d+){3}|localhost\b"
)
_FILE_NAME = re.compile(r"(?i)[^/]{0,255}\.(?:html?|php|aspx?|pdf|txt|csv|ya?ml|xml)(?:[?#].*)?")
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|mc_[ce]id")
_INDEX = re.compile(r"/(?:index|default)\.(?:s?html?|php|aspx?)$", re.I)
_WRAPPING = " \t\r\n<>\"'“”「」『』\u200b\ufeff"


def clean_url(pasted: str) -> str:
    """An address that can be requested. With no scheme, it is https. Of fragments, only a route is kept."""
    text = pasted.strip(_WRAPPING + "\u3000\xa0")
    head, slash, rest = _split_host(text)
    text = unicodedata.normalize("NFKC", head).replace("。", ".") + ("/" if slash else "") + rest
    if not _SCHEME.match(text):
        text = "https://" + text.lstrip("/")
    try:
        url = urlsplit(text)
        if url.scheme not in _PORTS:
            raise ProblemError(Problem.BAD_SCHEME)
        if len(text) > MAX_LENGTH:
            raise ProblemError(Problem.ADDRESS_TOO_LONG)
        if url.username or url.password:
            raise ProblemError(Problem.ADDRESS_HAS_PASSWORD)
        host = _ascii_host(url.hostname or "")
        port = f":{url.port}" if url.port not in (None, _PORTS[url.scheme]) else ""
        route = _escaped(route_of(f"#{url.fragment}")[1:])
        return urlunsplit((url.scheme, host + port, _escaped(url.path) or "/", _escaped(url.query), route))
    except ValueError:
        raise ProblemError(Problem.NOT_AN_ADDRESS) from None


def has_scheme(pasted: str) -> bool:
    return bool(re.match("(?i)https?:", unicodedata.normalize("NFKC", pasted).strip(_WRAPPING)))


def looks_like_url(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text).strip(_WRAPPING)
    return bool(_START.match(text)) and not _FILE_NAME.fullmatch(text)


def page_key(address: str) -> str:
    """Returns a digest that ignores the scheme, www, index.html, a closing slash and tracking parameters."""
    if address.startswith(("http://", "https://")):
        url = urlsplit(clean_url(address))
        path = _INDEX.sub("", posixpath.normpath(quote(unquote_to_bytes(url.path)))).rstrip("/")
        pairs = parse_qsl(url.query, keep_blank_values=True, encoding="latin-1")
        query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])))
        address = f"{url.netloc.removeprefix('www.')}{path}?{query}"
        if url.fragment:
            address += "#" + quote(unquote_to_bytes(url.fragment)).rstrip("/")
    return hashlib.sha256(address.encode(errors="replace")).hexdigest()


def origin_of(url: str) -> str:
    return "{}://{}".format(*urlsplit(url))


def host_of(url: str) -> str:
    """Returns the host with its port, and without www."""
    return url.split("://", 1)[-1].partition("/")[0].removeprefix("www.")


def site_of(url: str) -> str:
    """Returns the address up to its last slash."""
    return origin_of(url) + urlsplit(url).path.rpartition("/")[0] + "/"


def is_within(url: str, site: str) -> bool:
    def bare(address: str) -> str:
        return re.sub(r"^https?://(?:www\.)?", "", address)

    return bare(url).startswith(bare(site))


def _split_host(text: str) -> tuple[str, str, str]:
    match = re.fullmatch(r"((?:[^/／]*[:：][/／]{2})?[^/／]*)([/／]?)(.*)", text, re.S)
    assert match
    return match[1], match[2], match[3]


def _ascii_host(host: str) -> str:
    if ":" in host:
        return f"[{ip_address(host)}]"
    host = (host if host.isascii() else idna.encode(host, uts46=True).decode()).rstrip(".")
    if len(host) > _MAX_HOST or not re.fullmatch(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}", host):
        raise ValueError(host)
    # Browsers read a host that ends in a number as IPv4: 127.1, 0x7f.1 and 2130706433 are all 127.0.0.1.
    if re.fullmatch(r"\d+|0x[0-9a-f]*", host.rpartition(".")[2]):
        try:
            return socket.inet_ntoa(socket.inet_aton(host))
        except OSError:
            raise ValueError(host) from None
    return host


def _escaped(part: str) -> str:
    return quote(part, safe="%/:@!$&'()*+,;=?~[]")


def key_of_link(url: str) -> str | None:
    """Returns a link's `page_key`, or None if it is neither a file's address nor one that can be requested."""
    with suppress(ProblemError):
        # `page_key` checks only web addresses, and gives any other text a key.
        if not url.startswith(("http://", "https://", "file:")):
            clean_url(url)
        return page_key(url.partition("#")[0] + route_of(url))
    return None


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ip_address(host)
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return host.rpartition(".")[2] == "localhost"


def looks_public(host: str) -> bool:
    """Whether a host seems public by its name alone, for where we cannot look it up."""
    return bool(_PUBLIC_NAME.fullmatch(host)) and not _PRIVATE_NAME.search(host)


def without_folders(source: str) -> str:
    """A web address as it is; of a file, only the name, since its path tells of someone's machine."""
    return source if has_scheme(source) else source.replace("\\", "/").rpartition("/")[2]
