"""The catalogues' subjects. A record has the code as a tag, and people read the name."""

from django.utils.translation import gettext_lazy as _

SUBJECTS = {
    "AI": _("Artificial intelligence"),
    "CG": _("Graphics and multimedia"),
    "CT": _("Theory"),
    "DB": _("Databases and data mining"),
    "DS": _("Architecture and systems"),
    "HI": _("Human-computer interaction"),
    "NW": _("Networks"),
    "SC": _("Security"),
    "SE": _("Software and languages"),
    "MX": _("Interdisciplinary"),
}


def tag_in_words(tag: str) -> str:
    return str(SUBJECTS.get(tag, tag))
