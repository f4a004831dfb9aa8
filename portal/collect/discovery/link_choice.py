"""Which of a record's links lead to what it lacks, and which pages only list other calls."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from extraction.fields.field import Field as Found
from extraction.labels.cues import Cue
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.learn.anchors import Weights, link_words, strongest
from extraction.page.links import Link
from extraction.values.editions import Name, names_other_edition, read_name
from extraction.values.kinds import Kind
from extraction.values.places import is_located
from portal.collect.discovery.anchors import links_of
from portal.collect.discovery.expectations import Expectations
from portal.collect.identity.judging import Verdict, compare_names
from portal.core.addresses import host_of, is_within, key_of_link, site_of
from portal.store.claims import SURE
from portal.store.models import Page

LEAST_SCORE = 1.0
# What a link gets for the first cue of a deadline, such as "Call for papers".
STRONG_SCORE = 3.0
_OTHER_FOLDER_SHARE = 0.9
_QUALIFIED_SHARE = 0.45
_NOT_A_PAGE = re.compile(r"(?i)\.(?:pdf|zip|docx?|pptx?|xlsx?|jpe?g|png|gif|svg|ics|tex|cls|gz|mp4|ps|bib|xml|rss)$")
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|docx)$")
# So that a page is tried first: it is the likelier to be kept up to date.
_DOCUMENT_SHARE = 0.6
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


class Choice(NamedTuple):
    score: float
    link: Link
    is_qualified: bool = False
    """It has a word that the dictionary does not know, as "Call for Vision Papers" has: another track's, perhaps."""


def best_link(
    name: Name, pages: list[Page], tried: list[str], dictionary: Dictionary, expectations: Expectations | None
) -> Choice | None:
    """Returns the untried link that is likeliest to give what the pages lack, if any is likely enough."""
    wanted, seen = _missing_entries(pages, dictionary), {*tried, *(key for p in pages for key in (p.key, p.fetch_key))}
    year = name.year or next((page.year for page in pages if page.year), None)
    deadlines = [dictionary.by_key[key] for key in dictionary.deadline_keys]
    choices, plain_words = [], name.words | _known_words(dictionary) | {"pdf", "word"}
    has_deadline = any(
        f.value and f.attribute in dictionary.deadline_keys for page in pages if not page.is_gone for f in page.found
    )
    for page in pages:
        assert page.snapshot
        base = page.snapshot.url
        for link in _page_links(page, with_documents=not has_deadline):
            if key_of_link(link.url) in seen:
                continue
            path = unquote("/".join(part for part in link.url.split("/")[3:] if part not in base.split("/")[:-1]))
            is_near = is_within(link.url, site_of(base))
            if link.embedded:
                choices.append(Choice(10.0 if is_near and (wanted or not page.found) else 0, link))
            elif not _names_another_call(link.text, path, name, year):
                score = _link_score(link.text, path, wanted, dictionary, expectations)
                is_qualified = any(not word.isdigit() for word in link_words(link.text) - plain_words)
                # An extension may come on "Call for papers" or "Important dates" alone, so those are always read.
                for_deadlines = 0 if is_qualified else _link_score(link.text, "", deadlines, dictionary, None)
                if for_deadlines >= STRONG_SCORE:
                    score = max(score, for_deadlines)
                score *= _DOCUMENT_SHARE if _DOCUMENT.search(urlsplit(link.url).path) else 1
                choices.append(Choice(score * (1 if is_near else _OTHER_FOLDER_SHARE), link, is_qualified))
    return max(
        (choice for choice in choices if choice.score >= LEAST_SCORE),
        key=lambda choice: choice.score * (_QUALIFIED_SHARE if choice.is_qualified else 1),
        default=None,
    )


def listed_calls(page: Page, dictionary: Dictionary) -> list[Link]:
    """Returns the links of a page that is no call itself but leads to several, and otherwise none."""
    deadlines, own = [dictionary.by_key[key] for key in dictionary.deadline_keys], read_name(page.name)
    given = {each.attribute for each in page.found if each.value}
    headlines = {entry.key for entry in dictionary.with_role(Role.HEADLINE)}
    # The name may have an acronym from one of the links.
    is_titled = own.short and own.year and own.short in page.title.lower().replace("-", "")
    is_one_call = own.number or own.season or is_titled or headlines <= given or (own.year and headlines & given)
    if not deadlines or is_one_call or given & set(dictionary.deadline_keys):
        return []
    links = list({key_of_link(link.url): link for link in _page_links(page, any_host=True) if link.text}.values())
    links = [link for link in links if not _names_another_call("", urlsplit(link.url).path, own, own.year)]
    calls = [link for link in links if _link_score(link.text, "", deadlines, dictionary, None) >= LEAST_SCORE]
    # Links that name meetings may be a home page's past editions, so long as one plain link leads to its own call.
    named = [(link, name) for link in calls or links if (name := read_name(link.text)).words and _is_edition(name, own)]
    if len({(name.short, name.year, name.number, name.season) for _, name in named}) > 1:
        return [link for link, _ in named]
    # Each row of a schedule has a link with the same words.
    same_words = Counter(link.text for link in calls)
    return [] if own.year else [link for link in calls if same_words[link.text] > 2]


@lru_cache(maxsize=8)
def _known_words(dictionary: Dictionary) -> frozenset[str]:
    """The words of the linked attributes' names, and of what their link cues ask for."""
    entries = [entry for entry in dictionary.entries if entry.link_cues]
    asked = (part for entry in entries for cue in entry.link_cues for part in cue.split("+") if "-" not in part[:2])
    return link_words(" ".join([*asked, *(name for entry in entries for name in entry.names)]))


def _is_edition(name: Name, own: Name) -> bool:
    """Whether a link names an edition. Under "Maps 2027", "Maps 2026" does not count: it is only the one before."""
    return bool(name.number or name.season or (name.year and name.short and name.year >= (own.year or 0)))


def _page_links(page: Page, *, any_host: bool = False, with_documents: bool = False) -> list[Link]:
    assert page.snapshot
    host = host_of(page.snapshot.url)
    return [
        link
        for link in links_of(page)
        if link.url.startswith("http")
        and key_of_link(link.url)
        and (any_host or host_of(link.url) == host)
        and (not _NOT_A_PAGE.search(path := urlsplit(link.url).path) or (with_documents and _DOCUMENT.search(path)))
    ]


def _missing_entries(pages: list[Page], dictionary: Dictionary) -> list[Entry]:
    """Returns the important attributes that no page gives surely. With no roles, the first three are important."""

    def is_sure(entry: Entry, found: Found) -> bool:
        if found.attribute != entry.key or (entry.role in (Role.MAIN, Role.HEADLINE) and found.confidence < SURE - 0.1):
            return False
        if entry.role == Role.MAIN:
            return bool(found.value) and found.confidence >= SURE
        return is_located(found.value) if entry.kind == Kind.PLACE else bool(found.value) or entry.kind == Kind.TEXT

    entries = [entry for entry in dictionary.entries if entry.enabled]
    important = [entry for entry in entries if entry.link_cues or entry.role == Role.HEADLINE] or entries[:3]
    given = [found for page in pages if not page.is_gone for found in page.found]
    excused = dictionary.excused((found.attribute, found.value) for found in given)
    return [each for each in important if each.key not in excused and not any(is_sure(each, found) for found in given)]


def _names_another_call(text: str, path: str, own: Name, year: int | None) -> bool:
    years, named = set(map(int, _YEAR.findall(f"{text} {path}"))), read_name(text)
    is_other_call = named.has_edition and named.short and compare_names(own, named) is Verdict.OTHER
    # "Spring deadline" is a round, not an edition, unless the call's own name has a season.
    return bool((year and years and year not in years) or is_other_call or names_other_edition(own, named))


def _link_score(
    text: str, path: str, wanted: list[Entry], dictionary: Dictionary, expectations: Expectations | None
) -> float:
    """Returns how likely a link is to lead to the wanted attributes, by its words and its path."""
    path_words = re.sub(r"(?i)\.\w+$|[^a-z\u3040-\u9fff]+", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", path))
    if dictionary.side_for(text, Kind.DATE) or dictionary.side_for(path_words, Kind.DATE):
        return 0
    expected = strongest(expectations.of(text), 15) if expectations else {}
    score = 0.0
    for entry in wanted:
        by_text, by_path = (_cue_score(entry, words, dictionary) for words in (text, path_words))
        own = by_text + by_path / (2 if text else 1) + _share_of_names(entry, expected)
        score += 3 * own if entry.is_deadline else own
    return score - len(text) / 1000


def _cue_score(entry: Entry, words: str, dictionary: Dictionary) -> float:
    """Returns how well the words name the attribute. Its first link cue is its strongest."""
    rank = next((rank for rank, cue in enumerate(entry.link_cues) if Cue(cue).holds(words, "")), None)
    if rank is not None:
        return 1.2 / (1 + rank)
    return 1.1 if dictionary.named(words, [entry.kind]) is entry else 0


def _share_of_names(entry: Entry, expected: Weights) -> float:
    """How much of what the link is expected to lead to is this attribute's own words."""
    own = {word for name in entry.names for word in link_words(name)}
    return 2 * sum(weight for word, weight in expected.items() if word in own) / (sum(expected.values()) or 1)
