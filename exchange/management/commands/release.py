from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement.queries.labels import DEFAULT_THRESHOLD
from annotation.models import Round
from core.command import HatanCommand
from exchange.actions.exports import cautions
from exchange.actions.releases import FIELDS_HELP, LICENSE_HELP, last_license, public_export, write_release
from exchange.exports import THRESHOLD_HELP
from exchange.queries import other_fields


class Command(HatanCommand):
    help = "Write a closed round as a folder to publish: data, taxonomy, manual, figures, dataset card and checksums."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("round")
        parser.add_argument("--output", required=True, type=Path, metavar="FOLDER", help="a new or empty folder")
        parser.add_argument("--threshold", type=float, default=DEFAULT_THRESHOLD, help=THRESHOLD_HELP)
        parser.add_argument("--license", help=LICENSE_HELP)
        parser.add_argument("--field", action="append", default=[], dest="fields", metavar="NAME", help=FIELDS_HELP)
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        round = Round.objects.named(options["round"])
        export = public_export(round, options["threshold"], options["fields"])
        license = last_license(round) if options["license"] is None else options["license"]
        with self.progress() as progress:
            files = write_release(export, options["output"], license, progress)
        notes, left_out = cautions(export), [name for name in other_fields(export) if name not in export.fields]
        if left_out:
            notes.append(f"These other fields were left out: {', '.join(left_out)}. To publish one, add --field NAME.")
        text = "\n".join([f"Wrote the release of {export.name} to {options['output']}.", *notes])
        result = {"output": str(options["output"]), "files": files, "fields_left_out": left_out, "notes": notes}
        self.reply(options, result, text)
