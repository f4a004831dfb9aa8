"""Weighs the reader's values against the portal's own, by the measured chance that each is right."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from extraction.fields.field import DOUBT_BELOW, LEAST_CONFIDENCE, Field, Origin
from extraction.labels.dictionary import Dictionary, Role
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind, is_definite
from portal.second_reader.models import Answer
from portal.store.claims import Copy
from portal.store.facts import fact_of, same_fact

# The portal's texts have no measured confidence. docs/accuracy.md gives how often they are right.
_TEXT_IS_RIGHT = 0.75
# A wrong reader picks one of a few values, so it seldom agrees by chance.
_WRONG_VALUES = 3
_SHORT_TEXT = 200


def with_answers(copies: list[Copy], dictionary: Dictionary) -> list[Copy]:
    """Returns a page's copies, oldest first, with the fields that the reader's answers leave."""
    answers = Answer.objects.select_related("reader").defer("quotes").in_bulk([each.snapshot for each in copies])
    weighed: list[Copy] = []
    for copy, later in zip(copies[::-1], [None, *copies[::-1]], strict=False):
        if answer := answers.get(copy.snapshot):
            copy = copy._replace(found=_weighed(copy.found, answer, dictionary))
        elif answers and later:
            # What was overruled must not come back from a copy that the reader never saw.
            changed = changed_keys(copy.found, later.found)
            same = [each for each in weighed[-1].found if each.attribute not in changed]
            copy = copy._replace(found=[*same, *(each for each in copy.found if each.attribute in changed)])
        weighed.append(copy)
    return weighed[::-1]


def changed_keys(old: list[Field], new: list[Field]) -> set[str]:
    """Returns the attributes whose fields differ between two copies."""
    before, after = ({(each.attribute, each.value or each.text) for each in fields} for fields in (old, new))
    return {key for key, _ in before ^ after}


def compared(found: list[Field], answer: Answer, dictionary: Dictionary) -> Counter[str]:
    """Counts the portal's sure values that the answer `agreed` with, `differed` from, and `missed`."""
    counts: Counter[str] = Counter()
    for own, quoted in _paired(found, answer.found, dictionary):
        if own and own.confidence >= DOUBT_BELOW and (own.value or len(own.text) < _SHORT_TEXT):
            if quoted:
                counts["agreed" if agrees(own, quoted) else "differed"] += 1
            elif own.attribute in answer.absent and dictionary.by_key[own.attribute].role != Role.ANY:
                counts["missed"] += 1
    return counts


def agrees(own: Field, quoted: Field) -> bool:
    """Whether both give one attribute the same value. Two texts agree if they share words of the page."""
    if own.attribute != quoted.attribute:
        return False
    if isinstance(own.value, DateValue) and isinstance(quoted.value, DateValue):
        ranges = {each.start for each in (own.value, quoted.value) if each.end}
        return own.value.last_day == quoted.value.last_day and len(ranges) < 2
    if own.value and quoted.value:
        return own.value.agrees(quoted.value)
    return _overlap(own, quoted) or same_fact(fact_of(own), fact_of(quoted))


def _weighed(found: list[Field], answer: Answer, dictionary: Dictionary) -> list[Field]:
    say, fields = answer.reader.say, []
    if say < LEAST_CONFIDENCE:
        return found
    for own, quoted in _paired(found, answer.found, dictionary):
        if own and quoted:
            chosen = _settled(own, quoted, say, is_list=dictionary.by_key[own.attribute].role == Role.LIST)
            is_quote = chosen.origin == Origin.QUOTE
            fields.append(replace(chosen, confidence=min(chosen.confidence, quoted.confidence)) if is_quote else chosen)
        elif quoted:
            fields.append(replace(quoted, confidence=min(say, quoted.confidence)))
        elif own and own.value and own.attribute in answer.absent and dictionary.by_key[own.attribute].is_leading:
            chance = min(own.confidence, _against(own.confidence, answer.reader.thoroughness))
            # Silence can put a sure value in doubt, and take away only one that was in doubt already.
            if chance >= LEAST_CONFIDENCE or own.confidence >= DOUBT_BELOW:
                fields.append(replace(own, confidence=max(chance, LEAST_CONFIDENCE)))
        elif own:
            fields.append(own)
    return fields


def _settled(own: Field, quoted: Field, say: float, *, is_list: bool) -> Field:
    """Returns the likelier of the two. A disagreement that is not settled shows as a doubt, with the other beside."""
    is_text = not (own.value or quoted.value)
    if quoted.value and not is_definite(own.value) and is_definite(quoted.value):
        return replace(quoted, confidence=say)
    is_an_item = is_list and quoted.text in own.text and quoted.text.count("\n") < own.text.count("\n") / 2
    if agrees(own, quoted) and (is_an_item or not is_text or say <= _TEXT_IS_RIGHT or own.text == quoted.text):
        chance = _against(own.confidence, (1 - say) / (1 - say + say * _WRONG_VALUES))
        return replace(own, confidence=max(own.confidence, min(chance, 0.999)))
    if agrees(own, quoted):
        return replace(quoted, confidence=say, label=quoted.label or own.label)
    chance = _against(_TEXT_IS_RIGHT if is_text else own.confidence, say)
    winner, loser = (own, quoted) if chance >= 0.5 else (quoted, own)
    chance = min(chance, own.confidence) if winner is own else 1 - chance
    is_rival = chance < DOUBT_BELOW and own.attribute == quoted.attribute
    return replace(winner, confidence=round(chance, 3), rival=loser if is_rival else None)


def _against(chance: float, other: float) -> float:
    """Returns the chance that one is right, given that exactly one of two is."""
    return round(chance * (1 - other) / (chance * (1 - other) + other * (1 - chance)), 3)


def _paired(
    found: list[Field], quoted: list[Field], dictionary: Dictionary
) -> Iterator[tuple[Field | None, Field | None]]:
    """Yields each of the portal's fields with the reader's for the same thing, if any, and then the reader's others."""
    renamed = (replace(each, attribute=dictionary.aliases.get(each.attribute, each.attribute)) for each in quoted)
    rest = [each for each in renamed if _says_something(each, dictionary)]
    partners: dict[int, Field] = {}

    def is_same_date(own: Field, other: Field) -> bool:
        is_leading = {own.attribute, other.attribute} <= {*dictionary.leading_keys}
        return (
            is_leading and isinstance(own.value, DateValue) and own.value.agrees(other.value) and _overlap(own, other)
        )

    def is_rival(own: Field, other: Field) -> bool:
        return own.attribute == other.attribute and (own.round == other.round or not (own.round and other.round))

    for belong_together in (agrees, is_same_date, is_rival):
        for number, own in enumerate(found):
            other = next((each for each in rest if belong_together(own, each)), None)
            if other and number not in partners and own.attribute in dictionary.by_key:
                partners[number] = other
                rest.remove(other)
    known = ((number, own) for number, own in enumerate(found) if own.attribute in dictionary.by_key)
    yield from ((own, partners.get(number)) for number, own in known)
    yield from ((None, each) for each in rest)


def _says_something(quoted: Field, dictionary: Dictionary) -> bool:
    """Words that the grammar cannot read are no opinion, except in a column that keeps every labelled text."""
    entry = dictionary.by_key.get(quoted.attribute)
    if not entry or not entry.enabled:
        return False
    return entry.kind == Kind.TEXT or is_definite(quoted.value) or (entry.role == Role.ANY and not entry.cues)


def _overlap(own: Field, quoted: Field) -> bool:
    return bool(own.span and quoted.span and own.span.overlaps(quoted.span))
