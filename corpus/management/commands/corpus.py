from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from core.tables import aligned
from corpus import queries
from corpus.actions import delete_corpus
from corpus.management.commands import batch
from corpus.management.commands.batch import shares_text
from corpus.models import Corpus


class Command(HatanCommand):
    help = "List, show and delete corpora. `hatan import` makes them."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        self.add_json_flag(actions.add_parser("list", help="list the corpora and their systems"))
        for name, help in [("show", "print its systems, batches and rounds"), ("delete", "delete one with no rounds")]:
            action = actions.add_parser(name, help=help)
            action.add_argument("name")
            self.add_json_flag(action)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "list":
            corpora = queries.corpus_summaries(list(Corpus.objects.all()))
            self.reply(options, {"corpora": corpora}, corpora_text(corpora))
            return
        corpus = Corpus.objects.named(options["name"])
        if options["action"] == "delete":
            delete_corpus(corpus)
            self.reply(options, {"deleted": corpus.name}, f"Deleted the corpus {corpus}.")
            return
        [summary], batches = queries.corpus_summaries([corpus]), queries.batch_details(corpus)
        rounds = [round.name for round in corpus.rounds.all()]
        parts = [
            corpora_text([summary]),
            batch.batches_text(batches),
            f"Rounds: {', '.join(rounds) or 'none'}",
        ]
        self.reply(options, summary | {"batches": batches["batches"], "rounds": rounds}, "\n\n".join(parts))


def corpora_text(corpora: list[dict[str, Any]]) -> str:
    rows = [(it["name"], it["dialogues"], shares_text(it["systems"])) for it in corpora]
    return aligned([("CORPUS", "DIALOGUES", "SYSTEMS"), *rows]) if rows else "No corpora yet."
