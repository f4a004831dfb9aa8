"""A rendered page tries every way to a second loopback server of the test's own."""

import select
import socket

import pytest

from portal.fetch import browser, chromium
from portal.fetch.fetcher import fetch

PAGE = """<!doctype html><body><p>This page tries each way out, and then says so below.</p><script>
const add = html => document.body.append(document.createRange().createContextualFragment(html));
const attempt = way => { try { Promise.resolve(way()).catch(() => {}) } catch {} };
const call = async (scope, urls) => {
  const peer = new scope.RTCPeerConnection({iceServers: [{urls, username: 'a', credential: 'b'}]});
  peer.createDataChannel('');
  await peer.setLocalDescription();
};
for (const host of ['127.0.0.1', 'localhost']) {
  const tcp = `${host}:TCP_PORT`, udp = `${host}:UDP_PORT`, url = `http://${tcp}/`;
  [
    () => fetch(url),
    () => fetch(url, {method: 'POST', keepalive: true}),
    () => fetch('/away/' + host),
    () => import(url + 'module.js'),
    () => navigator.sendBeacon(url),
    () => new EventSource(url),
    () => new WebSocket(`ws://${tcp}/`),
    () => new WebTransport(`https://${udp}/`).ready,
    () => call(window, [`stun:${udp}`, `turn:${tcp}?transport=tcp`]),
    () => call(document.body.appendChild(document.createElement('iframe')).contentWindow, `stun:${udp}`),
    () => new Worker(URL.createObjectURL(new Blob([`new WebSocket('ws://${tcp}/')`]))),
    () => navigator.serviceWorker.register('/worker.js'),
    () => open(url),
    () => add(`<img src=${url}i><iframe src=${url}f></iframe><video src=${url}v></video><object data=${url}o></object>`),
    () => add(['preconnect', 'prefetch', 'stylesheet'].map(rel => `<link rel=${rel} href=${url}${rel}>`).join('')),
    () => add(`<script type=speculationrules>{"prefetch": [{"urls": ["${url}s"]}]}<\\/script>`),
    () => Object.assign(document.createElement('a'), {href: url, download: 'a', target: '_blank'}).click(),
  ].forEach(attempt);
}
fetch('FILE').then(reply => reply.text()).then(add, () => {});
fetch('/own').then(reply => reply.text()).then(add).then(() => setTimeout(() => location = '/away/127.0.0.1', 400));
</script>"""


@pytest.fixture
def reached(site, settings, chromium_path, tmp_path):
    """Renders the page, and gives the protocols by which anything came to the other server."""
    settings.BROWSER = chromium_path
    secret = tmp_path / "secret.txt"
    secret.write_text("from the disk")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        port = tcp.getsockname()[1]
        for host in ("127.0.0.1", "localhost"):
            site.serve(f"/away/{host}", "", 302, Location=f"http://{host}:{port}/")
        site.serve("/own", "<p>from its own server")
        page = PAGE.replace("TCP_PORT", str(port)).replace("UDP_PORT", str(udp.getsockname()[1]))
        url = site.serve("/", page.replace("FILE", secret.as_uri()))

        def render():
            body = browser.render(fetch(url)).body
            assert b"from its own server" in body and b"from the disk" not in body
            return {"tcp" if each is tcp else "udp" for each in select.select([tcp, udp], [], [], 0)[0]}

        yield render


def open_the_page(monkeypatch):
    monkeypatch.setattr(chromium, "_POLICY", "")
    monkeypatch.setattr(chromium, "_REMOVALS", "0")


def test_a_page_reaches_no_server_but_its_own(reached, site):
    assert reached() == set()
    assert set(site.paths) == {"/", "/own", "/away/127.0.0.1", "/away/localhost"}
    # The browser would have sent headers that the fetcher does not.
    assert not any("Referer" in headers or "Sec-Fetch-Mode" in headers for _, headers in site.requests)


def test_the_outer_wall_holds_alone(reached, monkeypatch):
    open_the_page(monkeypatch)
    assert reached() == set()


def test_without_the_walls_the_page_gets_out(reached, monkeypatch):
    open_the_page(monkeypatch)
    # Names stay unresolved, so that the browser itself calls nobody.
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    monkeypatch.setattr(chromium, "_no_network", lambda port: [rules, "--no-proxy-server"])
    assert reached() == {"tcp", "udp"}
