from typing import Any

from django.core.management.base import CommandParser

from agreement.management.base import ReportCommand, add_threshold
from agreement.output.files import pair_files, report_files
from agreement.output.text import cell_text, report_text
from agreement.queries.reports import annotator_named
from annotation.models import Round
from core.errors import NotFound, Refusal


class Command(ReportCommand):
    help = "Print a round's agreement report. It is computed first, unless the stored one is fresh."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("round", metavar="ROUND")
        add_threshold(parser)
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--table", metavar="NAME", help="print one table, such as merges or annotators")
        instead.add_argument("--pair", nargs=2, metavar="ANNOTATOR", help="print two annotators' table and κ")
        instead.add_argument("--cell", nargs=2, metavar="CODE", help="print the turns behind a confusion")
        parser.add_argument("--main", action="store_true", help="the codes of --cell are those of main categories")
        parser.add_argument("--limit", type=int, default=20, metavar="N", help="turns for --cell (default: 20)")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from agreement.cells import Cell
        from agreement.pair import pair_report

        if options["limit"] < 1:
            raise Refusal("--limit must be at least 1.")
        round = Round.objects.named(options["round"])
        reading = self.read(round, options["threshold"])
        files = report_files(reading)
        if options["cell"]:
            cell = Cell(reading, *options["cell"], main=options["main"]).as_json(0, options["limit"])
            self.give(options, cell, cell_text(cell), files)
        elif options["pair"]:
            pair = pair_report(reading, *(annotator_named(round, name) for name in options["pair"]))
            files = pair_files(pair, round.name)
            self.give(options, pair, "\n\n".join(make().as_text() for make in files.tables.values()), files)
        elif options.get("json"):
            self.give(options, reading.whole(turns=True), "", files)
        elif name := options["table"]:
            if name not in files.tables:
                raise NotFound(f"This report has no table {name!r}. Choose from {', '.join(files.tables)}.")
            self.give(options, {}, files.tables[name]().as_text(), files)
        else:
            self.give(options, {}, report_text(reading.summary), files)
