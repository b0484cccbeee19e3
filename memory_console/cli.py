"""The `memory-console` command, which is also `manage.py`."""

import os
import sys
from contextlib import ExitStack

import django
from django.core.management import execute_from_command_line, get_commands

from memory_console.errors import StartupError

WITHOUT_DATABASE = {
    "check",
    "compilemessages",
    "diffsettings",
    "findstatic",
    "makemessages",
    "makemigrations",
    "serve",  # It opens the database itself, once it has its port.
}
WITHOUT_MIGRATING = {"dbshell", "migrate", "showmigrations", "sqlmigrate"}


def main() -> None:
    # Not a default: another project's value may be left in the shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "memory_console.settings"
    try:
        django.setup()
        _run(sys.argv)
    except StartupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    # This module imports models, which Django allows only after its set-up.
    from memory_console.database import ready_database

    command = arguments[1] if len(arguments) > 1 else "help"
    asks_for_help = not {"-h", "--help"}.isdisjoint(arguments)
    with ExitStack() as stack:
        if command in get_commands() and command not in WITHOUT_DATABASE and not asks_for_help:
            stack.enter_context(ready_database(migrate=command not in WITHOUT_MIGRATING))
        execute_from_command_line(arguments)
