"""Makes a foreign page's addresses absolute, and keeps only those that its frame may load."""

import re
from urllib.parse import urlsplit

from extraction.page.links import route_of
from extraction.page.markup import Element, join_url
from portal.core.addresses import clean_url, is_loopback, looks_public
from portal.core.problems import ProblemError

MAX_HOSTS = 40
NOWHERE = "#mp-nowhere"

_CSS_URL = re.compile(r"""url\(\s*+(?:"([^"\n]*+)"|'([^'\n]*+)'|([^\s()"']*+))\s*+\)""", re.I)
# An address in a srcset ends at white space, not at a comma.
_SRCSET_ITEM = re.compile(r"(?![\s,])(\S*[^\s,])(?:,+(?:\s|$)|\s*([^,]*)(?:,|$))")
_LAZY = {
    "src": ("data-src", "data-lazy-src", "data-original", "data-lazy"),
    "srcset": ("data-srcset", "data-lazy-srcset"),
}


class Resources:
    def __init__(self, base_url: str, own_url: str, portal_hosts: list[str], *, loads_assets: bool = True) -> None:
        self._most_hosts = MAX_HOSTS if loads_assets else 0
        self._portal_hosts = [host.strip("[]") for host in portal_hosts]
        self.base_url, self._own_url = base_url, own_url.partition("#")[0]
        self.hosts: dict[str, None] = {}
        """The frame's policy names these, so no address that slips past rewriting can be loaded."""

    def asset(self, reference: str, base_url: str | None = None) -> str:
        """Returns a public https address, or "". An http one is tried as https."""
        if reference.strip().startswith(("data:", "#")):
            return reference.strip()
        url = self._web_address(reference, base_url)
        host = urlsplit(url).netloc
        if not looks_public(host) or (host not in self.hosts and len(self.hosts) >= self._most_hosts):
            return ""
        self.hosts[host] = None
        fragment = re.sub(r"[^\w#-]", "", "".join(reference.partition("#")[1:]))
        return re.sub("^http:", "https:", url).replace("'", "%27").replace("(", "%28").replace(")", "%29") + fragment

    def css(self, text: str, base_url: str | None = None) -> str:
        def rewritten(match: re.Match[str]) -> str:
            reference = match[1] or match[2] or match[3] or ""
            return (
                match[0]
                if reference.startswith(("data:", "#"))
                else f"url('{self.asset(reference, base_url) or 'data:,'}')"
            )

        return _CSS_URL.sub(rewritten, text)

    def link(self, reference: str) -> str:
        """Returns where an ordinary link may lead: within the page, to mail, or to the web outside the portal."""
        reference = reference.strip()
        absolute, _, fragment = join_url(self.base_url, reference).partition("#")
        if route_of(reference):
            return self._web_address(reference)
        if reference.startswith("#") or (fragment and absolute == self._own_url):
            return f"#{fragment}"
        if reference.lower().startswith(("mailto:", "tel:")):
            return reference
        url = self._web_address(reference)
        return url and url + (f"#{fragment}" if fragment else "")

    def rewrite(self, element: Element) -> None:
        attributes = element.attrib
        if element.tag in ("img", "source"):
            for name, lazy_names in _LAZY.items():
                if lazy := next(filter(None, map(element.get, lazy_names)), None):
                    element.set(name, lazy)
            element.set("class", re.sub(r"\blazyload\b", "lazyloaded", element.get("class", "")))
        if picture := element.get("data-bg") or element.get("data-background-image"):
            element.set("style", f"{element.get('style', '')};background-image:url('{self.asset(picture)}')")
        if "style" in attributes:
            element.set("style", self.css(element.get("style", "")))
        if "srcset" in attributes:
            items = (
                (self.asset(match[1]), match[2] or "")
                for match in _SRCSET_ITEM.finditer(element.get("srcset", "")[:20_000])
            )
            element.set("srcset", ", ".join(f"{url} {size}".strip() for url, size in items if url))
        for name in ("src", "poster", "background", "href"):
            if name in attributes:
                reference = element.get(name, "")
                url = self.link(reference) if element.tag in ("a", "area") and name == "href" else self.asset(reference)
                # An element keeps its look only with the attribute: a link its colour, an image its box.
                element.set(name, url or (NOWHERE if name == "href" else "data:,"))

    def _web_address(self, reference: str, base_url: str | None = None) -> str:
        absolute = join_url(
            base_url or self.base_url, f"https:{reference}" if reference.startswith("//") else reference
        )
        try:
            url = clean_url(absolute) if absolute.lower().startswith(("http://", "https://")) else ""
        except ProblemError:
            return ""
        parts, own = urlsplit(url), urlsplit(self._own_url)
        host = parts.hostname or ""
        is_ours = (
            host in self._portal_hosts or is_loopback(host) or host in ("0.0.0.0", "::")
        ) and parts.netloc != own.netloc
        return "" if is_ours or host == "upload.invalid" else url
