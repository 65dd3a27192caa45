import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agreement.wording import amount
from annotation.models import Round
from chat.models import System
from core.command import CommandWithActions, Options, add_field_flags
from core.errors import Refusal
from core.progress import Progress
from core.tables import Table, aligned, one_line
from model_annotators import serializers
from model_annotators.actions import labels, runs
from model_annotators.estimates import estimate, money
from model_annotators.exports import labels_csv
from model_annotators.models import DEFAULT_EPSILON, RUN_SETTINGS, ModelAnnotator, ModelLabel
from model_annotators.queries import annotator_named, checker_of, failures_of
from model_annotators.tables import check_tables, comparison_tables, table_files

_DIFFERENCES_SHOWN = 10


class Command(CommandWithActions):
    help = "Have a language model label a round, and check it against people."

    def add_actions(self) -> None:
        self._add_runs()
        simple = {
            "show": "show a model's progress, failures and cost",
            "pause": "pause a run; `run` resumes it",
            "reveal": "show the unseen half's differences from now on",
            "delete": "delete a model and its labels",
            "export": "write a model's labels as CSV",
            "check": "check a model against the round's people",
        }
        actions = {name: self.action(name, text) for name, text in simple.items()}
        for action in actions.values():
            action.add_argument("round")
            action.add_argument("name")
        actions["export"].add_argument("--output", type=Path, required=True, metavar="PATH")
        self.action("list", "list a round's models").add_argument("round")
        compare = self.action("compare", "compare models on the same turns")
        compare.add_argument("round")
        compare.add_argument("names", nargs="*", metavar="name", help="default: all")
        for action in (actions["check"], compare):
            action.add_argument(
                "--epsilon", type=float, default=DEFAULT_EPSILON, metavar="E",
                help="0.1 for a crowd (the default), 0.15 for skilled annotators and 0.2 for experts",
            )  # fmt: skip
            action.add_argument("--tables", type=Path, metavar="FOLDER", help="also write them as CSV and LaTeX")
        imported = self.action("import", "import labels that a model made elsewhere")
        imported.add_argument("round")
        imported.add_argument("file", type=Path, help="a table of dialogue, turn and label")
        imported.add_argument("--name", required=True)
        imported.add_argument("--model", default="", help="which model made them, for the record")
        imported.add_argument("--encoding", default="", help="if it is not UTF-8")

    def _add_runs(self) -> None:
        run = self.action("run", "label the round, or resume the run of that name, and wait", only_given=True)
        expect = self.action("estimate", "show the prompt, and the calls, tokens and cost to expect", only_given=True)
        trial = self.action("try", "ask about five turns, and store nothing", only_given=True)
        for action in (run, expect, trial):
            action.add_argument("round")
            action.add_argument("--system", help="the system to call; a new model needs one")
            action.add_argument("--name", required=action is run, help="for this model with these instructions")
            add_field_flags(action, ModelAnnotator, ["instructions"] if action is trial else RUN_SETTINGS)
        run.add_argument("--retry-failed", action="store_true", help="ask again about the turns that got no label")

    def do_run(self, options: Options) -> None:
        annotator, retry_failed = _planned({"max_calls": None} | options), options.get("retry_failed", False)
        self.stderr.write(str(estimate(annotator, retry_failed=retry_failed)), style_func=str)
        runs.claim_run(annotator, retry_failed=retry_failed)
        with self.progress() as show, _pausing_on_interrupt(annotator, show) as progress:
            runs.work_on(annotator.pk, annotator.runner, progress)
        annotator = _named(options)
        if annotator.state == ModelAnnotator.State.FAILED:
            raise Refusal(f"{_progress(annotator)}\nThe same command resumes it.")
        self._show(options, annotator)

    def do_estimate(self, options: Options) -> None:
        expected = estimate(_planned(options))
        prompt = "\n".join(map(one_line, expected.prompt.splitlines()))
        self.reply(options, serializers.ModelEstimate(expected).data, f"{prompt}\n\n{expected}")

    def do_try(self, options: Options) -> None:
        with self.progress() as progress:
            turns = runs.try_model(_planned(options), progress)
        self.reply(options, {"turns": turns}, "\n".join(map(_answer, turns)))

    def do_import(self, options: Options) -> None:
        round, given = Round.objects.named(options["round"]), {name: options[name] for name in ("model", "encoding")}
        with self.progress() as progress:
            self._show(options, labels.import_labels(round, options["file"], options["name"], progress, **given))

    def do_list(self, options: Options) -> None:
        found = Round.objects.named(options["round"]).model_annotators.select_related("system", "first_stage__round")
        text = aligned((it.name, it.status, amount(it.labelled, "label"), it.model) for it in found)
        self.reply(options, {"models": serializers.ModelSummary(found, many=True).data}, text or "There are none.")

    def do_show(self, options: Options) -> None:
        self._show(options, _named(options))

    def do_pause(self, options: Options) -> None:
        self._show(options, runs.pause_run(_named(options)))

    def do_reveal(self, options: Options) -> None:
        self._show(options, labels.reveal(_named(options)))

    def do_delete(self, options: Options) -> None:
        labels.delete_annotator(_named(options))
        self.reply(options, {"name": options["name"], "deleted": True}, f"{options['name']} is deleted.")

    def do_export(self, options: Options) -> None:
        annotator, output = _named(options), options["output"]
        with output.open("wb") as file:
            file.writelines(labels_csv(annotator))
        text = f"{output} has {amount(annotator.labelled, 'label')} by {annotator}, marked as model-labelled."
        self.reply(options, {"output": str(output), "labelled": annotator.labelled}, text)

    def do_check(self, options: Options) -> None:
        annotator = _named(options)
        check = checker_of(annotator.round, options["epsilon"]).check(annotator)
        tables = check_tables(check)
        blocks = ["\n".join([check["alt_test"]["verdict"], *check["cautions"]])]
        blocks += _as_text(options, annotator.round, tables)
        if differences := check["differences"]:
            half = " in the seen half" if check["hides_half"] else ""
            heading = f"People preferred another answer on {amount(len(differences), 'turn')}{half}. The clearest:"
            blocks.append("\n".join([heading, *map(_answer, differences[:_DIFFERENCES_SHOWN])]))
        self.reply(options, serializers.ModelCheck(check).data if options.get("json") else {}, "\n\n".join(blocks))

    def do_compare(self, options: Options) -> None:
        round = Round.objects.named(options["round"])
        comparison = checker_of(round, options["epsilon"]).compare(
            [annotator_named(round, it) for it in options["names"]]
        )
        text = "\n\n".join(_as_text(options, round, comparison_tables(comparison)))
        self.reply(options, serializers.ModelComparison(comparison).data, text or "No model has labels to compare.")

    def _show(self, options: Options, annotator: ModelAnnotator) -> None:
        self.reply(options, serializers.ModelDetails(annotator).data, _progress(annotator))


def _named(options: Options) -> ModelAnnotator:
    return annotator_named(Round.objects.named(options["round"]), options["name"])


def _planned(options: Options) -> ModelAnnotator:
    round = Round.objects.named(options["round"])
    system = System.objects.named(options["system"]) if "system" in options else None
    name = options["name"] if "name" in options else runs.free_name(round, "the model")
    return runs.plan_run(round, name, system, **{key: options[key] for key in RUN_SETTINGS if key in options})


@contextmanager
def _pausing_on_interrupt(annotator: ModelAnnotator, show: Progress) -> Iterator[Progress]:
    """Ctrl+C pauses, so that the calls in flight are not paid for twice. A second one stops at once."""
    interrupts = []

    def note(*_: Any) -> None:
        interrupts.append(signal.signal(signal.SIGINT, signal.SIG_DFL))

    def progress(step: str, done: int = 0, total: int = 0) -> None:
        if interrupts:
            interrupts.clear()
            runs.pause_run(annotator)
        show(step, done, total)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield progress
    finally:
        signal.signal(signal.SIGINT, usual)


def _as_text(options: Options, round: Round, tables: dict[str, Table]) -> list[str]:
    if options["tables"]:
        table_files(round, round.name, tables).save(options["tables"])
    return [table.as_text() for name, table in tables.items() if name != "alt-test-people"]


def _progress(annotator: ModelAnnotator) -> str:
    lines = [
        f"{it} on {it.round} ({it.status}): {it.labelled:,} of {amount(it.turns, 'turn')} labelled"
        for it in annotator.stages
    ]
    lines += [
        f"  {ModelLabel.Failure(kind).label}: {count:,}" for kind, count in failures_of(annotator).items() if count
    ]
    if not annotator.is_imported:
        cost = "" if annotator.cost is None else f", at a cost of {money(annotator.cost)}"
        tokens = f"{annotator.input_tokens:,} tokens sent and {annotator.output_tokens:,} received"
        lines.append(f"{amount(annotator.calls, 'call')}, with {tokens}{cost}.")
    if annotator.is_capped:
        lines.append("It has reached its cap on calls. Run it again with a higher cap, or with none.")
    return "\n".join(filter(None, [*lines, one_line(annotator.error)]))


def _answer(turn: dict[str, Any]) -> str:
    votes = ", ".join(f"{label}×{count}" for label, count in turn["votes"].items()) or "none yet"
    said = turn["label"] or f"no label ({turn['error']})"
    return one_line(f"  {turn['dialogue']}, turn {turn['turn']}: {said}; people: {votes}. {turn['reason']}").rstrip()
