from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement.wording import amount
from annotation.models import Round
from core.command import HatanCommand
from core.errors import Refusal
from corpus.models import Corpus
from detection.actions import name_after_training, save_run
from detection.detectors import DEFAULT, DETECTORS, MODEL_HELP
from detection.run_format import pack


class Command(HatanCommand):
    help = "Train a built-in detector on a breakdown round, and write its run."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--train", required=True, metavar="ROUND", help="the round whose votes it learns from")
        on = parser.add_mutually_exclusive_group(required=True)
        on.add_argument("--corpus", metavar="C", help="predict every system turn of this corpus")
        on.add_argument(
            "--cross-validate", action="store_true", help="predict ROUND fold by fold, and put that on its leaderboard"
        )
        listed = "; ".join(f"{name}: {listing}" for name, listing in DETECTORS.items())
        parser.add_argument("--detector", default=DEFAULT, choices=list(DETECTORS), metavar="NAME", help=listed)
        parser.add_argument("--model", default="", metavar="NAME|FOLDER", help=MODEL_HELP)
        parser.add_argument("--output", type=Path, metavar="RUN.zip", help="needed with --corpus, unless you --save")
        parser.add_argument("--save", action="store_true", help="keep the run of --corpus among ROUND's runs")
        parser.add_argument("--no-openings", action="store_true", help="leave out turns that no user turn comes before")
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from detection.training import cross_validate, detect

        train, detector, output = Round.objects.named(options["train"]), options["detector"], options["output"]
        model = options["model"].strip()
        corpus = None if options["cross_validate"] else Corpus.objects.named(options["corpus"])
        if corpus and not (output or options["save"]):
            raise Refusal("Name the zip to write, with --output, or keep the run in Hatan, with --save.")
        if options["no_openings"] and not corpus:
            raise Refusal("--no-openings goes with --corpus. Cross-validation predicts the round's own targets.")
        if output and (output.suffix.lower() != ".zip" or output.is_dir() or not output.parent.is_dir()):
            raise Refusal(f"--output must name a .zip file in a folder that exists, which {output} does not.")
        with self.progress() as progress:
            if corpus:
                files = detect(
                    train, corpus, detector, model=model, openings=not options["no_openings"], progress=progress
                )
            else:
                files = cross_validate(train, detector, model=model, progress=progress)
        if output:
            output.write_bytes(pack(files))
        saved = None
        if options["save"] or not corpus:
            name = name_after_training(detector, None, corpus, model)
            saved = save_run(train, name, files, is_uploaded=False, applied_to=corpus).name

        turns = sum(len(file.labels) for file in files.values())
        lines = [
            f"Predicted {amount(turns, 'turn')} in {amount(len(files), 'dialogue')}.",
            output and f"Wrote {output}.",
            saved and f"It is {'among the runs' if corpus else 'on the leaderboard'} of {train} as {saved!r}.",
        ]
        data = {"turns": turns, "dialogues": len(files), "output": output and str(output), "run": saved}
        self.reply(options, data, " ".join(filter(None, lines)))
