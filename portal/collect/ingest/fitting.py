"""Whether a page that nobody chose belongs to its theme."""

import re
from collections.abc import Sequence

from attrdict.models import lines
from extraction.labels.dictionary import Role
from extraction.values.texts import vector_from_bytes, vector_of
from portal.collect.ingest.loading import LoadedPage


def fits(source: LoadedPage) -> bool:
    """A page fits a theme when it has its main facts; with none defined, its labels or else its keywords."""
    dictionary, found = source.read_with.dictionary, source.parsed.findings.fields
    labelled = {each.attribute for each in found if each.label}
    if main := {entry.key for entry in dictionary.with_role(Role.MAIN)}:
        return bool(main & {each.attribute for each in found}) or (source.profile.has_facts and len(labelled) >= 2)
    if len(dictionary.entries) >= 5:
        return len(labelled) >= 2
    searches = [line.lower().split() for line in source.theme.keywords.splitlines() if line.strip()]
    return not searches or any(all(word in source.parsed.text.lower() for word in words) for words in searches)


def is_on_subject(source: LoadedPage, queries: Sequence[str] = (), beside: bytes | memoryview = b"") -> bool:
    """Whether it has two of the theme's subject words; with none defined, half the words of a keyword line or query.

    Its facts cannot tell: a concert has a day and a place too. The terms `beside` it, its record's, count as its own.
    """
    present = {index for terms in (source.parsed.terms, beside) for index in vector_from_bytes(terms)["index"].tolist()}

    def shares(phrases: Sequence[str]) -> list[float]:
        words = {frozenset(vector_of(phrase)["index"].tolist()) for phrase in phrases}
        return [len(each & present) / len(each) for each in words if each]

    if own := shares(re.split("[;；\n]", source.theme.subject_words)):
        return own.count(1) >= min(2, len(own))
    return max(shares([*lines(source.theme.keywords), *queries]), default=1) >= 0.5
