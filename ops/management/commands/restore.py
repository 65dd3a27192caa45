from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from ops.backup import restore


class Command(HatanCommand):
    help = "Restore a backup into a new data folder or an empty database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a zip written by `hatan backup`")
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with self.progress() as progress:
            restore(options["file"], progress)
        self.reply(options, {"file": str(options["file"])}, f"Restored {options['file']}")
