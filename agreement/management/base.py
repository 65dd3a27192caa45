from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from agreement.actions.reports import fresh_report
from agreement.output.files import Files
from agreement.queries.labels import DEFAULT_THRESHOLD, check_threshold
from agreement.wording import Json
from annotation.models import Round
from core.command import HatanCommand

if TYPE_CHECKING:
    from agreement.report import Reading


class ReportCommand(HatanCommand):
    """Prints something from fresh reports, and can save its tables and figures."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--save", type=Path, metavar="FOLDER", help="also write tables and figures: CSV, LaTeX, SVG"
        )
        self.add_json_flag(parser)

    def read(self, round: Round, threshold: float = DEFAULT_THRESHOLD) -> "Reading":
        from agreement.report import Reading

        check_threshold(threshold)
        with self.progress() as progress:
            return Reading(fresh_report(round, progress), threshold)

    def give(self, options: dict[str, Any], data: Json, text: str, files: Files) -> None:
        if folder := options["save"]:
            self.stderr.write(f"Wrote {len(files.save(folder))} files to {folder}.", style_func=str)
        self.reply(options, data, f"{text}\n\n{files.caveat}".rstrip())


def add_threshold(parser: CommandParser) -> None:
    help = "the share of the votes that PB or B needs to be the majority label (default: 0.5)"
    parser.add_argument("--threshold", type=float, default=DEFAULT_THRESHOLD, metavar="T", help=help)
