"""Where a name that a person gave meets another attribute's name or cues."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from attrdict.entries import entries_of
from attrdict.models import Attribute, Theme
from extraction.labels.dictionary import Dictionary


@dataclass(frozen=True)
class ContestedName:
    name: str
    holder: Attribute
    rival: Attribute
    is_shared: bool
    """A person gave the rival that name too."""

    def __str__(self) -> str:
        sentence = (
            _("The name “%(name)s” was given to both “%(holder)s” and “%(rival)s”. Remove it from one of them.")
            if self.is_shared
            else _("The label “%(name)s” now goes to “%(holder)s”, and no longer to “%(rival)s”.")
        )
        return sentence % {"name": self.name, "holder": self.holder, "rival": self.rival}


def contested_names(theme: Theme) -> list[ContestedName]:
    attributes = {attribute.key: attribute for attribute in theme.attributes.all()}
    entries = entries_of(attributes.values())
    if not any(entry.claimed for entry in entries):
        return []
    dictionary, unclaimed = Dictionary(entries), Dictionary(replace(entry, claimed=()) for entry in entries)
    claims = []
    for entry in entries:
        for name in entry.claimed:
            sharing = {holder.key for holder in dictionary.holders(name)}
            rivals = [*unclaimed.holders(name), *unclaimed.cued(name, [entry.kind])[:1]]
            claims += [
                ContestedName(name, attributes[entry.key], attributes[rival.key], rival.key in sharing)
                for rival in rivals
                if rival.key != entry.key
            ]
    return list(dict.fromkeys(claims))
