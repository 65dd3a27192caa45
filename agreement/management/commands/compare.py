from typing import Any

from django.core.management.base import CommandParser

from agreement.management.base import ReportCommand
from agreement.output.files import comparison_files
from agreement.output.text import comparison_text
from annotation.models import Round


class Command(ReportCommand):
    help = "Say whether agreement differs between two rounds by more than chance, and what else differs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("before", metavar="BEFORE", help="a round")
        parser.add_argument("after", metavar="AFTER", help="another")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from agreement.comparisons import compare

        rounds = [Round.objects.named(options[side]) for side in ("before", "after")]
        comparison = compare(*map(self.read, rounds))
        self.give(options, comparison, comparison_text(comparison), comparison_files(comparison))
