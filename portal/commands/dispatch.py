"""Runs one command, and turns its failures into sentences."""

import os
import sys
from importlib.metadata import version

from django.core.exceptions import ValidationError
from django.core.management import get_commands, load_command_class
from django.db import Error as DatabaseError

from portal.commands.upgrading import prepare_database
from portal.core.problems import ProblemError

_OURS = "portal.commands"
_NEED_NO_DATA = ("makemigrations", "makemessages", "compilemessages")


def dispatch(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"], ["help"]):
        print(_usage())
        return 0
    if arguments[:1] == ["--version"]:
        print(version("my-portal-viewer"))
        return 0
    name, *options = ["serve", *arguments] if not arguments or arguments[0].startswith("-") else arguments
    if name not in get_commands():
        print(f"myportal: there is no command {name!r}. See myportal --help.", file=sys.stderr)
        return 2
    try:
        if get_commands()[name] != _OURS and name not in _NEED_NO_DATA:
            prepare_database()
        load_command_class(get_commands()[name], name).run_from_argv(["myportal", name, *options])
        return 0
    except ProblemError as error:
        print(f"myportal: {error}", file=sys.stderr)
    except ValidationError as error:
        print(f"myportal: that name cannot be used. {' '.join(error.messages)}", file=sys.stderr)
    except DatabaseError as error:
        print(f"myportal: the database cannot be used: {error}", file=sys.stderr)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return 1


def _usage() -> str:
    names = sorted(name for name, app in get_commands().items() if app == _OURS)
    listing = "\n".join(f"  {name:12}{load_command_class(_OURS, name).help}" for name in names)
    return (
        f"usage: myportal [COMMAND] [OPTIONS]\n\n{listing}\n\n"
        "See myportal COMMAND --help. Django's commands, such as check, work too."
    )
