from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement.queries.labels import DEFAULT_THRESHOLD
from annotation.models import Round
from core.command import HatanCommand
from exchange.actions.exports import cautions
from exchange.actions.releases import LICENSE_HELP, write_release
from exchange.exports import THRESHOLD_HELP, Export


class Command(HatanCommand):
    help = "Write a closed round as a folder to publish: data, taxonomy, manual, figures, dataset card and checksums."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("round")
        parser.add_argument("--output", required=True, type=Path, metavar="FOLDER", help="a new or empty folder")
        parser.add_argument("--threshold", type=float, default=DEFAULT_THRESHOLD, help=THRESHOLD_HELP)
        parser.add_argument("--license", default="", help=LICENSE_HELP)
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        export = Export.of_round(Round.objects.named(options["round"]), options["threshold"])
        with self.progress() as progress:
            files = write_release(export, options["output"], options["license"], progress)
        notes = cautions(export)
        text = "\n".join([f"Wrote the release of {export.name} to {options['output']}.", *notes])
        self.reply(options, {"output": str(options["output"]), "files": files, "notes": notes}, text)
