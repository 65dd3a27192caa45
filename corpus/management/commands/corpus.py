from typing import Any

from core.command import CommandWithActions, Options, add_field_flags
from core.tables import aligned
from corpus.actions import SETTINGS, change_corpus, delete_corpus
from corpus.fields import CONDITION_HELP, field_text, is_filterable, parse_conditions
from corpus.management.commands.batch import batches_text, shares_text
from corpus.models import Corpus
from corpus.queries import CorpusSummary, corpus_summaries, corpus_summary, field_values, filter_dialogues
from corpus.serializers import BatchSerializer, CorpusSerializer, CorpusSummarySerializer, DialogueSummarySerializer


class Command(CommandWithActions):
    help = "List, show, change and delete corpora. `hatan import` makes them."

    def add_actions(self) -> None:
        self.action("list", "list the corpora and their systems")
        self.action("show", "print its systems, fields, batches and rounds").add_argument("name")
        change = self.action("set", "change how it is shown", only_given=True)
        change.add_argument("name")
        add_field_flags(change, Corpus, SETTINGS, is_markdown="--markdown")
        dialogues = self.action("dialogues", "list its dialogues with their other fields")
        dialogues.add_argument("name")
        dialogues.add_argument("--where", action="append", default=[], metavar="FIELD=VALUE", help=CONDITION_HELP)
        self.action("delete", "delete one with no rounds").add_argument("name")

    def do_list(self, options: Options) -> None:
        corpora = corpus_summaries(Corpus.objects.all())
        self.reply(options, {"corpora": CorpusSummarySerializer(corpora, many=True).data}, corpora_text(corpora))

    def do_show(self, options: Options) -> None:
        summary = corpus_summary(Corpus.objects.named(options["name"]))
        data = CorpusSerializer(summary).data | {
            "batches": BatchSerializer(summary.batches, many=True).data,
            "fields": field_values(summary.corpus),
        }
        facts = [
            f"Shown as: {'Markdown' if data['is_markdown'] else 'plain text'}",
            f"Fields: {', '.join(data['fields']) or 'none'}",
            f"Rounds: {', '.join(data['rounds']) or 'none'}",
        ]
        self.reply(options, data, "\n\n".join([corpora_text([summary]), batches_text(summary), "\n".join(facts)]))

    def do_set(self, options: Options) -> None:
        change_corpus(Corpus.objects.named(options["name"]), **{it: options[it] for it in SETTINGS if it in options})
        self.do_show(options)

    def do_dialogues(self, options: Options) -> None:
        conditions = parse_conditions(options["where"])
        found = filter_dialogues(Corpus.objects.named(options["name"]).dialogues.defer("context"), conditions)
        dialogues = DialogueSummarySerializer(found.order_by("pk"), many=True).data
        rows = [(it["source_id"], it["subset"], fields_text(it["extra"])) for it in dialogues]
        text = aligned([("DIALOGUE", "SYSTEM", "FIELDS"), *rows]) if rows else "No dialogue matches."
        self.reply(options, {"dialogues": dialogues}, text)

    def do_delete(self, options: Options) -> None:
        corpus = Corpus.objects.named(options["name"])
        delete_corpus(corpus)
        self.reply(options, {"deleted": corpus.name}, f"Deleted the corpus {corpus}.")


def corpora_text(corpora: list[CorpusSummary]) -> str:
    rows = [(it.name, it.dialogues, shares_text(it)) for it in corpora]
    return aligned([("CORPUS", "DIALOGUES", "SYSTEMS"), *rows]) if rows else "No corpora yet."


def fields_text(fields: dict[str, Any]) -> str:
    return " ".join(f"{name}={field_text(value)}" for name, value in fields.items() if is_filterable(name, value))
