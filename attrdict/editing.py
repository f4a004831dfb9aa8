"""What a person does to a dictionary. Each edit marks its attribute, so that a rebuild leaves it alone."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from attrdict.building import free_key
from attrdict.models import Attribute, Theme, lines
from attrdict.signals import dictionary_edited, dictionary_editing
from extraction.labels.dictionary import Role, label_key
from extraction.values.kinds import Kind


class MergeError(ValueError):
    """A merge that cannot be; nothing was changed."""

    def __init__(self, attribute: Attribute, message: str) -> None:
        super().__init__(message)
        self.attribute = attribute


@transaction.atomic
def save_edited(*attributes: Attribute) -> None:
    """Saves them as one edit. Raises MergeError."""
    themes = sorted({attribute.theme for attribute in attributes}, key=lambda theme: theme.pk)
    for theme in themes:
        dictionary_editing.send(Theme, theme=theme)
    merged = []
    for attribute in attributes:
        stored = Attribute.objects.filter(pk=attribute.pk).first()
        if stored is None:
            taken = attribute.theme.attributes.values_list("key", flat=True)
            attribute.key = attribute.key or free_key(attribute.title, taken)
            if not (attribute.names.strip() or attribute.cues or attribute.refused_names):
                attribute.names = attribute.title
        names = {label_key(name) for name in lines(attribute.names)}
        dropped = lines(f"{attribute.refused_names}\n{stored.names if stored else ''}")
        attribute.refused_names = "\n".join(name for name in dropped if label_key(name) not in names)
        attribute.names, attribute.edited = "\n".join(lines(attribute.names)), True
        attribute.save()
        if attribute.is_deadline and not (stored and stored.is_deadline):
            # A person's choice of deadline replaces the learner's guess.
            guessed = attribute.theme.attributes.filter(origin=Attribute.Origin.LEARNED, edited=False)
            guessed.update(is_deadline=False)
        if attribute.merged_into_id and attribute.merged_into_id != (stored and stored.merged_into_id):
            merged.append((attribute, attribute.merged_into_id))
    # Merges are judged once all are saved, so that the order of a file's rows does not matter.
    for attribute, survivor_id in merged:
        check_merge(attribute, Attribute.objects.get(pk=survivor_id))
    for attribute, survivor_id in merged:
        attribute.aliases.update(merged_into=survivor_id)
        Attribute.objects.filter(pk=survivor_id).update(edited=True)
    for theme in themes:
        dictionary_edited.send(Theme, theme=theme)


def check_merge(other: Attribute, survivor: Attribute) -> None:
    """Raises MergeError unless `other` can go on as `survivor`."""
    if other.theme_id != survivor.theme_id or other.pk == survivor.pk:
        cause = _("Select two or more attributes of one theme.")
    elif survivor.merged_into_id:
        cause = _("“%(survivor)s” is itself merged into another attribute.")
    elif other.enabled and not survivor.enabled:
        cause = _("“%(survivor)s” is disabled, so the values of “%(other)s” would vanish. Enable it first.")
    elif other.kind != survivor.kind:
        cause = _("“%(other)s” (%(other_kind)s) and “%(survivor)s” (%(kind)s) are not of one kind.")
    elif (other.role == Role.TITLE) != (survivor.role == Role.TITLE):
        cause = _("Title words have no values, so “%(other)s” and “%(survivor)s” cannot be one attribute.")
    elif {other.role, survivor.role} <= {Role.MAIN, Role.HEADLINE}:
        cause = _(
            "“%(other)s” and “%(survivor)s” each keep one value, so one would replace the other on a page with both."
        )
    else:
        return
    kinds = {"other_kind": other.get_kind_display(), "kind": survivor.get_kind_display()}
    raise MergeError(other, cause % {"other": other, "survivor": survivor, **kinds})


def derivation_fault(attribute: Attribute) -> str:
    """Why its date cannot be counted back from another as it says, or "" if it can."""
    if attribute.days_before is None:
        return ""
    if attribute.kind != Kind.DATE or attribute.is_deadline:
        return _("Only a date that is not marked as a deadline can be counted from another.")
    source = resolve(attribute.theme, attribute.counted_from)
    if not source or source.pk == attribute.pk or source.kind != Kind.DATE or source.days_before is not None:
        return _("Count from another date of this theme, which is not itself counted.")
    return ""


def can_merge(other: Attribute, survivor: Attribute) -> bool:
    """Whether to offer it in one click. To give up a deadline takes the admin, which shows what is lost."""
    try:
        check_merge(other, survivor)
    except MergeError:
        return False
    return survivor.is_deadline or not other.is_deadline


def merge(survivor: Attribute, others: Sequence[Attribute]) -> None:
    """Gives the survivor the others' names and keys. Clearing "merged into" parts them. Raises MergeError."""
    for other in others:
        check_merge(other, survivor)
    for other in others:
        other.merged_into = survivor
    save_edited(*others)


def set_values(attribute: Attribute, **values: object) -> None:
    """Saves them as an edit, unless it has them already."""
    if any(getattr(attribute, name) != value for name, value in values.items()):
        for name, value in values.items():
            setattr(attribute, name, value)
        save_edited(attribute)


def keep_apart(attribute: Attribute, other: Attribute) -> None:
    """Notes that the two differ, so that they are not proposed as one again. The other may still be learned anew."""
    Attribute.objects.filter(pk=other.pk).update(kept_apart=sorted({*other.kept_apart, attribute.key}))
    set_values(attribute, kept_apart=sorted({*attribute.kept_apart, other.key}))


def part(attribute: Attribute) -> None:
    """Undoes its merge, if it has one."""
    if survivor := attribute.merged_into:
        keep_apart(attribute, survivor)
        set_values(attribute, merged_into=None)


def use_as_name(attribute: Attribute, is_name: bool) -> None:
    """Sets whether its text names the records. At most one attribute does, perhaps through one merged into it."""
    rivals = attribute.theme.attributes.exclude(pk=attribute.pk) if is_name else attribute.aliases.all()
    rivals.update(is_name=False)
    attribute.is_name = attribute.is_chosen_name = is_name
    save_edited(attribute)


def add_name(attribute: Attribute, name: str) -> None:
    attribute.names = f"{attribute.names}\n{name}"
    save_edited(attribute)


def resolve(theme: Theme, key: str) -> Attribute | None:
    """The attribute with that key, or the one that it was merged into."""
    attribute = theme.attributes.select_related("merged_into").filter(key=key).first()
    return attribute and attribute.survivor


def known_as(theme: Theme, title: str) -> Attribute | None:
    """The attribute that a new one of this title would be taken for."""
    titled = theme.attributes.filter(Q(title__iexact=title) | Q(title_ja__iexact=title)).first()
    return titled.survivor if titled else resolve(theme, title) or resolve(theme, free_key(title, ()))


@transaction.atomic
def ensure_attribute(theme: Theme, title: str, kind: Kind = Kind.TEXT) -> Attribute:
    """The attribute with that key or title, made if need be, and from now on safe from rebuilding."""
    dictionary_editing.send(Theme, theme=theme)
    titled = theme.attributes.filter(title__iexact=title, kind=kind, merged_into=None).first
    attribute = resolve(theme, title) or resolve(theme, free_key(title, ())) or titled()
    if attribute is None:
        attribute = Attribute(theme=theme, title=title, names=title.replace("_", " "), kind=kind)
    if attribute.pk is None or attribute.belongs_to_learner:
        save_edited(attribute)
    return attribute
