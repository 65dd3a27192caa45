from core.command import CommandWithActions, Options
from core.tables import aligned
from corpus.actions import delete_corpus
from corpus.management.commands.batch import batches_text, shares_text
from corpus.models import Corpus
from corpus.queries import CorpusSummary, corpus_summaries, corpus_summary
from corpus.serializers import BatchSerializer, CorpusSerializer, CorpusSummarySerializer


class Command(CommandWithActions):
    help = "List, show and delete corpora. `hatan import` makes them."

    def add_actions(self) -> None:
        self.action("list", "list the corpora and their systems")
        self.action("show", "print its systems, batches and rounds").add_argument("name")
        self.action("delete", "delete one with no rounds").add_argument("name")

    def do_list(self, options: Options) -> None:
        corpora = corpus_summaries(Corpus.objects.all())
        self.reply(options, {"corpora": CorpusSummarySerializer(corpora, many=True).data}, corpora_text(corpora))

    def do_show(self, options: Options) -> None:
        summary = corpus_summary(Corpus.objects.named(options["name"]))
        data = CorpusSerializer(summary).data | {"batches": BatchSerializer(summary.batches, many=True).data}
        parts = [corpora_text([summary]), batches_text(summary), f"Rounds: {', '.join(data['rounds']) or 'none'}"]
        self.reply(options, data, "\n\n".join(parts))

    def do_delete(self, options: Options) -> None:
        corpus = Corpus.objects.named(options["name"])
        delete_corpus(corpus)
        self.reply(options, {"deleted": corpus.name}, f"Deleted the corpus {corpus}.")


def corpora_text(corpora: list[CorpusSummary]) -> str:
    rows = [(it.name, it.dialogues, shares_text(it)) for it in corpora]
    return aligned([("CORPUS", "DIALOGUES", "SYSTEMS"), *rows]) if rows else "No corpora yet."
