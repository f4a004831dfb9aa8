"""Opens a theme by name, starting it if it is new."""

import tomllib
from collections.abc import Iterable

from django.db import transaction

from attrdict.exchange import read_starter
from attrdict.models import STARTERS, Attribute, Theme, shipped_models
from attrdict.signals import dictionary_edited, dictionary_editing


class UnknownThemeError(LookupError):
    """Its message names the themes that there are."""


def known_theme(name: str) -> Theme:
    """Returns a stored theme, or one that has a starter. Raises UnknownThemeError for any other name."""
    names = {*Theme.objects.values_list("name", flat=True), *(path.stem for path in STARTERS.glob("*.csv"))}
    if name not in names:
        raise UnknownThemeError(f"there is no theme {name!r}. The themes are: {', '.join(sorted(names))}.")
    return open_theme(name)


def open_theme(name: str) -> Theme:
    """Returns the theme, which begins with its starter if it is new, or else empty. Raises ValidationError."""
    return Theme.objects.filter(name=name).first() or _start(name)


@transaction.atomic
def load_starter(theme: Theme, starter: str) -> None:
    """Adds the starter's attributes and brings them up to date, except those that a person has edited."""
    dictionary_editing.send(Theme, theme=theme)
    stored = {attribute.key: attribute for attribute in theme.attributes.all()}
    for key, values in _starter(starter).items():
        attribute = stored.get(key) or Attribute(theme=theme, key=key)
        if not attribute.edited:
            for column, value in values.items():
                setattr(attribute, column, value)
            attribute.origin, attribute.default_names = Attribute.Origin.STARTER, attribute.names
            attribute.save()
    dictionary_edited.send(Theme, theme=theme)


def refresh_starter(theme: Theme) -> None:
    """Gives a theme that began with a starter this release's version of it."""
    if keys := set(theme.attributes.filter(origin=Attribute.Origin.STARTER).values_list("key", flat=True)):
        names = sorted(path.stem for path in STARTERS.glob("*.csv"))
        load_starter(theme, max(names, key=lambda name: len(keys & _starter(name).keys())))


def _starter(name: str) -> dict[str, dict[str, object]]:
    return read_starter((STARTERS / f"{name}.csv").read_bytes())


def weights_file(names: Iterable[str]) -> str:
    """Returns the path of the first of these models' weights that is shipped, or "" if none is."""
    shipped = dict(shipped_models())
    return next((str(STARTERS / f"{name}.weights.json") for name in names if name in shipped), "")


@transaction.atomic
def _start(name: str) -> Theme:
    Theme(name=name).clean_fields()
    details = tomllib.loads((STARTERS / "themes.toml").read_text("utf-8")).get(name)
    theme, is_new = Theme.objects.get_or_create(name=name, defaults=details)
    if is_new and details:
        load_starter(theme, name)
    return theme
