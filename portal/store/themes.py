from attrdict.models import DEFAULT_THEME, Theme
from attrdict.themes import open_theme
from portal.store.models import Record


def first_theme() -> Theme:
    """The theme that the first screen shows: the first that has anything in it."""
    for theme in Theme.objects.all():
        if theme.records.filter(status=Record.Status.LISTED).exists():
            return theme
    return open_theme(DEFAULT_THEME)
