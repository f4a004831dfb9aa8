"""Runs the finders over a page, and chooses among what they and the learners propose."""

from collections import defaultdict
from dataclasses import replace

from extraction.fields.dates import DateFinder
from extraction.fields.field import LEAST_CONFIDENCE, Field, Origin
from extraction.fields.grown import Vocabulary, grown_fields
from extraction.fields.labelled import entry_for, labelled_fields
from extraction.fields.lists import list_fields
from extraction.fields.places import best_place, place_options
from extraction.fields.schema_org import schema_fields
from extraction.fields.taught import taught_fields
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.reading import Reading
from extraction.learn.model import Model
from extraction.values.kinds import Kind
from extraction.values.places import Place, is_located


def propose_fields(
    reading: Reading,
    dictionary: Dictionary,
    dates: DateFinder,
    *,
    site: str,
    model: Model | None,
    vocabularies: dict[str, Vocabulary] | None,
) -> list[Field]:
    """Every field that a finder or a learner proposes, rivals included."""
    dated = dates.fields()
    lists = {entry.key for entry in dictionary.with_role(Role.LIST)}
    known = [(label, entry) for label in reading.labels if (entry := entry_for(reading, dictionary, label))]
    labelled = labelled_fields(reading, dictionary, known, [span for field in dated for span in field.label_spans])
    stated = [
        *(field for field in labelled if field.attribute not in lists),
        *schema_fields(reading.document, dictionary),
    ]
    places = place_options(reading, dictionary, dates, stated)
    proposals = [
        *dated,
        *(field for field in stated if not any(field is option.field for option in places)),
        *list_fields(reading, dictionary, known, dated),
        *best_place(places, dictionary),
    ]
    if model:
        proposals += taught_fields(reading, dictionary, dates.context, model, site)
    if vocabularies:
        proposals += grown_fields(reading, dictionary, vocabularies)
    return proposals


def choose(proposals: list[Field], dictionary: Dictionary) -> list[Field]:
    """One consistent set of the proposals, in page order of their attributes. It merges them in place."""
    by_attribute: dict[str, list[Field]] = defaultdict(list)
    for field in proposals:
        if (entry := dictionary.by_key.get(field.attribute)) and entry.enabled:
            by_attribute[field.attribute].append(field)
    chosen: dict[str, list[Field]] = {}
    for key, fields in by_attribute.items():
        entry, likely = dictionary.by_key[key], [field for field in fields if field.confidence >= LEAST_CONFIDENCE]
        chosen[key] = _best(entry, likely) if entry.role in (Role.MAIN, Role.HEADLINE) else _all_distinct(likely)
    for field in (field for fields in chosen.values() for field in fields):
        field.label_spans = list(dict.fromkeys(field.label_spans))
    groups = sorted(filter(None, chosen.values()), key=lambda fields: min(field.position for field in fields))
    return [field for fields in groups for field in fields]


def _all_distinct(fields: list[Field]) -> list[Field]:
    """One field for each text, likeliest first. schema.org data counts only if the page shows no value."""
    shown = [field for field in fields if field.origin != Origin.SCHEMA_ORG]
    # Grown values only fill blanks. The learner outranks labels: it is on only if it did no worse in testing.
    shown = [field for field in shown if field.origin != Origin.GROWN] or shown
    if taught := [field for field in shown if field.origin == Origin.LEARNER and field.confidence > 0.6]:
        for field in shown:
            if field.label and field.span and taught[0].span and field.span.overlaps(taught[0].span):
                _merge_labels(taught[0], field)
        shown = taught
    kept: dict[str, Field] = {}
    for field in sorted(shown or fields, key=lambda f: (f.value is None, not f.text, -f.confidence, f.position)):
        first = kept.setdefault(field.text, field)
        if first is not field and field.label == first.label:
            first.label_spans += field.label_spans
        elif first is not field and field.label:
            kept[f"{field.label}\n{field.text}"] = field
    return list(kept.values())


def _best(entry: Entry, fields: list[Field]) -> list[Field]:
    """The likeliest value; for dates from the page's own words, that of each round."""
    valued = [field for field in fields if (is_located(field.value) if entry.kind == Kind.PLACE else field.value)]
    if not valued:
        return sorted(fields, key=lambda field: (field.value is None, -field.confidence))[:1]
    # What people taught on this site outranks what was trained on others.
    best = max(valued, key=lambda field: (field.origin == Origin.LEARNER and field.confidence > 0.9, field.confidence))
    if entry.kind == Kind.DATE and best.round:
        return sorted((field for field in valued if field.round), key=lambda field: field.span or (0, 0))
    agreeing = [field for field in valued if best.value and best.value.agrees(field.value)]
    if isinstance(best.value, Place) and any(isinstance(each.value, Place) and each.value.online for each in agreeing):
        best.value = replace(best.value, online=True)
    agreeing_ids, valued_ids = set(map(id, agreeing)), set(map(id, valued))
    for field in fields:
        is_vague = entry.kind == Kind.PLACE and id(field) not in valued_ids
        if field is not best and (id(field) in agreeing_ids or is_vague):
            _merge_labels(best, field)
    return [best]


def _merge_labels(winner: Field, loser: Field) -> None:
    winner.label = winner.label or loser.label
    winner.label_spans += loser.label_spans
