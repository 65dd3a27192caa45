from django.core.management.base import CommandParser

from agreement.actions.reviews import Verdict, review_label, withdraw_review
from agreement.queries.labels import DEFAULT_THRESHOLD
from agreement.queries.reviews import target_at
from annotation.models import Round, Target
from core.command import CommandWithActions, Options
from taxonomy.answers import split_label


class Command(CommandWithActions):
    help = "Accept or dispute a turn's majority label, or settle a tie. `report --table turns` lists the turns."

    def add_actions(self) -> None:
        for name, help in [
            ("accept", "agree with a turn's majority label"),
            ("dispute", "disagree with a turn's majority label"),
            ("settle", "give a turn its label"),
        ]:
            verdict = self.on_a_turn(name, help)
            verdict.add_argument("--label", metavar="CODE", help="the label to settle on; join several with +")
            verdict.add_argument("--threshold", type=float, default=DEFAULT_THRESHOLD, metavar="T")
        self.on_a_turn("withdraw", "take back a turn's review")

    def on_a_turn(self, name: str, help: str) -> CommandParser:
        parser = self.action(name, help)
        parser.add_argument("round", metavar="ROUND")
        parser.add_argument("dialogue", metavar="DIALOGUE", help="its id in the corpus")
        parser.add_argument("turn", type=int, metavar="TURN")
        parser.add_argument("--note", default="")
        parser.add_argument("--reviewer", default="", metavar="NAME")
        return parser

    def do_accept(self, options: Options) -> None:
        self.review(options, Verdict.ACCEPTED)

    def do_dispute(self, options: Options) -> None:
        self.review(options, Verdict.DISPUTED)

    def do_settle(self, options: Options) -> None:
        self.review(options, Verdict.SETTLED)

    def do_withdraw(self, options: Options) -> None:
        withdraw_review(*_named(options), note=options["note"], reviewer=options["reviewer"])
        place = {key: options[key] for key in ("dialogue", "turn")}
        self.reply(options, place | {"verdict": None}, "The turn has no review now.")

    def review(self, options: Options, verdict: str) -> None:
        from agreement.serializers import LabelReview

        labels = split_label(options["label"]) if options["label"] else []
        more = {key: options[key] for key in ("note", "reviewer", "threshold")}
        review = review_label(*_named(options), verdict, labels, **more)
        said = f"The majority label {review.majority} is {review.verdict}. " * bool(review.majority)
        said += f"The settled label is {review.label}." * bool(review.label)
        self.reply(options, LabelReview(review).data, said.strip())


def _named(options: Options) -> tuple[Round, Target]:
    round = Round.objects.named(options["round"])
    return round, target_at(round, options["dialogue"], options["turn"])
