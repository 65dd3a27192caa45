from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from core.tables import aligned
from corpus.actions import delete_batches, split_corpus
from corpus.models import Corpus
from corpus.queries import batch_details, batch_named


class Command(HatanCommand):
    help = "Split a corpus into seeded batches with equal shares from each system."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        split = actions.add_parser("split", help="deal the dialogues that are in no batch yet into new batches")
        listing = actions.add_parser("list", help="list the batches, and the rounds that took them")
        delete = actions.add_parser("delete", help="delete batches that no round takes")
        for action in (split, listing, delete):
            action.add_argument("corpus")
            self.add_json_flag(action)
        split.add_argument("--count", type=int, default=5, metavar="N", help="how many batches (default: 5)")
        split.add_argument("--seed", type=int, default=0, help="default: 0")
        size = split.add_mutually_exclusive_group()
        size.add_argument(
            "--per-system", type=int, metavar="N", help="dialogues per system and batch (default: as many as fit)"
        )
        size.add_argument("--use-all", action="store_true", help="leave none over, and keep the corpus's proportions")
        which = delete.add_mutually_exclusive_group(required=True)
        which.add_argument("batch", nargs="?")
        which.add_argument("--all", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        corpus = Corpus.objects.named(options["corpus"])
        if options["action"] == "split":
            split_corpus(corpus, **{name: options[name] for name in ("count", "seed", "per_system", "use_all")})
        elif options["action"] == "delete":
            delete_batches(corpus, None if options["all"] else batch_named(corpus, options["batch"]))
        details = batch_details(corpus)
        self.reply(options, details, batches_text(details))


def batches_text(data: dict[str, Any]) -> str:
    if not data["batches"]:
        return f"{data['corpus']} has no batches."
    rows = [
        (it["name"], it["seed"], it["dialogues"], shares_text(it["systems"]), ", ".join(it["rounds"]))
        for it in data["batches"]
    ]
    text = aligned([("BATCH", "SEED", "DIALOGUES", "SYSTEMS", "USED IN"), *rows])
    return text + (f"\nIn no batch: {data['left_over']:,}" if data["left_over"] else "")


def shares_text(systems: dict[str, int]) -> str:
    return ", ".join(f"{system or 'unnamed'} {size:,}" for system, size in systems.items())
