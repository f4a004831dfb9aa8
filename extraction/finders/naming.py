"""A record's name, from the page's title and banner."""

import re
from collections import Counter
from functools import lru_cache

from extraction.dictionary import Dictionary, Kind, Role
from extraction.document import Span
from extraction.reading import Reading
from extraction.values.date_grammar import MONTHS, find_dates
from extraction.values.place_names import Sureness
from extraction.values.places import best_town
from extraction.words import fold, has_japanese, label_words, width

MAX_LENGTH = 150

_PARTS = re.compile(r"\s+(?:[-–—|·•»/]+|::)\s+|\s*[|｜]\s*")
_EDITION = re.compile(
    r"(?<![\w-])([A-Z0-9][A-Za-z0-9]*[A-Z][A-Za-z0-9+&]*?(?:-[A-Za-z]+)*)[ -]?(?:['’]?((?:19"
    r"|20)\d\d)|['’](\d\d))(?![\w/])"
)
_HOSTED_BY = re.compile(
    r"(?i)(?:(?:located|conjunction|affiliated|associated) with|part of|workshop (?:at|of)|@)\s*(?:the |IEEE |ACM )*$"
)
_NUMBERED = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|['’]\d\d|第\s*\d+\s*回|\d(?:st|nd|rd|th)\b|\D\d\d?$")
_EDGES = " :：-–—|,、・「」『』【】"


def find_name(reading: Reading, dictionary: Dictionary) -> str:
    document = reading.document
    titled = _cleaned(_PARTS.split(document.title), dictionary)
    lines = [b for b in document.blocks_in(Span(0, reading.banner_end + 200)) if b.span.length <= MAX_LENGTH]
    prominent = [
        b
        for b in lines
        if b.heading_level in (1, 2) or document.relative_size(b.span) >= 1.3 or document.is_bold(b.span)
    ]
    prominent.sort(key=lambda block: -round(document.relative_size(block.span), 1))
    shown = _cleaned([document.words_of(block.span) for block in prominent[:5]], dictionary)
    site = _cleaned([document.meta.get("og:site_name", "")], dictionary)
    if not dictionary.with_role(Role.TITLE):
        # With no words for the kind of page, the title part that the page repeats as its heading is the name.
        return next((name for name in shown if name in document.title), next(iter([*titled, *shown]), ""))[:MAX_LENGTH]
    candidates = [*titled, *site, *shown]
    dated_titles = (
        re.search(rf"{re.escape(name)} ?{reading.calendar.year}(?![\d年/])", document.text)
        for name in titled
        if len(name) > 5
    )
    candidates[len(titled) : len(titled)] = [match[0] for match in dated_titles if match]
    name = next((name for name in candidates if _NUMBERED.search(fold(name))), next(iter(candidates), ""))
    fuller = next((other for other in shown if name in other and width(other) < 2 * width(name) + 30), name)
    name = fuller if not _NUMBERED.search(fold(name)) else name
    edition, acronym = _edition(reading), _acronym_of(name, document.text)
    short = edition if edition and (not acronym or _letters(acronym) in _letters(edition)) else acronym
    # A name that already says which edition it is takes only a short form from the top of the page.
    if (
        short
        and (_EDITION.search(name) or has_japanese(name))
        and _NUMBERED.search(fold(name))
        and short not in document.title + document.text[: reading.banner_end]
    ):
        short = None
    if short and _letters(short) not in _letters(name[: MAX_LENGTH - 20]):
        name = short if _letters(name) in _letters(short) else f"{short}: {name}"
    elif (
        len(titled) > 1
        and name in titled
        and not (has_japanese(name) and _NUMBERED.search(name))
        and len(joined := ": ".join(titled)) <= 110
    ):
        name = joined
    return name if len(name) <= MAX_LENGTH else name[: MAX_LENGTH - 1].rpartition(" ")[0] + "…"


def _acronym_of(name: str, text: str) -> str | None:
    """As in "Workshop on Map Making (WMM)"."""
    match = re.search(rf"{re.escape(name[-30:])}\s*\(((?=\S*[A-Z]\S*[A-Z])[\w&+-]{{2,14}})\)", text) if name else None
    return match[1] if match else None


@lru_cache(maxsize=16)
def _at_either_end(names: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    each = (rf"\b{re.escape(name)}s?\b" if name.isascii() else f"の?{re.escape(name)}" for name in longest_first)
    words = "|".join(each) or "$^"
    return re.compile(rf"(?i)^(?:{words})(?: (?:for|of|to)\b)?|(?:{words})$")


def _cleaned(texts: list[str], dictionary: Dictionary) -> list[str]:
    """Without the words for the kind of page, and without parts that are a label, a date or a place."""
    generic = _at_either_end(tuple(name for entry in dictionary.with_role(Role.TITLE) for name in entry.names))
    names = []
    for text in texts:
        name = " ".join(text.split())
        for _ in range(3):
            name, before = generic.sub("", name).strip(_EDGES), name
            if name == before:
                break
        name = re.sub(r"[」』].*", "", name) if "「" not in name and "『" not in name else name
        town = best_town(name, Sureness.QUALIFIED)
        is_place = town and town.end - town.start > len(name) - 4
        is_date = any(date.end - date.start > len(name) / 3 for date in find_dates(fold(name)))
        matched = dictionary.match(name, [Kind.TEXT])
        is_generic = dictionary.named(name) or (
            matched and (matched.role == Role.TITLE or (len(label_words(name)) < 3 and not _NUMBERED.search(name)))
        )
        if re.search(r"[^\W\d]\w|\d[A-Z]", name) and not (
            is_place or is_date or is_generic or re.fullmatch(r"\w+[_.]\w+", name)
        ):
            names.append(name)
    return list(dict.fromkeys(names))


def _edition(reading: Reading) -> str | None:
    """The acronym and year that the page uses most, such as "XYZ 2027"."""
    calendar = reading.calendar
    years = {str(year)[2:] for year in (calendar.year, calendar.event and calendar.event[0].year) if year}
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for match in _EDITION.finditer(f"{reading.document.title}\n{reading.document.text[:30_000]}"):
        is_host = _HOSTED_BY.search(match.string[max(match.start() - 24, 0) : match.start()])
        counts[match[1].lower()] -= 3 * bool(is_host)
        if match[1].lower() not in (*MONTHS, "ieee", "acm", "aoe") and (
            not years or (match[2] or match[3])[-2:] in years
        ):
            counts[match[1].lower()] += 1
            spellings.setdefault(match[1].lower(), match[0])
    return next((spellings[key] for key, count in counts.most_common(1) if count > 0), None)


def _letters(text: str) -> str:
    return re.sub(r"\W|(?:19|20)(?=\d\d)", "", text).lower()
