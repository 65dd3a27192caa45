from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement.viewer import OUTSIDER
from annotation.models import Round
from core.command import HatanCommand
from core.errors import Refusal
from core.tables import one_line
from findings.question import DEFAULT_MARGIN
from findings.serializers import ExampleTurns, QuestionQuery, RoundFindings, question_of

_METAVARS = {"by": "FIELD", "where": "FIELD=VALUE", "pair_by": "FIELD", "against": "ROUND", "model": "NAME"}


class Command(HatanCommand):
    help = "Print how often each system fails and why, and whether systems differ."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("round", metavar="ROUND")
        fields = QuestionQuery().fields
        for name, metavar in _METAVARS.items():
            action = "append" if name == "where" else "store"
            parser.add_argument(
                f"--{name.replace('_', '-')}", action=action, metavar=metavar, help=str(fields[name].help_text)
            )
        parser.add_argument(
            "--margin", type=float, metavar="POINTS", help=f"{fields['margin'].help_text} (default: {DEFAULT_MARGIN:g})"
        )
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--table", default="", metavar="NAME", help="print one table, such as causes")
        instead.add_argument("--turns", nargs=2, metavar=("GROUP", "CODE"), help="print the turns behind a rate")
        parser.add_argument("--limit", type=int, default=20, metavar="N", help="turns for --turns (default: 20)")
        parser.add_argument(
            "--save", type=Path, metavar="FOLDER", help="also write one HTML page, and CSV, LaTeX and SVG files"
        )
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from findings.analysis import findings_for
        from findings.output.files import as_text, files_of
        from findings.turns import examples_for

        if options["limit"] < 1:
            raise Refusal("--limit must be at least 1.")
        question = question_of(Round.objects.named(options["round"]), options)
        findings = findings_for(question)
        if options["save"]:
            written = files_of(findings).save(options["save"])
            self.stderr.write(f"Wrote {len(written)} files to {options['save']}.", style_func=str)
        if options["turns"]:
            page = examples_for(question, OUTSIDER, *options["turns"]).page(0, options["limit"])
            lines = [f"{it.value:4.0%}  {it.dialogue}, turn {it.turn.index}: {it.turn.text[:300]}" for it in page.turns]
            text = "\n".join([f"{len(lines):,} of {page.total:,}, the clearest first", *map(one_line, lines)])
            self.reply(options, ExampleTurns(page).data, text)
        else:
            self.reply(options, RoundFindings(findings).data, as_text(findings, options["table"]))
