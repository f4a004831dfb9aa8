"""The `myportal` command. Worker processes import this module, so it imports little until it runs."""

import argparse
import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

COMMANDS = {
    "serve": "serve the portal with its background work (the default)",
    "collect": "store pages from addresses, files, folders or a search",
    "import": "import lists of addresses, feeds, or the YAML of ccf-deadlines",
    "extract": "print records as JSON Lines",
    "dictionary": "print a theme's attributes",
    "links": "print the links between stored pages, with their fit",
    "pick": "print the items of a page that are like an example",
    "teach": "learn from labelled pages",
    "grow": "grow attributes' values from a few seeds",
    "invite": "print a one-time sign-in link, making the account if it is new",
    "worker": "do background work only",
    "backup": "write everything to one file, even while serving",
    "restore": "put a backup in place of the portal's data",
}


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] in (["-h"], ["--help"], ["help"]):
        listing = "\n".join(f"  {name:12}{summary}" for name, summary in COMMANDS.items())
        print(
            f"usage: myportal [COMMAND] [OPTIONS]\n\n{listing}\n\nSee myportal COMMAND --help. "
            "Django's commands, such as check, work too."
        )
        return 0
    if arguments[:1] == ["--version"]:
        print(version("my-portal-viewer"))
        return 0
    name, options = (
        ("serve", arguments) if not arguments or arguments[0].startswith("-") else (arguments[0], arguments[1:])
    )
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import Error as DatabaseError

    from portal.core.problems import ProblemError

    try:
        return _run(name, options)
    except (ImproperlyConfigured, ProblemError) as error:
        print(f"myportal: {error}", file=sys.stderr)
    except ValidationError as error:
        print(f"myportal: that name cannot be used. {' '.join(error.messages)}", file=sys.stderr)
    except DatabaseError as error:
        print(f"myportal: the database cannot be used: {error}", file=sys.stderr)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    return 1


def _run(name: str, options: list[str]) -> int:
    import django
    from django.core.management import execute_from_command_line, get_commands

    django.setup()
    from portal.commands.upgrading import prepare_database

    if name not in COMMANDS:
        if name not in get_commands():
            print(f"myportal: there is no command {name!r}. See myportal --help.", file=sys.stderr)
            return 2
        if name != "makemigrations":
            prepare_database()
        execute_from_command_line(["myportal", name, *options])
        return 0
    command = import_module(f"portal.commands.{'import_lists' if name == 'import' else name}")
    parser = argparse.ArgumentParser(f"myportal {name}", description=COMMANDS[name])
    command.configure(parser)
    parsed = parser.parse_args(options)
    prepare_database()
    status = command.run(parsed)
    # Python would otherwise walk every cached object as it exits.
    gc.freeze()
    return status
