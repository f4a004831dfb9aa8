"""Runs the finders over a page, and chooses among what they and the learners propose."""

from collections import defaultdict
from dataclasses import replace

from extraction.fields.dates import DateFinder
from extraction.fields.field import Field, Origin
from extraction.fields.grown import Vocabulary, grown_fields
from extraction.fields.labelled import entry_for, labelled_fields
from extraction.fields.lists import list_fields
from extraction.fields.places import unlabelled_places
from extraction.fields.schema_org import schema_fields
from extraction.fields.taught import taught_fields
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.reading import Reading
from extraction.learn.model import Model
from extraction.page.words import fold
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind, Value
from extraction.values.places import Place, is_located
from extraction.values.rounds import round_key

# Below this, a blank is better.
LEAST_CONFIDENCE = 0.45


def find_fields(
    reading: Reading,
    dictionary: Dictionary,
    *,
    site: str = "",
    model: Model | None = None,
    vocabularies: dict[str, Vocabulary] | None = None,
) -> list[Field]:
    """The page's fields, in page order of their attributes."""
    dates = DateFinder(reading, dictionary)
    proposals = propose_fields(reading, dictionary, dates, site=site, model=model, vocabularies=vocabularies)
    return choose(proposals, dictionary)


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
    proposals = [
        *dated,
        *(field for field in labelled if field.attribute not in lists),
        *list_fields(reading, dictionary, known, dated),
        *unlabelled_places(reading, dictionary, dates.context, dates.event_matches),
        *schema_fields(reading.document, dictionary),
    ]
    if model:
        proposals += taught_fields(reading, dictionary, dates.context, model, site)
    if vocabularies:
        proposals += grown_fields(reading, dictionary, vocabularies)
    return proposals


def choose(proposals: list[Field], dictionary: Dictionary) -> list[Field]:
    """One consistent set of the proposals, in page order of their attributes. It merges them in place."""
    by_attribute: dict[str, list[Field]] = defaultdict(list)
    listed = {entry.key for entry in dictionary.entries if entry.role in (Role.MAIN, Role.SIDE)}
    labelled_days = {
        f.value.last_day
        for f in proposals
        if f.origin == Origin.LABEL and isinstance(f.value, DateValue) and f.attribute in listed
    }
    for field in proposals:
        entry = dictionary.by_key.get(field.attribute)
        # A sentence that repeats a day from the list of dates adds nothing, and may be matched to the wrong entry.
        repeats = (
            entry
            and entry.role == Role.MAIN
            and field.origin == Origin.SENTENCE
            and isinstance(field.value, DateValue)
            and field.value.last_day in labelled_days
        )
        if entry and entry.enabled and field.confidence >= LEAST_CONFIDENCE and not repeats:
            by_attribute[field.attribute].append(field)
    chosen: dict[str, list[Field]] = defaultdict(list)
    for key, fields in by_attribute.items():
        entry = dictionary.by_key[key]
        if entry.role in (Role.MAIN, Role.HEADLINE):
            kept, rejected = _best_of_each_round(entry, fields)
            chosen[key] += kept
            for side in dictionary.with_role(Role.SIDE, entry.kind)[-1:]:
                chosen[side.key] += [
                    replace(field, attribute=side.key) for field in rejected if field.origin == Origin.LABEL
                ]
        else:
            chosen[key] += _all_distinct(fields)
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


def _best_of_each_round(entry: Entry, fields: list[Field]) -> tuple[list[Field], list[Field]]:
    valued = [field for field in fields if (is_located(field.value) if entry.kind == Kind.PLACE else field.value)]
    # A label that says "TBA" outranks a guess from a sentence.
    if entry.kind == Kind.DATE and any(
        field.origin == Origin.LABEL and not field.value and field.confidence > 0.8 for field in fields
    ):
        valued = [field for field in valued if field.origin != Origin.SENTENCE or entry.role == Role.HEADLINE]
    if not valued:
        return sorted(fields, key=lambda field: (field.value is None, -field.confidence))[:1], []
    if any(field.origin == Origin.LABEL for field in valued) and entry.kind == Kind.DATE:
        valued = [field for field in valued if field.origin != Origin.SENTENCE]
    rounds: dict[str, list[Field]] = defaultdict(list)
    top_confidence = max(field.confidence for field in valued)
    for field in valued:
        rounds[round_key(fold(field.round)) if field.confidence > top_confidence - 0.105 else ""].append(field)
    # Beside "Round 1" and "Round 2", a date with no round is a repeat or another track's.
    # If only one round is named, all the dates compete as one.
    rejected = rounds.pop("", []) if len(rounds.keys() - {""}) > 1 else []
    if len(rounds) > 1 and "" in rounds:
        rounds = {"": valued}
    kept: list[Field] = []
    for rivals in rounds.values():
        best = _best(entry, rivals)
        same = next((field for field in kept if _agree(field.value, best.value)), best)
        kept += [best] if same is best else []
        rejected += [field for field in rivals if field is not same and not _merge_into(same, field)]
    kept.sort(key=lambda field: field.position)
    for field in fields if entry.kind == Kind.PLACE else ():
        if field.label and not is_located(field.value):
            _merge_labels(kept[0], field)
    return kept, [field for field in rejected if not any(_agree(field.value, other.value) for other in kept)]


def _best(entry: Entry, rivals: list[Field]) -> Field:
    def support(field: Field) -> float:
        agreeing = sum(_agree(field.value, other.value) for other in rivals[:30]) if entry.kind == Kind.PLACE else 1
        return round(field.confidence + 0.04 * min(agreeing, 4), 2)

    def vagueness(field: Field) -> tuple[bool, int]:
        return (not field.value.has_point, len(field.text)) if isinstance(field.value, Place) else (False, 0)

    best = min(rivals, key=lambda field: (-support(field), vagueness(field), field.position))
    if isinstance(best.value, Place) and any(
        isinstance(other.value, Place) and other.value.online and best.value.agrees(other.value) for other in rivals
    ):
        best.value = replace(best.value, online=True)
    return best


def _merge_into(winner: Field, loser: Field) -> bool:
    """Whether the loser was merged: it says the same, or is an earlier date struck out under the same label."""
    if _agree(winner.value, loser.value):
        _merge_labels(winner, loser)
        return True
    if isinstance(winner.value, DateValue) and isinstance(loser.value, DateValue) and loser.label == winner.label:
        day = loser.value.last_day
        if 0 < (winner.value.last_day - day).days < 120 and 0 < loser.confidence < winner.confidence:
            winner.value = replace(winner.value, replaces=tuple(sorted({*winner.value.replaces, day})))
            return True
    return False


def _merge_labels(winner: Field, loser: Field) -> None:
    winner.label = winner.label or loser.label
    winner.label_spans += loser.label_spans


def _agree(first: Value | None, second: Value | None) -> bool:
    """Whether two values on one page are the same fact. "1 April - 9 May" and "9 May" are the same deadline."""
    if isinstance(first, DateValue):
        return first.distance(second) == 0
    return first is not None and first.agrees(second)
