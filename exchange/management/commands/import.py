from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from exchange.actions.imports import import_path, preview_path
from exchange.records import OPTION_HELP, Options


class Command(HatanCommand):
    help = "Import dialogues, and their labels as a closed round, from DBDC, chat JSON, CSV, TSV or XLSX files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a file, a folder or a zip")
        parser.add_argument("--name", required=True, help=OPTION_HELP["name"])
        for option, value in (("only", "GLOB"), ("taxonomy", "T"), ("encoding", "E"), ("round", "R"), ("sheet", "S")):
            parser.add_argument(f"--{option}", default="", metavar=value, help=OPTION_HELP[option])
        parser.add_argument("--label-columns", default="", metavar="A,B", help=OPTION_HELP["label_columns"])
        parser.add_argument("--preview", action="store_true", help="Check the files and say what would be imported.")
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        given = {name: options[name] for name in Options.__struct_fields__}
        with self.progress() as progress:
            if options["preview"]:
                summary = preview_path(options["path"], progress=progress, **given)
            else:
                summary = import_path(options["path"], progress=progress, **given).summary
        self.reply(options, summary, "\n".join([summary["message"], *summary["notes"]]))
