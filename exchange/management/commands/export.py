import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement.queries.labels import DEFAULT_THRESHOLD
from annotation.models import Round
from core.command import HatanCommand
from core.errors import Refusal
from corpus.models import Corpus
from exchange.actions.exports import FORMATS, cautions, export_to, stream
from exchange.exports import ON_REQUEST, THRESHOLD_HELP, Export


class Command(HatanCommand):
    help = "Export a round with every annotator's answer, the distributions and the majority labels."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("round", nargs="?", help="an error-category round comes with its breakdown round's votes")
        what.add_argument("--corpus", help="export this corpus's dialogues instead, with no labels")
        parser.add_argument("--format", required=True, choices=FORMATS)
        parser.add_argument("--output", required=True, metavar="PATH", help="the file to write; - is standard output")
        parser.add_argument("--threshold", type=float, default=DEFAULT_THRESHOLD, help=THRESHOLD_HELP)
        parser.add_argument(
            "--include", action="append", choices=ON_REQUEST, default=[], help="also these judgements; may be repeated"
        )
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        export = _chosen(options)
        notes = cautions(export)
        if options["output"] == "-":
            if options.get("json"):
                raise Refusal("--json and --output - would both write to standard output. Name a file.")
            sys.stdout.buffer.writelines(stream(export, options["format"]))
            sys.stderr.writelines(f"{note}\n" for note in notes)
            return
        path = Path(options["output"])
        with self.progress() as progress:
            export_to(export, options["format"], path, progress)
        result = {"output": str(path), "format": options["format"], "notes": notes}
        self.reply(options, result, "\n".join([f"Exported {export.name} to {path}.", *notes]))


def _chosen(options: dict[str, Any]) -> Export:
    if options["corpus"] is not None:
        return Export(Corpus.objects.named(options["corpus"]))
    name = options["round"]
    if not Round.objects.filter(name=name).exists() and Corpus.objects.filter(name=name).exists():
        raise Refusal(f"There is no round named {name!r}. For the dialogues of that corpus, use --corpus {name!r}.")
    return Export.of_round(Round.objects.named(name), options["threshold"], options["include"])
