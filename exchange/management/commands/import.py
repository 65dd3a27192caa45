from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from exchange.actions.imports import import_path, preview_path
from exchange.options import OPTIONS


class Command(HatanCommand):
    help = "Import dialogues, and their labels as a closed round, from chat logs, tables or DBDC files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a file, a folder or a zip")
        for name, option in OPTIONS.items():
            kind: dict[str, Any] = {"action": "append", "default": []} if name == "map" else {"default": ""}
            flag = f"--{name.replace('_', '-')}"
            parser.add_argument(flag, required=name == "name", metavar=option.value, help=option.help, **kind)
        parser.add_argument("--preview", action="store_true", help="Check the files and say what would be imported.")
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        given = {name: options[name] for name in OPTIONS}
        with self.progress() as progress:
            if options["preview"]:
                summary = preview_path(options["path"], progress=progress, **given)
            else:
                summary = import_path(options["path"], progress=progress, **given).summary
        self.reply(options, summary, "\n".join([summary["message"], *summary["notes"]]))
