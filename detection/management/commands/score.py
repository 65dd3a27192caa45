from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.models import Round
from core.command import HatanCommand
from detection.actions import save_run
from detection.queries.questions import LEADERBOARD, Question
from detection.run_format import read_run
from detection.text import scores_text


class Command(HatanCommand):
    help = "Score a detector's run against a breakdown round, by the 13 official measures."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("round", metavar="ROUND")
        parser.add_argument("run", metavar="RUN", type=Path, help="a zip or folder of <dialogue-id>.labels.json files")
        parser.add_argument("--threshold", type=float, metavar="T", help="for the majority label (default: 0)")
        parser.add_argument("--only", default="", metavar="GLOB", help="read only the paths inside RUN that match")
        parser.add_argument("--save", metavar="NAME", help="also put it on the round's leaderboard")
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from detection.queries.analyses import score
        from detection.queries.reference import Reference

        round = Round.objects.named(options["round"])
        threshold = Question.of(round, LEADERBOARD, options["threshold"]).threshold
        files = read_run(options["run"], options["only"])
        reference = Reference(round)
        scores = score(reference, reference.predictions(files), threshold) | reference.about(threshold)
        if options["save"] is not None:
            save_run(round, options["save"], files, is_uploaded=True)
        self.reply(options, scores, scores_text(scores))
