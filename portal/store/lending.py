"""Until an edition states a fact or lists its topics, those of the last edition that did stand in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from extraction.labels.dictionary import Dictionary, Role
from extraction.values.choices import Choice
from extraction.values.kinds import Kind
from extraction.values.quantities import Quantity
from portal.store.facts import FACT_KINDS, GivenBy
from portal.store.models import Field, Page, Record, Statement
from portal.store.resolving import resolve_fields

_PRICE_UNIT = re.compile("(?:[A-Z]{3})?")
_content = attrgetter("attribute", "text", "value", "label", "round_name", "lender_id", "is_private")


def lend(editions: list[Record], dictionary: Dictionary) -> None:
    """Renews the statements that a series' records, given in the order of time, have from earlier ones."""
    topics = [entry.key for entry in dictionary.with_role(Role.LIST)]
    facts = [entry.key for entry in dictionary.entries if entry.kind in FACT_KINDS and entry.role != Role.SIDE]
    own: dict[int, dict[str, list[Field]]] = defaultdict(lambda: defaultdict(list))
    fields = Field.objects.filter(record__in=editions, attribute__in=[*topics, *facts])
    for field in fields.exclude(origin=GivenBy.EARLIER_EDITION).defer("terms"):
        # A catalogue's topics only repeat the series' name.
        if field.text and (field.page_id or field.attribute not in topics):
            own[field.record_id][field.attribute].append(field)
    stored = defaultdict(list)
    for statement in Statement.objects.filter(record__in=editions, origin=GivenBy.EARLIER_EDITION):
        stored[statement.record_id].append(statement)
    titles = defaultdict(list)
    for pk, title in Page.objects.filter(record__in=editions).values_list("record", "title") if own else ():
        titles[pk].append(title)
    last: dict[str, list[Field]] = {}
    for record in editions:
        wanted = [each for key in sorted(last.keys() - own[record.pk].keys()) for each in _loans(last[key], record)]
        if list(map(_content, wanted)) != list(map(_content, stored[record.pk])):
            record.statements.filter(origin=GivenBy.EARLIER_EDITION).delete()
            Statement.objects.bulk_create(wanted)
            resolve_fields(record)
        # A call for demos says nothing of the next call for papers.
        if not any(dictionary.side_for(title, Kind.DATE) for title in titles[record.pk][:1]):
            last |= own[record.pk]


def _loans(fields: list[Field], record: Record) -> Iterator[Statement]:
    for field in fields[:1] if fields[0].role == Role.LIST else filter(_lasts, fields):
        yield Statement(
            record=record,
            attribute=field.attribute,
            text=field.text,
            value=field.value,
            label=field.label,
            round_name=field.round_name,
            origin=GivenBy.EARLIER_EDITION,
            lender_id=field.record_id,
            # Whoever typed a correction may have added a remark.
            is_private=not field.is_public or (field.origin == GivenBy.CORRECTION and not field.page_id),
        )


def _lasts(field: Field) -> bool:
    """Whether it is likely to hold next time. A price is not, and a bare number may be one."""
    value = field.value
    is_measure = isinstance(value, Quantity) and not _PRICE_UNIT.fullmatch(value.unit or "")
    return (is_measure or isinstance(value, Choice)) and not field.is_doubtful
