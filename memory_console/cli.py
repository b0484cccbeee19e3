"""The `memory-console` command, which is also `manage.py`."""

import os
import sys
from contextlib import ExitStack

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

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
FOR_CONTRIBUTORS = {"makemigrations", "train_screening"}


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
    if command in ("help", "-h", "--help") and len(arguments) <= 2:
        sys.stdout.write(_overview())
        return
    asks_for_help = not {"-h", "--help"}.isdisjoint(arguments)
    with ExitStack() as stack:
        if command in get_commands() and command not in WITHOUT_DATABASE and not asks_for_help:
            stack.enter_context(ready_database(migrate=command not in WITHOUT_MIGRATING))
        execute_from_command_line(arguments)


def _overview() -> str:
    """Django's own list buries the product's commands among dozens of others."""
    ours = {
        name: app
        for name, app in sorted(get_commands().items())
        if app.partition(".")[0] in ("apps", "memory_console") and name not in FOR_CONTRIBUTORS
    }
    purposes = {name: load_command_class(app, name).help.partition(". ")[0] for name, app in ours.items()}
    lines = [f"  {name:17}{purpose.rstrip('.')}" for name, purpose in purposes.items()]
    more = "`help COMMAND` lists a command's options. Django's commands work too: `help --commands`."
    return "\n".join(["Commands:", *lines, "", more, ""])
