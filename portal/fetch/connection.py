"""One request on a connection of its own: guarded, direct or through a proxy, and cut off at a deadline."""

import http.client
import socket
import ssl
import threading
import time
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

import truststore
import urllib3
from urllib3.connection import HTTPConnection

from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.guard import allowed_addresses
from portal.fetch.proxies import Proxy, proxy_for

_CONNECT_SECONDS = 8


class UnreachableError(ProblemError):
    """No connection could be made."""


class Connection:
    """A timer shuts the socket at the deadline, so that a dripping server cannot hold a thread."""

    def __init__(self, url: str, deadline: float, seconds: float, *, trusted: bool, is_direct: bool = False) -> None:
        self._deadline, self._seconds, self._trusted = deadline, seconds, trusted
        self._url, self._proxy = urlsplit(url), None if is_direct else proxy_for(url)
        self._host, self._is_secure = self._url.hostname or "", self._url.scheme == "https"
        self._port = self._url.port or (443 if self._is_secure else 80)
        self._http = HTTPConnection(self._host, self._port, timeout=seconds)
        self._http.response_class = _FinalResponse
        self._handle: socket.socket | None = None
        self._timer = threading.Timer(deadline - time.monotonic(), self._cut)

    def __enter__(self) -> Self:
        self._timer.daemon = True
        self._timer.start()
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self._timer.cancel()
        self._cut()
        self._http.close()
        if self._handle:
            self._handle.close()
        if time.monotonic() >= self._deadline:
            raise ProblemError(Problem.FETCH_TIMEOUT, host=self._host, seconds=round(self._seconds)) from None
        if isinstance(error, ssl.SSLCertVerificationError):
            raise UnreachableError(Problem.BAD_CERTIFICATE, host=self._host, cause=error.verify_message) from None
        if isinstance(error, OSError | urllib3.exceptions.HTTPError | http.client.HTTPException):
            raise UnreachableError(Problem.CONNECTION_FAILED, host=self._host, cause=_cause(error)) from None

    def send(self, headers: dict[str, str], body: bytes | None = None) -> urllib3.BaseHTTPResponse:
        """Returns the response to a GET or, with a body, to a POST."""
        addresses = allowed_addresses(self._host, self._port, trusted=self._trusted, by_proxy=bool(self._proxy))
        target = self._url.path + (f"?{self._url.query}" if self._url.query else "")
        if not self._proxy:
            self._open_any(addresses[:4])
        elif self._is_secure:
            self._tunnel(self._proxy)
        else:
            self._open_proxy(self._proxy)
            target, headers = f"http://{self._url.netloc}{target}", headers | self._proxy.headers
        if self._is_secure:
            self._http.sock = _tls().wrap_socket(self._http.sock, server_hostname=self._host)
        headers = {"Host": self._url.netloc} | headers
        self._http.request("POST" if body else "GET", target, body, headers, preload_content=False)
        response = self._http.getresponse()
        if self._proxy and response.status == http.client.PROXY_AUTHENTICATION_REQUIRED:
            raise self._refusal(self._proxy, response.status)
        return response

    def _open_any(self, addresses: list[str]) -> None:
        for address in addresses[:-1]:
            with suppress(OSError):
                return self._open(address, self._port)
        return self._open(addresses[-1], self._port)

    def _open(self, address: str, port: int) -> None:
        remaining = max(self._deadline - time.monotonic(), 0.01)
        self._http.sock = socket.create_connection((address, port), min(remaining, _CONNECT_SECONDS))
        self._http.sock.settimeout(remaining)
        # TLS takes the socket over; a duplicate can still shut it.
        self._handle = self._http.sock.dup()

    def _open_proxy(self, proxy: Proxy) -> None:
        try:
            self._open(proxy.host, proxy.port)
        except OSError as error:
            raise ProblemError(Problem.PROXY_UNREACHABLE, proxy=proxy.host, cause=_cause(error)) from None

    def _tunnel(self, proxy: Proxy) -> None:
        self._open_proxy(proxy)
        target = self._url.netloc if self._url.port else f"{self._url.netloc}:{self._port}"
        lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}", *(": ".join(pair) for pair in proxy.headers.items())]
        self._http.sock.sendall("\r\n".join([*lines, "", ""]).encode())
        with _FinalResponse(self._http.sock, method="CONNECT") as answer:
            answer.begin()
        if not 200 <= answer.status < 300:
            raise self._refusal(proxy, answer.status)

    def _refusal(self, proxy: Proxy, status: int) -> ProblemError:
        if status == http.client.PROXY_AUTHENTICATION_REQUIRED:
            return ProblemError(Problem.PROXY_WANTS_PASSWORD, proxy=proxy.host)
        return UnreachableError(Problem.PROXY_REFUSED, proxy=proxy.host, host=self._host, status=status)

    def _cut(self) -> None:
        if self._handle:
            with suppress(OSError):
                self._handle.shutdown(socket.SHUT_RDWR)


class _FinalResponse(http.client.HTTPResponse):
    def begin(self) -> None:
        """http.client skips 100 only, and would take "103 Early Hints" for the answer."""
        super().begin()
        while http.client.SWITCHING_PROTOCOLS < self.status < http.client.OK:
            self.headers = None  # type: ignore[assignment]
            super().begin()


def _tls() -> ssl.SSLContext:
    """Returns a new context: truststore locks one for a whole handshake, so one slow site would stop all."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or type(error).__name__
