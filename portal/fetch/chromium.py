"""Runs one page in a new browser that has no network of its own: the relay answers all that it asks for."""

import asyncio
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Browser, Error, Page, Route, async_playwright

from extraction.page.script_signs import says_loading
from portal.core.addresses import clean_url
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.core.processes import browser_environment
from portal.fetch.browser import Shown
from portal.fetch.fetcher import MAX_BYTES, USER_AGENT, Reply, too_large
from portal.fetch.relay import KINDS, Relay

MAX_SECONDS = 30.0
# A page that never comes to rest is taken as it then stands.
SECONDS_TO_SETTLE = 20.0
QUIET_SECONDS = 0.8
QUIET_SECONDS_WHILE_EMPTY = 3.0
QUIET_SECONDS_WHILE_LOADING = 10.0
_LONGEST_WATCHED = 20_000
_SECONDS_TO_START = 30
_REQUESTS_AT_ONCE = 6
_LOOK = f"(text => [text.length, text.slice(0, {_LONGEST_WATCHED})])(document.body?.innerText ?? '')"
_SERIALISE = Path(__file__).with_name("serialise.js").read_text(encoding="utf-8")

# Routing does not see sockets, preconnections or the browser's own prefetching. Two walls stop those.
# The first is in the page: no WebSocket, worker, frame, popup, form or download, and no WebRTC.
_POLICY = (
    "sandbox allow-scripts allow-same-origin; connect-src http: https: data: blob:; worker-src 'none'; "
    "frame-src 'none'; object-src 'none'; img-src data: blob:; media-src 'none'; font-src 'none'"
)
_REMOVALS = "for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete window[name]"


def _no_network(dead_port: int) -> list[str]:
    """The second wall: every connection is for a proxy that never answers, no host resolves, and there is no UDP."""
    return [
        f"--proxy-server=http://127.0.0.1:{dead_port}",
        "--proxy-bypass-list=<-loopback>",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--disable-quic",
    ]


def show(program: str, reply: Reply) -> Shown:
    try:
        # Bound but not listening, so that no other program can take the port.
        with socket.socket() as dead:
            dead.bind(("127.0.0.1", 0))
            return asyncio.run(_show(program, reply, dead.getsockname()[1]))
    except TimeoutError:
        raise _failure(f"over {MAX_SECONDS:.0f} seconds") from None
    except (Error, OSError) as error:
        raise _failure(str(error).partition("\n")[0]) from None


async def _show(program: str, reply: Reply, dead_port: int) -> Shown:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=program,
            args=[*_no_network(dead_port), "--js-flags=--max-old-space-size=512"],
            # Chromium refuses to start its sandbox as root.
            chromium_sandbox=not hasattr(os, "geteuid") or os.geteuid() != 0,
            env={**browser_environment()},
            timeout=_SECONDS_TO_START * 1000,
        )
        visit = _Visit(reply)
        try:
            return await asyncio.wait_for(visit.run(browser), MAX_SECONDS)
        finally:
            await browser.close()
            visit.threads.shutdown(wait=False, cancel_futures=True)


class _Visit:
    def __init__(self, reply: Reply) -> None:
        self.threads = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        self._url, self._relay = reply.url, Relay(reply, time.monotonic() + MAX_SECONDS)
        self._page: Page | None = None
        self._pending, self._active_at = 0, time.monotonic()
        self._says_loading = False

    async def run(self, browser: Browser) -> Shown:
        context = await browser.new_context(
            user_agent=USER_AGENT,
            # Tall, for parts that load when they come into view.
            viewport={"width": 1280, "height": 3000},
            service_workers="block",
            accept_downloads=False,
        )
        await context.add_init_script(_REMOVALS)
        await context.route("**/*", self._answer)
        page = self._page = await context.new_page()
        await page.goto(self._url, wait_until="commit", timeout=0)
        await self._settle(page)
        html = await page.evaluate(_SERIALISE, MAX_BYTES)
        if not page.url.startswith(("http://", "https://")):
            raise _failure("it left for a page that cannot be read")
        if not isinstance(html, str) or len(body := html.encode(errors="replace")) > MAX_BYTES:
            raise too_large()
        missed = self._relay.missed or ("it was still loading" if self._pending or self._says_loading else "")
        return Shown(clean_url(page.url), body, missed)

    async def _settle(self, page: Page) -> None:
        """Waits until requests have ended and the text has stopped growing. A ticking clock is no growth."""
        longest, end = 0, time.monotonic() + SECONDS_TO_SETTLE
        while time.monotonic() < end:
            await asyncio.sleep(0.1)
            try:
                seen = await page.evaluate(_LOOK)
            except Error as error:
                if "context was destroyed" not in error.message:
                    raise
                continue
            if self._relay.exceeded:
                raise _failure(self._relay.exceeded)
            # The page's scripts may have changed what this gives.
            length, text = seen if isinstance(seen, list) and len(seen) == 2 else (0, "")
            said_loading, self._says_loading = self._says_loading, says_loading(str(text)[:_LONGEST_WATCHED])
            if said_loading != self._says_loading:
                self._active_at = time.monotonic()
            if isinstance(length, int) and length > longest:
                longest, self._active_at = length, time.monotonic()
            quiet = QUIET_SECONDS if longest >= 40 else QUIET_SECONDS_WHILE_EMPTY
            quiet = QUIET_SECONDS_WHILE_LOADING if self._says_loading else quiet
            if not self._pending and time.monotonic() - self._active_at > quiet:
                return

    async def _answer(self, route: Route) -> None:
        request, answer = route.request, None
        # The browser may close while a request is under way.
        with suppress(Error):
            is_own = self._page and request.frame is self._page.main_frame
            if is_own and request.method == "GET" and request.resource_type in KINDS:
                self._pending += 1
                try:
                    answer = await asyncio.get_running_loop().run_in_executor(
                        self.threads, self._relay.answer, request.url, request.resource_type, request.headers
                    )
                finally:
                    self._pending, self._active_at = self._pending - 1, time.monotonic()
            if answer:
                headers = {"Content-Type": answer.content_type, "Content-Security-Policy": _POLICY}
                await route.fulfill(status=answer.status, headers=headers, body=answer.body)
            else:
                # With this reason, a refused navigation leaves the page where it is.
                await route.abort("aborted")


def _failure(cause: str) -> ProblemError:
    return ProblemError(Problem.RENDERING_FAILED, cause=cause)
