"""Runs one command, and turns its failures into sentences."""

import os
import sys

from django.core.exceptions import ValidationError
from django.core.management import get_commands, load_command_class
from django.db import Error as DatabaseError

from attrdict.themes import UnknownThemeError
from portal.commands.upgrading import prepare_database
from portal.commands.usage import SUMMARIES
from portal.core.problems import ProblemError

_NEED_NO_DATA = ("makemigrations", "makemessages", "compilemessages")


def dispatch(arguments: list[str]) -> int:
    name, *options = ["serve", *arguments] if not arguments or arguments[0].startswith("-") else arguments
    if name not in get_commands():
        print(f"myportal: there is no command {name!r}. See myportal --help.", file=sys.stderr)
        return 2
    try:
        if name not in SUMMARIES and name not in _NEED_NO_DATA:
            prepare_database()
        load_command_class(get_commands()[name], name).run_from_argv(["myportal", name, *options])
        return 0
    except (ProblemError, UnknownThemeError) as error:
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
