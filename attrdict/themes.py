"""Opens a theme by name, starting it if it is new."""

import tomllib
from pathlib import Path

from django.db import transaction

from attrdict.exchange import import_csv
from attrdict.models import Attribute, Theme

STARTERS = Path(__file__).parent / "starters"


def open_theme(name: str) -> Theme:
    """A name with a starter begins with that dictionary; any other begins empty. Raises ValidationError."""
    return Theme.objects.filter(name=name).first() or _start(name)


def load_starter(theme: Theme, starter: str) -> None:
    import_csv(theme, (STARTERS / f"{starter}.csv").read_bytes(), origin=Attribute.Origin.STARTER)
    theme.attributes.update(edited=False)


@transaction.atomic
def _start(name: str) -> Theme:
    Theme(name=name).clean_fields()
    details = tomllib.loads((STARTERS / "themes.toml").read_text("utf-8")).get(name)
    theme, is_new = Theme.objects.get_or_create(name=name, defaults=details)
    if is_new and details:
        load_starter(theme, name)
    return theme
