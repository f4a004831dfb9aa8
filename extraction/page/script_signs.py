"""Signs that a page's scripts bring in its content, and do not merely count visitors or move menus."""

import re

from extraction.page.markup import Element, Markup

_BOXES = ("div", "section", "main", "article", "table", "tbody", "ul", "ol", "dl", "p", "span", "td")
_HEADINGS = ("h1", "h2", "h3", "h4")
_CODE_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel")
_LONGEST_SCRIPT = 100_000
_MOUNT = re.compile(r"(?i)_*(?:root|(?:q-)?app|next|nuxt|gatsby|(?:main|page)?[-_]?contents?|main|view|markdown)")
_LOADING_TAGS = ("app-root", "router-view", "ng-view", "ng-include", "zero-md", "md-block", "include-fragment")
_LOADING_ATTRIBUTE = re.compile(
    r"(?:data-|w3-|ng-)include(?:-html)?|include-html|(?:data-)?(?:ng|ui)-view|v-(?:for|html)"
)
_PLACEHOLDER = re.compile(r"(?i)(?:(?:now )?loading[\w ]{0,30}|読み?込み?中(?:です)?)?[\s.…。]*")
_LOADING_LINE = re.compile(
    r"(?i)\W*(?:(?:now )?loading(?: [\w ]{1,30}(?=\.\.|…))?(?:\W+please wait)?|please wait"
    r"|(?:\w{1,10}を|ただいま|データ)?(?:読み?込み?|ロード|取得)(?:中(?:です)?|んでいます|しています)"
    r"(?:\W*(?:しばらく|少々)?お待ちください)?)\W*"
)
_BRACES = re.compile(r"\{\{ ?[a-z_$][\w$.| ]{1,60}\}\}")
_LIBRARY = re.compile(
    r"(?i)jquery|bootstrap|popper|modernizr|analytics|gtag|googletag|matomo|piwik|plausible|counter|cookie|recaptcha"
    r"|mathjax|html5shiv|respond\.|fontawesome|twitter\.|facebook\.|cloudflare-static|/wp-(?:includes|content)/"
)
_LOADER_FILE = re.compile(r"(?i)(?:^|/)(?:marked|showdown|markdown-it|docsify|strapdown|papaparse|csi|include\w*)[.@]")
# $(window).load(function …) is an event, and loads nothing.
_LOADS_MARKUP = re.compile(r"""\)\s*\.load\(\s*["'`]|\bmarked(?:\.parse)?\(|\$docsify""")
_REQUESTS = re.compile(r"\bfetch\(|XMLHttpRequest|(?:\$|jQuery)\.(?:get|getJSON|ajax)\(|\baxios\b|\bd3\.(?:csv|json)\(")
_WRITES = re.compile(r"(?:inner|outer|Adjacent)HTML|innerText|textContent|\.(?:html|text|append|replaceChildren)\(")
_WRITES_IN_PLACE = re.compile(r"document\.write(?:ln)?\(")
# What static pages write: a library's tag, the year, a counter, an address kept from spammers.
_TRIVIAL_WRITES = re.compile(r"(?i)<'?\W{0,4}scr|%3Cscript|<img|<link|new Date|lastModified|mailto|@|&#64|fromCharCode")


def loads_content(body: bytes, encoding: str) -> bool:
    markup = Markup(body, encoding=encoding or None)
    scripts = [script for script in markup.root.iter("script") if script.get("type", "").lower() in _CODE_TYPES]
    inline = [script.text[:_LONGEST_SCRIPT] for script in scripts if script.text]
    files = [source for script in scripts if (source := script.get("src")) and not _LIBRARY.search(source)]
    if any(map(_is_loader, inline)) or any(map(_LOADER_FILE.search, files)):
        return True
    writing = "\n".join(filter(_WRITES.search, inline))
    named = set(re.findall(r"""["'`]#?([\w-]+)["'`]""", writing))
    for element in markup.elements:
        if element.tag in _LOADING_TAGS or any(_LOADING_ATTRIBUTE.fullmatch(str(name)) for name in element.attrib):
            return True
        if element.tag not in ("script", "style", "code", "pre") and _BRACES.search(element.text or ""):
            return True
        if _is_empty_box(element):
            is_filled = element.get("id") in named
            if (is_filled and element.tag != "span") or ((files or writing) and _awaits_content(element)):
                return True
    return False


def says_loading(text: str) -> bool:
    """Whether a line says only that more is to come. "Loading of bridges" is a topic."""
    return any(len(line) < 80 and _LOADING_LINE.fullmatch(line) for line in text.splitlines())


def _is_loader(code: str) -> bool:
    return bool(
        _LOADS_MARKUP.search(code)
        or (_REQUESTS.search(code) and _WRITES.search(code))
        or (_WRITES_IN_PLACE.search(code) and not _TRIVIAL_WRITES.search(code))
    )


def _is_empty_box(element: Element) -> bool:
    """Whether it is a named box with nothing in it but perhaps a spinner or "Loading…"."""
    if element.tag not in _BOXES or not (element.get("id") or element.tag == "main"):
        return False
    for count, inner in enumerate(element.iter()):
        if count > 5 or inner.tag in ("img", "iframe", "a", "input", "canvas"):
            return False
    return bool(_PLACEHOLDER.fullmatch("".join(map(str, element.itertext())).strip()))


def _awaits_content(box: Element) -> bool:
    """Whether an empty box is named as frameworks name theirs, says that it loads, or stands alone under a heading."""
    if box.tag == "main" or _MOUNT.fullmatch(box.get("id", "")):
        # An empty <div id=content> before the text is the target of "Skip to content".
        after = box.getnext()
        return after is None or after.tag not in (*_HEADINGS, "p", "article", "main")
    if "".join(map(str, box.itertext())).strip():
        return not re.search("(?i)load|spin", box.get("id", ""))
    before, after = box.getprevious(), box.getnext()
    is_last = after is None or after.tag in (*_HEADINGS, "script", "footer")
    return before is not None and before.tag in _HEADINGS and is_last and "map" not in box.get("id", "").lower()
