"""What becomes of an answer when its page changes, until the reader has seen the new copy."""

from dataclasses import replace

from extraction.fields.field import LEAST_CONFIDENCE, Field
from extraction.page.document import Span
from extraction.page.quotes import context_of, occurrences
from portal.second_reader.models import Answer
from portal.second_reader.weighing import changed_keys
from portal.store.models import Page, Snapshot
from portal.store.reader import ParsedPage


def carry_over(old: Snapshot, page: Page, parsed: ParsedPage) -> bool:
    """Gives the page's new snapshot the old one's answer. Says whether all its values still stand in the text.

    The page must still have the old copy's text and fields. A value whose words have changed stays, as doubtful.
    """
    if not (answer := Answer.objects.filter(pk=old.pk).first()):
        return True
    assert page.snapshot
    changed = changed_keys(page.found, parsed.findings.fields)
    fields = [_found_again(each, page.contents.text, parsed.text) for each in answer.found]
    lost = [each for each in fields if not each.span]
    # The old copy may stay, and its agreement must not count twice.
    Answer.objects.filter(pk=old.pk).update(agreed=0, differed=0, missed=0, tokens=0)
    answer.found = [each for each in fields if each.attribute not in changed or (each.span and not each.value)]
    answer.snapshot, answer.absent = page.snapshot, sorted({*answer.absent} - changed)
    answer.digest, answer.due = "" if lost else answer.digest, answer.due or Answer.Due.CHANGED
    answer.save(force_insert=True)
    return not any(each.value for each in lost)


def has_quoted_values(text: str, copy: Snapshot) -> bool:
    """Whether the text has the words of every value that the reader found in an earlier copy."""
    answer = Answer.objects.filter(pk=copy.pk).first()
    return not answer or all(occurrences(text, each.text) for each in answer.found if each.value)


def _found_again(field: Field, old_text: str, text: str) -> Field:
    """Returns the field where the new text has its words among the same neighbours, or else with no place."""
    if field.span:
        around = _around(old_text, field.span)
        if place := next((each for each in occurrences(text, field.text) if _around(text, each) == around), None):
            return replace(field, span=place, label_spans=field.label_spans if place == field.span else [])
    return replace(field, span=None, label_spans=[], confidence=LEAST_CONFIDENCE)


def _around(text: str, span: Span) -> tuple[str, str]:
    before, after = context_of(text, span)
    return before.rpartition("\n")[2], after.partition("\n")[0]
