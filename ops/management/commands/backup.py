from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from ops.backup import back_up


class Command(HatanCommand):
    help = "Write the whole site to one file, which either database can restore. Hatan may keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the zip to write")
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with self.progress() as progress:
            rows = back_up(options["file"], progress)
        self.reply(
            options, {"file": str(options["file"]), "rows": rows}, f"Backed up {rows:,} rows to {options['file']}"
        )
