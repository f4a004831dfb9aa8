"""What a site's pages show together: what is the same on them is its template, and what differs is a value."""

from collections import Counter, defaultdict

from attrdict.weights import Usage
from extraction.labels.candidates import NAME_KEY, is_proper_name
from extraction.learn.units import text_key
from extraction.page.phrases import is_prose
from extraction.values.kinds import Kind

MIN_LAYOUT = 0.4
_PLAIN_LAYOUT = 0.1
_MOST_PAGES = 0.6
_NEAR_NAME = 0.75


class Templates:
    def __init__(self, usages: list[Usage], pages_by_site: dict[str, int]) -> None:
        self._pages = pages_by_site
        self._names = next((usage.by_site for usage in usages if usage.slot == NAME_KEY), {})
        self._all_names = {text_key(name) for names in self._names.values() for name in names}
        self._labelled: dict[str, set[str]] = defaultdict(set)
        typed = sorted((u for u in usages if u.slot and u.kind != Kind.TEXT), key=lambda usage: usage.mean("nearness"))
        self._foremost = {(site, usage.kind): usage for usage in typed for site in usage.by_site}
        self._everywhere: dict[str, Counter[str]] = defaultdict(Counter)
        for usage in usages:
            for site, values in usage.by_site.items() if usage.slot else ():
                self._everywhere[site] += values
            if not usage.slot and len(usage.pages) > 1 and usage.mean("layout") >= MIN_LAYOUT:
                for site, values in usage.by_site.items():
                    self._labelled[site].update(map(text_key, values))

    def is_label(self, usage: Usage) -> bool:
        """Whether it is set as a label, or its site always has it before a value. 前期 in a cell is a value itself."""
        is_marked = usage.mean("layout") >= MIN_LAYOUT
        is_fixed = usage.mean("layout") >= _PLAIN_LAYOUT and any(self._varies(usage, site) for site in usage.by_site)
        is_value = all(self._is_among_values(usage, site) for site in usage.by_site)
        is_filled = any(usage.examples)
        return (
            (is_marked or is_fixed)
            and is_filled
            and not (is_value or text_key(usage.name) in self._all_names)
            and not is_proper_name(usage.name)
        )

    def is_value(self, usage: Usage) -> bool:
        """Whether a slot holds a value that no label gives, on most of its site's pages."""
        ((site, values),) = usage.by_site.items()
        known = self._labelled[site] | set(map(text_key, self._names.get(site, ())))
        joined = " ".join(each for each in self._labelled[site] if len(each) < 30)
        keys = map(text_key, values.elements())
        is_new = sum(not (key in known or (len(key) > 3 and key in joined)) for key in keys) > values.total() / 2
        # One page shows no template, but its foremost date or amount may be like other sites'.
        is_foremost = self._foremost.get((site, usage.kind)) is usage
        # Where a page has one item more, the template's own words slip into the next slot.
        fixed = sum(self._everywhere[site][text] >= 0.8 * min(self._pages[site], 50) > 1 for text in values)
        return (
            is_new
            and (2 * fixed <= len(values) or usage.kind != Kind.TEXT)
            and usage.mean("layout") >= MIN_LAYOUT
            and (self._varies(usage, site) or is_foremost or bool(usage.name))
        )

    def is_stray(self, usage: Usage) -> bool:
        """Whether a rare label is only on sites whose other pages lack it, and so is likelier a value."""
        is_rare = usage.kind == Kind.TEXT and len(usage.pages) < 3 and len(usage.by_site) == 1
        return is_rare and all(self._pages[site] > 4 for site in usage.by_site)

    def stands_alone(self, usage: Usage) -> bool:
        """Whether a slot is a column though no other site and no label bears it out."""
        return len(usage.pages) > 2 and usage.mean("nearness") >= (_NEAR_NAME if usage.kind == Kind.TEXT else 0.4)

    def naming(self, usages: list[Usage]) -> list[Usage]:
        """For each site that needs one, the label or slot that names its pages better than their titles do."""
        texts = [usage for usage in usages if usage.kind == Kind.TEXT and usage.slot != NAME_KEY]
        found = (self._naming(site, [usage for usage in texts if site in usage.by_site]) for site in self._names)
        return list(dict.fromkeys(filter(None, found)))

    def _naming(self, site: str, usages: list[Usage]) -> Usage | None:
        names = self._names[site]
        if names.total() > 1 and max(names.values()) >= 0.8 * names.total():
            # They all have the site's name. Theirs is the most prominent text that tells them apart.
            telling = (u for u in usages if sum(map(_may_be_name, u.by_site[site])) >= 0.7 * names.total())
            return max(
                telling, key=lambda u: (max(u.mean("size") * bool(u.slot), 1.2), u.mean("nearness")), default=None
            )
        # Where many have their name in one slot, so have the others.
        agreeing = (u for u in usages if u.slot and u.by_site[site].total() == names.total() > 2)
        best = max(agreeing, key=lambda usage: (usage.by_site[site] & names).total(), default=None)
        return best if best and 0.4 * names.total() <= (best.by_site[site] & names).total() < names.total() else None

    def _is_among_values(self, usage: Usage, site: str) -> bool:
        key, is_fixed = text_key(usage.name), usage.by_site[site].total() > 0.8 * min(self._pages[site], 50)
        return key in self._labelled[site] or (
            not is_fixed and any(v.startswith(key) and len(v) < 20 for v in self._labelled[site])
        )

    def _varies(self, usage: Usage, site: str) -> bool:
        values: Counter[str] = usage.by_site[site]
        return len(values) > 1 and values.total() >= _MOST_PAGES * min(self._pages[site], 50)


def _may_be_name(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 0.6 * len(text) and not is_prose(text)
