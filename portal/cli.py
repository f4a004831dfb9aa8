"""The `myportal` command."""

import gc
import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured

from portal.commands.usage import usage
from portal.core.processes import prepare_workers


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] in (["-h"], ["--help"], ["help"], ["--version"]):
        print(version("my-portal-viewer") if arguments[0] == "--version" else usage())
        return 0
    if arguments[:1] in (["collect"], ["import"], ["refresh"], ["pick"], ["teach"], ["grow"]):
        prepare_workers()
    # Nothing that loading makes is garbage.
    gc.disable()
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        django.setup()
        # Models cannot be imported before Django is set up, and worker processes load this module too.
        from portal.commands.dispatch import dispatch  # noqa: PLC0415

        gc.freeze()
        gc.enable()
        return dispatch(arguments)
    except ImproperlyConfigured as error:
        print(f"myportal: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
