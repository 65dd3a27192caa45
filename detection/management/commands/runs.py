from pathlib import Path

from django.core.management.base import CommandParser

from annotation.models import Round
from core.command import CommandWithActions, Options
from detection import actions, text
from detection.figure import entropy_figure
from detection.models import Run
from detection.queries.questions import ANNOTATOR_MODELS, COMPARISON, DEFAULT_THRESHOLDS, LEADERBOARD, Question

ANALYSES = {
    "leaderboard": (LEADERBOARD, text.leaderboard_text, "rank the runs by JS divergence"),
    "compare": (COMPARISON, text.comparison_text, "where the runs fail, and their ensembles"),
    "annotator-models": (ANNOTATOR_MODELS, text.annotator_models_text, "train and combine a CRF per annotator"),
}


class Command(CommandWithActions):
    help = "Rank, compare, download and delete a breakdown round's detector runs."

    def add_actions(self) -> None:
        for name, (kind, _, help) in ANALYSES.items():
            analysis = self._on_round(name, help)
            analysis.add_argument("--threshold", type=float, metavar="T", help=f"default: {DEFAULT_THRESHOLDS[kind]:g}")
            if kind == COMPARISON:
                analysis.add_argument("--run", action="append", metavar="NAME", help="once for each (default: all)")
                analysis.add_argument("--figure", type=Path, metavar="PLOT.svg", help="write the entropy plot")
        self._on_round("list", "name the runs")
        download = self._on_round("download", "write a run as a zip")
        download.add_argument("name", metavar="NAME")
        download.add_argument("--output", type=Path, required=True, metavar="RUN.zip")
        self._on_round("delete", "delete a run").add_argument("name", metavar="NAME")

    def _on_round(self, name: str, help: str) -> CommandParser:
        parser = self.action(name, help)
        parser.add_argument("round", metavar="ROUND")
        return parser

    def _analyse(self, options: Options) -> None:
        kind, as_text, _ = ANALYSES[options["action"]]
        round = Round.objects.named(options["round"])
        with self.progress() as progress:
            found = actions.answer(Question.of(round, kind, options["threshold"], options.get("run") or []), progress)
        if options.get("figure"):
            options["figure"].write_text(str(entropy_figure(found.content)), encoding="utf-8")
        self.reply(options, found.content, as_text(found.content))

    do_leaderboard = do_compare = do_annotator_models = _analyse

    def do_list(self, options: Options) -> None:
        from detection.serializers import RunSerializer

        round = Round.objects.named(options["round"])
        runs = RunSerializer(round.runs.select_related("applied_to"), many=True).data
        self.reply(options, {"runs": runs}, "\n".join(run["name"] for run in runs) or f"{round} has no runs.")

    def do_download(self, options: Options) -> None:
        options["output"].write_bytes(_run(options).read_archive())
        self.reply(options, {"output": str(options["output"])}, f"Wrote {options['output']}.")

    def do_delete(self, options: Options) -> None:
        actions.delete_run(_run(options))
        self.reply(options, {"deleted": options["name"]}, f"Deleted {options['name']}.")


def _run(options: Options) -> Run:
    return Run.objects.named(Round.objects.named(options["round"]), options["name"])
