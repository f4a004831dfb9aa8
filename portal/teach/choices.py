"""Gives an attribute that has become a choice its first values."""

from collections import Counter

from attrdict.models import Attribute
from extraction.page.words import width
from extraction.values.choices import choice_line
from extraction.values.kinds import Kind
from portal.store.models import Field, Record

MOST_VALUES = 20
_WIDEST = 40
_FIELDS_READ = 2000


def fill_choices(instance: Attribute, **_: object) -> None:
    """Lists the commonest short texts of a choice that is about to be saved with no values."""
    if instance.kind != Kind.CHOICE or instance.choices.strip():
        return
    fields = Field.objects.filter(theme=instance.theme_id, attribute=instance.key, record__status=Record.Status.LISTED)
    texts = fields.order_by("record", "order").values_list("text", flat=True)[:_FIELDS_READ]
    short = [choice_line(text) for text in texts if 0 < width(text.strip()) <= _WIDEST and "\n" not in text.strip()]
    spellings = {line.casefold(): line for line in reversed(short)}
    commonest = Counter(map(str.casefold, short)).most_common(MOST_VALUES)
    instance.choices = "\n".join(spellings[key] for key, _count in commonest)
