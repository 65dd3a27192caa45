from typing import Any

from django.core.management.base import CommandParser

from agreement.management.base import ReportCommand
from agreement.output.files import history_files
from agreement.output.text import history_text
from agreement.queries.reports import taxonomies_named


class Command(ReportCommand):
    help = "Print a taxonomy's agreement by round, with what changed between rounds."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("taxonomies", nargs="+", metavar="TAXONOMY", help="several stand side by side")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from agreement.comparisons import histories, rounds_of

        taxonomies = taxonomies_named(options["taxonomies"])
        found = histories(taxonomies, [self.read(round) for round in rounds_of(taxonomies)])
        self.give(options, {"histories": found}, history_text(found), history_files(found))
