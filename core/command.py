"""The base of Hatan's commands, and their flags."""

import json
import sys
from argparse import SUPPRESS, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, models

from core.db import on_postgres
from core.errors import Refusal
from core.progress import Progress, no_progress
from core.setup import blank_site, ensure_database, missing_site

Options = dict[str, Any]
# Where there is no site, these make one. The second kind, and any `list`, answer as a new one would. Others refuse.
_MAKE_A_SITE = {"demo", "serve", "worker", "beat", "restore", "import", "user add", "system add", "taxonomy import"}
_NEED_NO_SITE = {"taxonomy show", "taxonomy export", "taxonomy manual", "taxonomy compare"}


class HatanCommand(BaseCommand):
    """Sets up the database first, and turns a refusal into a message and exit status 1."""

    # The checks import every view, which would double the start-up time.
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            with self.site(options.get("action", "")):
                return super().execute(*args, **options)
        except (Refusal, OSError) as error:
            raise CommandError(error) from error
        except OperationalError as error:
            raise CommandError(f"The database failed: {error}") from error

    @contextmanager
    def site(self, action: str) -> Iterator[None]:
        name = f"{self.__module__.rpartition('.')[2]} {action}".strip()
        missing = "" if name in _MAKE_A_SITE else missing_site()
        if missing and action != "list" and name not in _NEED_NO_SITE:
            raise Refusal(missing)
        if missing:
            self.stderr.write(missing, style_func=str)
        with blank_site() if missing and not on_postgres() else nullcontext():
            ensure_database()
            yield

    @staticmethod
    def add_json_flag(parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON object")

    def reply(self, options: dict[str, Any], data: dict[str, Any], text: str) -> None:
        """Prints `data` under --json, and otherwise `text`."""
        self.stdout.write(json.dumps(data, ensure_ascii=False, allow_nan=False) if options.get("json") else text)

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A bar on standard error, where that is a terminal."""
        if not sys.stderr.isatty():
            yield no_progress
            return
        from tqdm import tqdm

        with tqdm(leave=False, unit="") as bar:

            def show(step: str, done: int = 0, total: int = 0) -> None:
                bar.set_description(step, refresh=False)
                bar.total = total or None
                bar.update(done - bar.n)

            yield show


class CommandWithActions(HatanCommand):
    """`hatan COMMAND ACTION …`. The action `add-link` calls the method `do_add_link(options)`."""

    def add_arguments(self, parser: CommandParser) -> None:
        self._actions = parser.add_subparsers(dest="action", required=True)
        self.add_actions()

    def add_actions(self) -> None:
        """Calls `action` for each."""
        raise NotImplementedError

    def action(self, name: str, help: str, *, only_given: bool = False, json: bool = True) -> CommandParser:
        """With `only_given`, a flag that is left out is absent from the options, so that it changes nothing."""
        default = SUPPRESS if only_given else None
        parser = self._actions.add_parser(name, help=help, description=help, argument_default=default)
        if json:
            self.add_json_flag(parser)
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        getattr(self, f"do_{options['action'].replace('-', '_')}")(options)


def add_field_flags(
    parser: Any, model: type[models.Model], names: Iterable[str], required: Container[str] = (), **spelled: str
) -> None:
    """A flag for each field, with its type, choices and help. `spelled` names those that differ: uses_flow="--flow"."""
    for name in names:
        field: Any = model._meta.get_field(name)
        options: dict[str, Any] = {
            "dest": name,
            "required": name in required,
            "help": str(field.help_text).replace("%", "%%"),
        }
        if isinstance(field, models.BooleanField):
            options["action"] = BooleanOptionalAction
        elif field.choices:
            options["choices"] = [value for value, _ in field.choices]
        else:
            options |= {"type": _parser_of(field), "metavar": "N" if isinstance(field, models.IntegerField) else None}
            options["help"] += " `none` switches it off." if field.null else ""
        parser.add_argument(spelled.get(name, f"--{name.replace('_', '-')}"), **options)


def _parser_of(field: models.Field) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return None if field.null and text == "none" else field.to_python(text)
        except ValidationError as error:
            raise ArgumentTypeError(" ".join(error.messages)) from error

    return parse
