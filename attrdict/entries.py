"""Attributes as the finders' entries, with merged ones folded in."""

from collections.abc import Iterable

from attrdict.models import Attribute, lines
from extraction.labels.dictionary import Entry, Role
from extraction.values.kinds import Kind

_QUALIFIED = (Role.SINGLE, Role.LOWEST)


def entries_of(attributes: Iterable[Attribute]) -> list[Entry]:
    ordered = sorted(
        attributes, key=lambda attribute: (attribute.belongs_to_learner, attribute.precedence, attribute.pk)
    )
    return [
        _entry(attribute, [alias for alias in ordered if alias.merged_into_id == attribute.pk])
        for attribute in ordered
        if attribute.merged_into_id is None
    ]


def _entry(attribute: Attribute, aliases: list[Attribute]) -> Entry:
    def gathered(name: str) -> tuple[str, ...]:
        return lines("\n".join(getattr(each, name) for each in (attribute, *aliases)))

    return Entry(
        key=attribute.key,
        kind=Kind(attribute.kind),
        role=Role(attribute.role),
        names=gathered("names"),
        cues=gathered("cues"),
        sentence_cues=gathered("sentence_cues"),
        link_cues=gathered("link_cues"),
        slots=gathered("slots"),
        aliases=tuple(alias.key for alias in aliases),
        is_deadline=attribute.is_deadline,
        refused=gathered("refused_names"),
        enabled=attribute.enabled,
        # Attributes are never deleted, so disabling is the way to give a name back.
        claimed=tuple(name for each in (attribute, *aliases) for name in each.claimed_names if attribute.enabled),
        model=next((each.model for each in (attribute, *aliases) if each.model), ""),
        stage=attribute.stage,
        longest_days=attribute.longest_days,
        within_days=attribute.within_days,
        name_words=gathered("name_words"),
        counted_from=attribute.counted_from,
        days_before=attribute.days_before,
        is_name=any(each.is_name for each in (attribute, *aliases)),
        is_chosen_name=any(each.is_name and each.is_chosen_name for each in (attribute, *aliases)),
        choices=gathered("choices") if attribute.kind == Kind.CHOICE or attribute.role in _QUALIFIED else (),
        excused_by=attribute.excused_by,
    )
