"""What of a foreign page is let through. The frame's sandbox and policy are the second and third lines."""

import re
from html import escape

import nh3
from lxml import etree

from extraction.page.markup import Element

OWN_PREFIX = "data-mp-"

_TAGS = """a abbr acronym address area article aside b bdi bdo big blink blockquote br button caption center cite code
col colgroup data dd del details dfn dir div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header
hgroup hr i img input ins kbd label legend li main map mark marquee menu meter nav nobr ol optgroup option p picture
pre progress q rb rp rt ruby s samp section select small source span strike strong sub summary sup table tbody td
textarea tfoot th thead time tr tt u ul var video wbr svg g path circle ellipse line polygon polyline rect defs use
symbol text tspan linearGradient radialGradient stop clipPath mask mp-link mp-mark"""
_ATTRIBUTES = """class id style title lang dir role hidden
align valign width height bgcolor background border color face
size cellpadding cellspacing colspan rowspan span nowrap clear hspace vspace noshade start reversed type value alt src
srcset sizes media poster href target open placeholder checked disabled inert datetime shape coords usemap tabindex
viewBox preserveAspectRatio d fill fill-rule fill-opacity clip-rule clip-path stroke stroke-width stroke-linecap
stroke-linejoin opacity transform points x y x1 x2 y1 y2 cx cy r rx ry offset stop-color stop-opacity gradientUnits"""
_ROOT_ATTRIBUTES = "class id style lang dir bgcolor background text link vlink topmargin leftmargin"
_DROPPED_WHOLE = {"script", "style", "noscript", "template", "title", "noembed", "object", "audio"}
# A form's children can shadow its methods, which would blind our own script.
_RENAMED = {"form": "div", "xmp": "pre", "listing": "pre", "plaintext": "pre", "frameset": "div", "dialog": "div"}
_ATTRIBUTE_SELECTOR = re.compile(r"\[([a-z_][a-z0-9_-]{0,40})(?=[\]=~|^$*])")
_ACTIVE_ATTRIBUTE = re.compile(
    r"^(?:on|form|popover|command|attribution|interest)|src|href|^(?:name|rel|is|action|ping|nonce|download|autofocus|autoplay|contenteditable|data)$"
)
_CUSTOM_ELEMENT = re.compile(r"(?!annotation-xml|font-face|color-profile|missing-glyph)[a-z][a-z0-9]*-[a-z0-9-]+")


def disarm(element: Element) -> None:
    """Takes from an element whatever could pass for our marks, and makes forms inert. Call it before marking."""
    tag = str(element.tag)
    element.tag = "span" if tag.startswith("mp-") else _RENAMED.get(tag, tag)
    for name in [
        str(name) for name in element.attrib if str(name).startswith(OWN_PREFIX) or name in ("target", "tabindex")
    ]:
        del element.attrib[name]
    if tag in ("input", "select", "textarea"):
        element.set("inert", "")
    if tag == "dialog" and element.get("open") is None:
        element.set("hidden", "")


def clean_inside(body: Element, css: str) -> str:
    markup = escape(body.text or "") + "".join(
        etree.tostring(child, method="html", encoding="unicode") for child in body
    )
    custom = {str(element.tag) for element in body.iter() if _CUSTOM_ELEMENT.fullmatch(str(element.tag))}
    return nh3.clean(
        markup,
        tags={*_TAGS.split(), *custom},
        clean_content_tags=_DROPPED_WHOLE,
        attributes={"*": {*_ATTRIBUTES.split(), *_styled_attributes(css)}, "a": {"name"}, "map": {"name"}},
        generic_attribute_prefixes={"data-", "aria-"},
        url_schemes={"http", "https", "mailto", "tel", "data"},
    )


def _styled_attributes(css: str) -> set[str]:
    """Returns the attributes of the page's own making, which its stylesheets select by."""
    return {name for name in set(_ATTRIBUTE_SELECTOR.findall(css)) if not _ACTIVE_ATTRIBUTE.search(name)}


def root_attributes(element: Element) -> str:
    own = (name for name in map(str, element.attrib) if re.fullmatch("data-[a-z-]+", name))
    names = [*_ROOT_ATTRIBUTES.split(), *own]
    return "".join(f' {name}="{escape(element.get(name, ""))}"' for name in names if element.get(name))


def style_element(css: str, media: str) -> str:
    """Returns the CSS in a <style> that it cannot close."""
    safe = css.replace("</", "<\\/")
    return f'<style media="{escape(media or "all")}">{safe}</style>'
