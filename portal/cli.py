"""The `myportal` command."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured


def main(arguments: list[str] | None = None) -> int:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        django.setup()
        # Models cannot be imported before Django is set up, and worker processes load this module too.
        from portal.commands.dispatch import dispatch  # noqa: PLC0415

        return dispatch(sys.argv[1:] if arguments is None else arguments)
    except ImproperlyConfigured as error:
        print(f"myportal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
