from typing import Any

from django.core.management.base import CommandParser

from agreement.actions.reviews import Verdict, review_json, review_label, target_at, withdraw_review
from agreement.queries.labels import DEFAULT_THRESHOLD
from annotation.models import Round
from core.command import HatanCommand
from taxonomy.answers import split_label

VERDICTS = {"accept": Verdict.ACCEPTED, "dispute": Verdict.DISPUTED, "settle": Verdict.SETTLED}


class Command(HatanCommand):
    help = "Accept or dispute a turn's majority label, or settle a tie. `report --table turns` lists the turns."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=[*VERDICTS, "withdraw"])
        parser.add_argument("round", metavar="ROUND")
        parser.add_argument("dialogue", metavar="DIALOGUE", help="its id in the corpus")
        parser.add_argument("turn", type=int, metavar="TURN")
        parser.add_argument("--label", metavar="CODE", help="the label to settle on; join several with +")
        parser.add_argument("--note", default="")
        parser.add_argument("--reviewer", default="", metavar="NAME")
        parser.add_argument("--threshold", type=float, default=DEFAULT_THRESHOLD, metavar="T")
        self.add_json_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        round = Round.objects.named(options["round"])
        place = {key: options[key] for key in ("dialogue", "turn")}
        target = target_at(round, **place)
        if options["action"] == "withdraw":
            withdraw_review(target)
            self.reply(options, place | {"verdict": None}, "The turn has no review now.")
            return
        labels = split_label(options["label"]) if options["label"] else []
        more = {key: options[key] for key in ("note", "reviewer", "threshold")}
        review = review_label(round, target, VERDICTS[options["action"]], labels, **more)
        said = f"The majority label {review.majority} is {review.verdict}. " * bool(review.majority)
        said += f"The settled label is {review.label}." * bool(review.label)
        self.reply(options, place | review_json(review), said.strip())
