from core.command import CommandWithActions, Options
from core.tables import aligned
from corpus.actions import delete_batches, split_corpus
from corpus.forms import SPLIT_HELP
from corpus.models import Corpus
from corpus.queries import CorpusSummary, Summary, batch_named, corpus_summary
from corpus.serializers import CorpusBatchesSerializer


class Command(CommandWithActions):
    help = "Split a corpus into seeded batches with equal shares from each system."

    def add_actions(self) -> None:
        split = self.action("split", "deal the dialogues that are in no batch yet into new batches")
        listing = self.action("list", "list the batches, and the rounds that took them")
        delete = self.action("delete", "delete batches that no round takes")
        for action in (split, listing, delete):
            action.add_argument("corpus")
        split.add_argument("--count", type=int, default=5, metavar="N", help=f"{SPLIT_HELP['count']} Default: 5")
        split.add_argument("--seed", type=int, default=0, help=f"{SPLIT_HELP['seed']} Default: 0")
        size = split.add_mutually_exclusive_group()
        size.add_argument("--per-system", type=int, metavar="N", help=SPLIT_HELP["per_system"])
        size.add_argument("--use-all", action="store_true", help=SPLIT_HELP["use_all"])
        which = delete.add_mutually_exclusive_group(required=True)
        which.add_argument("batch", nargs="?")
        which.add_argument("--all", action="store_true")

    def do_split(self, options: Options) -> None:
        split_corpus(Corpus.objects.named(options["corpus"]), **{name: options[name] for name in SPLIT_HELP})
        self.do_list(options)

    def do_delete(self, options: Options) -> None:
        corpus = Corpus.objects.named(options["corpus"])
        delete_batches(corpus, None if options["all"] else batch_named(corpus, options["batch"]))
        self.do_list(options)

    def do_list(self, options: Options) -> None:
        summary = corpus_summary(Corpus.objects.named(options["corpus"]))
        self.reply(options, CorpusBatchesSerializer(summary).data, batches_text(summary))


def batches_text(corpus: CorpusSummary) -> str:
    if not corpus.batches:
        return f"{corpus.name} has no batches."
    rows = [(it.name, it.batch.seed, it.dialogues, shares_text(it), ", ".join(it.rounds)) for it in corpus.batches]
    text = aligned([("BATCH", "SEED", "DIALOGUES", "SYSTEMS", "USED IN"), *rows])
    return text + (f"\nIn no batch: {corpus.left_over:,}" if corpus.left_over else "")


def shares_text(summary: Summary) -> str:
    return ", ".join(f"{system or 'unnamed'} {size:,}" for system, size in summary.systems.items())
