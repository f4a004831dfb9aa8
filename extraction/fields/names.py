"""A record's name, from the page's title and banner."""

import re
from collections import Counter
from functools import lru_cache

from extraction.fields.name_parts import BETWEEN_PARTS, ORDINAL, cleaned, headlines, is_numbered, is_title, letters_of
from extraction.fields.plain_names import plain_name
from extraction.labels.cues import Cue
from extraction.labels.date_context import DateContext
from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.reading import Reading
from extraction.page.formats.forwarded import SENT_META
from extraction.page.phrases import is_prose
from extraction.page.words import STOP_WORDS, fold, has_japanese, nouns, width
from extraction.values.date_grammar import MONTHS
from extraction.values.editions import read_name
from extraction.values.kinds import Kind
from extraction.values.proper_names import find_names
from extraction.values.zones import ZONE

MAX_LENGTH = 150

_EDITION = re.compile(
    r"(?<![\w-])([A-Z0-9][a-z0-9]*+[A-Z][A-Za-z0-9+&]{0,60}?(?:-[A-Za-z]+)*)[ -]?(?:['’]?((?:19"
    r"|20)\d\d)|['’](\d\d))(?![\w/])"
)
_COMPOUND = r"(?:[A-Za-z\u30a1-\u30fc\u3400-\u9fff]|[のと](?=[\u30a1-\u9fff])){4,30}+"
_IN_JAPANESE_TEXT = re.compile(
    rf"{ORDINAL} ?{_COMPOUND}(?:(?<=会) {_COMPOUND}(?<=会))?"
    rf"|(?<![^\Wぁ-ん])(?:[A-Z][A-Za-z]+ ){{0,3}}{_COMPOUND} ?20\d\d(?![\d年/.-])"
)
_ACRONYM = re.compile(r"\s*\(((?=(?>\S{0,80}?[A-Z]){2})[\w&+-]{2,14})\)")
_PICTURE_WORD = re.compile(r"(?i) (?:logo|banner)$|の?(?:ロゴ|バナー)$")
# In a mail's subject, what follows the edition in sentence case is the message: "MapConf 2027: Please note".
_REMARK = re.compile(r"(\d{4})(?::| [-–]) [A-Za-z][a-z\d ,.!?'-]*$")
_OPENS_WITH_NUMBER = re.compile(r"(?:The )?\d+(?:st|nd|rd|th) ")

# What a candidate scores for where it stands. Saying which edition it is outweighs any place.
_TITLE, _SITE, _HEADLINE, _SHARED, _LINE, _MENTION, _OPENING = 7, 6, 5, 4, 3, 2, 1
_EDITION_BONUS = 10


def find_name(reading: Reading, dictionary: Dictionary, context: DateContext | None = None) -> str:
    """The record's name. With DateFinder's `context`, the event's year helps to pick the short name."""
    document, years = reading.document, (context or reading.date_context).own_years
    title = _REMARK.sub(r"\1", document.title) if SENT_META in document.meta else document.title
    titled = cleaned(BETWEEN_PARTS.split(title), dictionary)
    if not dictionary.with_role(Role.TITLE):
        return plain_name(reading, tuple(titled))[:MAX_LENGTH]
    lines = [title if line == document.title else line for line in headlines(reading)]
    shown = [name for name in cleaned(lines, dictionary) if not _is_section(name, titled)]
    titled = [_with_current_edition(name, shown) for name in titled]
    if part := _name_of_part(reading, dictionary, titled, shown):
        return _shortened(part)
    scores = _scores(reading, dictionary, titled, shown)
    name = max(scores, key=scores.__getitem__, default="")
    name = _with_full_name(name, [other for other, score in scores.items() if score % _EDITION_BONUS >= _LINE])
    name = _with_short_name(reading, name, titled, _edition(reading, dictionary, years))
    return _shortened(_with_heading(name, shown, reading, dictionary))


def _shortened(name: str) -> str:
    return name if len(name) <= MAX_LENGTH else name[: MAX_LENGTH - 1].rpartition(" ")[0] + "…"


def _name_of_part(reading: Reading, dictionary: Dictionary, titled: list[str], shown: list[str]) -> str:
    """The whole's name and the part's title, where the page is about a part of something that has a proper name.

    A title entry's sentence cues tell the part, and its endings of proper names tell the whole.
    """
    document = reading.document
    for entry in (each for each in dictionary.with_role(Role.TITLE) if each.name_words):
        cues = list(map(Cue, entry.sentence_cues))
        parts = [line for line in (*titled, *shown[:2]) if any(cue.holds(fold(line), "") for cue in cues)]
        part = max(parts, key=lambda line: len(nouns(line)), default="")
        # With no subject of its own, it is a section of some other call.
        if len(nouns(part)) < 3 and "「" not in part:
            continue
        opening = [document.words_of(block.span) for block in document.blocks[:30] if block.node.chrome != "nav"]
        lines = [part, *titled, document.meta.get("og:site_name", ""), *shown, *cleaned(opening, dictionary), *opening]
        for line in lines:
            names = [line[start:end] for start, end, is_ended in find_names(fold(line), entry.name_words) if is_ended]
            # A short line is the name in full, such as "Transactions on Maps", which has more than its capitals.
            pieces = [] if is_prose(line) or line in parts else BETWEEN_PARTS.split(line)
            names = [piece for piece in pieces if any(word in piece for word in entry.name_words)] or names
            if names:
                return part if names[0] in part else f"{names[0]}: {part}"
    return ""


def _is_section(headline: str, titled: list[str]) -> bool:
    """Whether a heading such as "Day 1" names a section, so that its number is not an edition."""
    is_short = width(headline) < 12 and re.fullmatch(r"[^\d'’]+\d\d?", headline)
    return bool(is_short and titled) and not any(headline in name or name in headline for name in titled)


def _with_current_edition(name: str, shown: list[str]) -> str:
    """The heading "MapConf 2027" in place of the title "MapConf 2026", which a copied page often keeps."""

    def number(text: str) -> list[int]:
        return [int(digits[:4]) for digits in re.findall(r"\d+", text)]

    same = (other for other in shown[:2] if re.sub(r"[\W\d]", "", other) == re.sub(r"[\W\d]", "", name))
    return next((other for other in same if number(other) > number(name) > []), name)


def _scores(reading: Reading, dictionary: Dictionary, titled: list[str], shown: list[str]) -> dict[str, int]:
    """Each candidate's score, in order of where it stands."""
    document, year = reading.document, reading.date_context.stated_year
    text = f"{document.title}\n{document.unlinked[:30_000]}"
    # A pattern of the page's own is slow to compile, so plain searches come first.
    beside_year = (name for name in titled if any(f"{name}{gap}{year}" in text for gap in ("", " ", " - ")))
    dated = (re.search(rf"{re.escape(name)}(?: | - )?{year}(?![\d年/])", text) for name in beside_year if len(name) > 4)
    logos = [node.attributes.get("alt", "") for node in document.nodes if node.tag == "img" and node.start < 200]
    # A link names the page that it leads to.
    lines = [block.span for block in document.blocks[:2] if block.span.length < 80]
    opening = [document.words_of(line) for line in lines if not (titled and document.is_linked(line))]
    mentions = Counter(_IN_JAPANESE_TEXT.findall(fold(document.unlinked[:1500])) if document.japanese else ())
    # Under a title that the heading repeats, any other name in the text is a host's or a neighbour's.
    own = [name for name in titled if name in shown]
    related = [name for name, _ in mentions.most_common() if any(each in name for each in [*titled, *shown])]
    related += [name for name, _ in mentions.most_common()] if not own and (len(mentions) == 1 or not titled) else []
    sources = {
        _TITLE: [*titled, *(match[0].replace(" - ", " ") for match in dated if match)],
        _SITE: cleaned([document.meta.get("og:site_name", "")], dictionary),
        _HEADLINE: shown,
        _SHARED: cleaned(BETWEEN_PARTS.split(document.meta.get("og:title", "")), dictionary),
        _LINE: cleaned(
            [line for line in opening if re.match(ORDINAL, line)]
            + [_PICTURE_WORD.sub("", alt) for alt in logos[:5] if 5 < len(alt) < 60 and is_numbered(alt)],
            dictionary,
        ),
        _MENTION: cleaned(related[:3], dictionary),
    }
    scores: dict[str, int] = {}
    for score, names in sources.items():
        for name in names:
            scores.setdefault(name, score + _EDITION_BONUS * is_numbered(name))
    first = next(iter(scores), "")
    for name in shown:
        # A heading that spells the title out; or a name in corner brackets, which often stands on its host's page.
        if (first in name or "「" in name) and width(name) < 2 * width(first) + 30 and not is_numbered(name):
            scores[name] = _TITLE + 1
    return scores or dict.fromkeys(cleaned([" ".join(opening), *opening], dictionary), _OPENING)


def _with_heading(name: str, shown: list[str], reading: Reading, dictionary: Dictionary) -> str:
    """The name with the page's main heading, if that says what the name does not: a title is often a mere acronym."""
    document, labels = reading.document, _label_vocabulary(dictionary)
    tops = [document.words_of(b.span) for b in document.blocks[:60] if b.heading_level == 1] or headlines(reading)[:1]
    short = _EDITION.match(name) or re.fullmatch(r"([A-Z]{3,10})[ '’-]?(?:\d\d|[IVXL]+)?", name)

    def is_main(line: str) -> bool:
        initials = (word[0] for word in re.findall(r"\w+", line.upper()))
        is_spelled_out = short and all(letter in initials for letter in short[1].upper() if letter.isalpha())
        is_whole = not is_prose(line) and line.rpartition(" ")[2] not in STOP_WORDS
        return is_whole and bool(is_spelled_out or _OPENS_WITH_NUMBER.match(line) or any(line in top for top in tops))

    def adds_subject(line: str) -> bool:
        words = {word for word in nouns(line) if not word.isdigit()} - {*nouns(name)}
        return len(words - labels) > (len(nouns(line)) < 2) and len(words) > (not short) and len(words & labels) < 4

    heading = next((line for line in shown[:3] if is_main(line) and adds_subject(line)), None)
    if short and heading:
        own = re.escape(short[1]) + r"[ '’-]*\d*"
        return f"{short[0]}: " + re.sub(rf"^{own}\W+|\s*\({own}\)", "", heading)
    is_complete = is_numbered(name) and bool(has_japanese(name) or read_name(name).short)
    # "Symposium on Maps" says more than "Faculty of Geography" does.
    is_complete |= not is_numbered(name) and _names_event(name, dictionary) > _names_event(heading or "", dictionary)
    if not heading or name in heading or (is_complete and not heading.endswith("」")):
        return heading if heading and name in heading else name
    return f"{name}: {heading}" if is_numbered(name) or "「" in heading else heading


def _names_event(name: str, dictionary: Dictionary) -> bool:
    entries = (dictionary.named(word, (Kind.DATE,)) for word in nouns(name))
    return any(entry and entry.role == Role.HEADLINE for entry in entries)


@lru_cache(maxsize=8)
def _label_vocabulary(dictionary: Dictionary) -> frozenset[str]:
    return frozenset(word for entry in dictionary.entries if entry.cues for name in entry.names for word in nouns(name))


def _with_full_name(name: str, others: list[str]) -> str:
    """The name with what it lacks: the society for 第33回大会, or the Japanese name for an acronym."""
    others = [other for other in others if has_japanese(other) and len(other) < 50 and other not in name]
    if has_japanese(name) and is_numbered(name) and len(re.sub(rf"{ORDINAL}|\d+(?:年度?)?|\W", "", fold(name))) < 5:
        societies = (other for other in others if name in other or other.endswith("会"))
        return next((other if name in other else f"{other} {name}" for other in societies), name)
    full = next((other for other in others if name in other or is_numbered(other)), None)
    if full is None or has_japanese(name):
        return name
    return full if letters_of(name) in letters_of(full) else f"{name}: {full}"


def _with_short_name(reading: Reading, name: str, titled: list[str], edition: str | None) -> str:
    """The name with its acronym or `edition` before it, or else with the title's other parts."""
    document = reading.document
    acronym = _acronym_of(name, document.text)
    short = edition if edition and (not acronym or letters_of(acronym) in letters_of(edition)) else acronym
    # A name that already says which edition it is takes only a short form from the top of the page.
    is_complete = (_EDITION.search(name) or has_japanese(name)) and is_numbered(name)
    beside = document.text.partition(name)[2][:30] if name else ""
    if short and is_complete and short not in document.title + document.text[: reading.banner_end] + beside:
        short = None
    if not short or letters_of(short) in letters_of(name[: MAX_LENGTH - 20]):
        own = (part for part in titled if len(part) < 20 and re.search("[A-Z]{3}", part) and not has_japanese(name))
        short = next((part for part in own if name not in titled and letters_of(part) not in letters_of(name)), None)
    if short and not (_EDITION.fullmatch(name) and letters_of(name) not in letters_of(short)):
        return short if letters_of(name) in letters_of(short) else f"{short}: {name}"
    joined = ": ".join(titled)
    is_part = name in titled and not ((document.japanese or has_japanese(name)) and is_numbered(name))
    return joined if is_part and len(joined) <= 110 else name


def _acronym_of(name: str, text: str) -> str | None:
    """The acronym that follows the name in the text, as in "Workshop on Map Making (WMM)"."""
    ending = name[-30:]
    start = text.find(ending) if name else -1
    while start >= 0:
        if match := _ACRONYM.match(text, start + len(ending)):
            return match[1]
        start = text.find(ending, start + 1)
    return None


def _edition(reading: Reading, dictionary: Dictionary, own_years: set[int]) -> str | None:
    """The acronym and year that the page uses most, such as "XYZ 2027".

    The title entry's sentence cues are the words that come before another's name, as "part of" does.
    """
    years = {str(year)[2:] for year in own_years}
    spellings: dict[str, re.Match[str]] = {}
    counts: Counter[str] = Counter()
    text = reading.document.text if years else reading.document.unlinked
    for match in _EDITION.finditer(f"{reading.document.title}\n{text[:30_000]}"):
        before = re.split(r"[\d\n.,;]", match.string[max(match.start() - 32, 0) : match.start()])[-1]
        if any(dictionary.may_match_sentence(before, entry) for entry in dictionary.with_role(Role.TITLE)):
            counts[match[1].lower()] -= 3 * is_title(dictionary.match_sentence(before, Kind.TEXT))
        is_name = not (
            match[1].lower() in MONTHS or ZONE.fullmatch(match[1]) or is_title(dictionary.match(match[1], [Kind.TEXT]))
        )
        if is_name and (not years or (match[2] or match[3])[-2:] in years):
            counts[match[1].lower()] += 1
            spellings.setdefault(match[1].lower(), match)
    # On a page with no year of its own, one mention far down is a citation.
    for key, count in counts.most_common(1):
        if count > 1 or (count > 0 and (years or spellings[key].start() < 2500)):
            return spellings[key][0]
    return None
