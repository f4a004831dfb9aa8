"""What a site's pages show together: what is the same on them is its template, and what differs is a value."""

from collections import Counter, defaultdict
from functools import cache

from attrdict.weights import KEPT_EXAMPLES, Usage
from extraction.labels.candidates import NAME_KEY, is_proper_name
from extraction.learn.units import text_key
from extraction.page.phrases import is_prose
from extraction.values.kinds import Kind

_MARKED_LAYOUT, _PLAIN_LAYOUT = 0.4, 0.1
_NEAR_NAME, _NEAR_ENOUGH = 0.75, 0.4
_MOST, _NEARLY_ALL = 0.6, 0.8


class Templates:
    def __init__(self, usages: list[Usage], pages_by_site: dict[str, int]) -> None:
        self._pages = {site: min(count, KEPT_EXAMPLES) for site, count in pages_by_site.items()}
        self._names = next((usage.by_site for usage in usages if usage.slot == NAME_KEY), {})
        self._all_names = {text_key(name) for names in self._names.values() for name in names}
        typed = sorted((u for u in usages if u.slot and u.kind != Kind.TEXT), key=lambda usage: usage.mean("nearness"))
        self._foremost = {(site, usage.kind): usage for usage in typed for site in usage.by_site}
        # Each site asks, and the answer averages over all sites.
        self._prominence = cache(_prominence)
        self._labelled: dict[str, set[str]] = defaultdict(set)
        self._unlabelled: dict[str, Counter[str]] = defaultdict(Counter)
        for usage in usages:
            is_marked = len(usage.pages) > 1 and usage.mean("layout") >= _MARKED_LAYOUT
            for site, values in usage.by_site.items():
                if usage.slot:
                    self._unlabelled[site].update(values)
                elif is_marked:
                    self._labelled[site].update(map(text_key, values))

    def is_label(self, usage: Usage) -> bool:
        """Whether it is set as a label, or its site always has it before a value; and is itself no value or name."""
        layout = usage.mean("layout")
        is_fixed = layout >= _PLAIN_LAYOUT and any(self._varies(usage, site) for site in usage.by_site)
        if not (layout >= _MARKED_LAYOUT or is_fixed) or not any(usage.examples):
            return False
        # A site's side bar sets its other pages' names as labels.
        is_listed = len(usage.by_site) == 1 and text_key(usage.name) in self._all_names
        is_name = is_listed or is_proper_name(usage.name)
        return not is_name and not all(self._is_among_values(usage, site) for site in usage.by_site)

    def is_value(self, usage: Usage) -> bool:
        """Whether a slot holds a value that no label gives."""
        site, values = next(iter(usage.by_site.items()))
        # One page shows no template, but its foremost date or amount may be like other sites'.
        is_likely = self._varies(usage, site) or self._foremost.get((site, usage.kind)) is usage or usage.name
        if not is_likely or usage.slot == NAME_KEY or usage.mean("layout") < _MARKED_LAYOUT:
            return False
        known = self._labelled[site] | set(map(text_key, self._names.get(site, ())))
        short = " ".join(each for each in self._labelled[site] if len(each) < 30)
        given = sum(key in known or (len(key) > 3 and key in short) for key in map(text_key, values.elements()))
        # Where a page has one item more, the template's own words slip into the next slot.
        fixed = sum(self._unlabelled[site][text] >= _NEARLY_ALL * self._pages[site] > 1 for text in values)
        return 2 * given < values.total() and (2 * fixed <= len(values) or usage.kind != Kind.TEXT)

    def is_stray(self, usage: Usage) -> bool:
        """Whether a rare label is only on a site whose other pages lack it, and so is likelier a value."""
        is_rare = usage.kind == Kind.TEXT and len(usage.pages) < 3 and len(usage.by_site) == 1
        return is_rare and all(self._pages[site] > 4 for site in usage.by_site)

    def stands_alone(self, usage: Usage) -> bool:
        """Whether a slot is a column though no other site and no label bears it out."""
        least = _NEAR_NAME if usage.kind == Kind.TEXT else _NEAR_ENOUGH
        return len(usage.pages) > 2 and usage.mean("nearness") >= least

    def naming(self, usages: list[Usage]) -> list[Usage]:
        """Returns the label or slot that names the pages, for each site whose pages all bear the site's own name."""
        texts: dict[str, list[Usage]] = defaultdict(list)
        for usage in (each for each in usages if each.kind == Kind.TEXT and each.slot != NAME_KEY):
            for site in usage.by_site:
                texts[site].append(usage)
        return list(dict.fromkeys(filter(None, (self._naming(site, texts[site]) for site in self._names))))

    def _naming(self, site: str, usages: list[Usage]) -> Usage | None:
        names = self._names[site]
        total, commonest = names.total(), max(names.values())
        if total > 1 and commonest >= _NEARLY_ALL * total:
            telling = (u for u in usages if sum(map(_may_be_name, u.by_site[site])) >= 0.7 * total)
            return max(telling, key=self._prominence, default=None)
        # The pages that have a name of their own show which slot holds it.
        for usage in (each for each in usages if each.slot and each.by_site[site].total() == total > 2):
            others = names - usage.by_site[site]
            if len(others) == 1 and others.total() <= _MOST * total and len(usage.by_site[site]) >= len(names):
                return usage
        return None

    def _is_among_values(self, usage: Usage, site: str) -> bool:
        """Whether a label is really a value, as 前期 is in the cell "前期 火2" on some of its site's pages."""
        key, values = text_key(usage.name), self._labelled[site]
        is_fixed = usage.by_site[site].total() > _NEARLY_ALL * self._pages[site]
        return key in values or (not is_fixed and any(each.startswith(key) and len(each) < 20 for each in values))

    def _varies(self, usage: Usage, site: str) -> bool:
        values = usage.by_site[site]
        return len(values) > 1 and values.total() >= _MOST * self._pages[site]


def _prominence(usage: Usage) -> tuple[float, float]:
    """Returns a sort key that prefers a large heading, and then what is nearest the top."""
    return max(usage.mean("size") * bool(usage.slot), 1.2), usage.mean("nearness")


def _may_be_name(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 0.6 * len(text) and not is_prose(text)
