"""What a person does to a dictionary. Each edit marks its attribute, so that a rebuild leaves it alone."""

from collections.abc import Sequence

from django.db import transaction

from attrdict.building import free_key
from attrdict.models import Attribute, Theme, lines
from attrdict.signals import dictionary_edited
from extraction.labels.dictionary import label_key
from extraction.values.kinds import Kind


@transaction.atomic
def save_edited(*attributes: Attribute) -> None:
    for attribute in attributes:
        stored = Attribute.objects.filter(pk=attribute.pk).first()
        if stored is None:
            attribute.key = attribute.key or free_key(
                attribute.title, attribute.theme.attributes.values_list("key", flat=True)
            )
            attribute.names = attribute.names if attribute.names.strip() or attribute.cues else attribute.title
        names = {label_key(name) for name in lines(attribute.names)}
        dropped = lines(f"{stored.refused_names}\n{stored.names}") if stored else ()
        attribute.refused_names = "\n".join(name for name in dropped if label_key(name) not in names)
        attribute.names, attribute.edited = "\n".join(lines(attribute.names)), True
        attribute.save()
        if attribute.merged_into:
            attribute.aliases.update(merged_into=attribute.merged_into)
            Attribute.objects.filter(pk=attribute.merged_into.pk).update(edited=True)
    for theme in {attribute.theme for attribute in attributes}:
        dictionary_edited.send(Theme, theme=theme)


def merge(target: Attribute, others: Sequence[Attribute]) -> None:
    """The others' names and keys go on as the target's. Clearing "merged into" parts them again."""
    target.merged_into = None
    for other in others:
        other.merged_into = target
    save_edited(target, *others)


def add_name(attribute: Attribute, name: str) -> None:
    attribute.names = f"{attribute.names}\n{name}"
    save_edited(attribute)


def resolve(theme: Theme, key: str) -> Attribute | None:
    """The attribute with that key, or the one that it was merged into."""
    attribute = theme.attributes.select_related("merged_into").filter(key=key).first()
    return attribute and (attribute.merged_into or attribute)


def ensure_attribute(theme: Theme, title: str, kind: Kind = Kind.TEXT) -> Attribute:
    """The attribute with that key or title, made if need be, and from now on safe from rebuilding."""
    titled = theme.attributes.filter(title__iexact=title, kind=kind, merged_into=None).first
    attribute = resolve(theme, title) or resolve(theme, free_key(title, ())) or titled()
    if attribute is None:
        attribute = Attribute(theme=theme, title=title, names=title.replace("_", " "), kind=kind)
    if attribute.pk is None or attribute.belongs_to_learner:
        save_edited(attribute)
    return attribute
