from django.core.management.base import CommandParser

from agreement import serializers
from agreement.actions.reports import fresh_report
from agreement.actions.reviews import Verdict, add_remark, review_label, tick_mark, withdraw_review
from agreement.management.base import add_threshold
from agreement.output.text import queue_text, turn_text
from agreement.queries.reviews import LISTS, QUEUES, target_at, todo_of
from agreement.queries.turns import turn_in_full
from annotation.models import Round, Target
from core.command import CommandWithActions, Options
from core.errors import Refusal
from core.tables import aligned
from taxonomy.actions import make_example
from taxonomy.answers import split_label
from taxonomy.queries import named_version


class Command(CommandWithActions):
    help = "Go through the turns that divide a round's annotators: discuss them, and settle their labels."

    def add_actions(self) -> None:
        queue = self.action("queue", "list the turns to settle, the most divided first")
        queue.add_argument("round", metavar="ROUND")
        queue.add_argument("--show", choices=list(QUEUES | LISTS), default="open", help="another list (default: open)")
        queue.add_argument("--pair", nargs=2, default=[], metavar="CODE", help="only turns that got both")
        queue.add_argument("--question", default="", metavar="ID", help="only turns where annotators parted there")
        queue.add_argument("--limit", type=int, default=20, metavar="N", help="turns to print (default: 20)")
        add_threshold(queue)
        add_threshold(self.on_a_turn("show", "print a turn's answers, verdicts and thread"))
        for name, help in [
            ("accept", "agree with a turn's majority label"),
            ("dispute", "disagree with a turn's majority label"),
            ("settle", "give a turn its final label"),
        ]:
            verdict = self.signed(name, help)
            verdict.add_argument("--label", metavar="CODE", help="the label to settle on; join several with +")
            add_threshold(verdict)
        self.signed("withdraw", "take back the verdict that stands")
        self.signed("comment", "add --note to a turn's thread")
        self.signed("unclear", "mark the manual as unclear on a turn, for the next draft's to-do list")
        example = self.on_a_turn("example", "make a turn an example in the taxonomy's next draft")
        example.add_argument("--label", required=True, metavar="CODE", help="join several with +")
        example.add_argument("--counter", action="store_true", help="make it a counter-example")
        example.add_argument(
            "--part", action="append", default=[], metavar="CODE", help="the draft's part of a category that was split"
        )
        todo = self.action("todo", "list the turns on which a taxonomy's manual is marked as unclear")
        todo.add_argument("taxonomy", metavar="TAXONOMY")
        todo.add_argument("--done", type=int, metavar="ID", help="first tick a mark off, in the newest draft")
        todo.add_argument("--undo", type=int, metavar="ID", help="first put a mark back")

    def on_a_turn(self, name: str, help: str) -> CommandParser:
        parser = self.action(name, help)
        parser.add_argument("round", metavar="ROUND")
        parser.add_argument("dialogue", metavar="DIALOGUE", help="its id in the corpus")
        parser.add_argument("turn", type=int, metavar="TURN")
        return parser

    def signed(self, name: str, help: str) -> CommandParser:
        parser = self.on_a_turn(name, help)
        parser.add_argument("--note", default="", metavar="TEXT")
        parser.add_argument("--reviewer", default="", metavar="NAME", help="who says so")
        return parser

    def do_queue(self, options: Options) -> None:
        from agreement.queue import Queue
        from agreement.report import Reading

        if options["limit"] < 1:
            raise Refusal("--limit must be at least 1.")
        with self.progress() as progress:
            reading = Reading(fresh_report(Round.objects.named(options["round"]), progress), options["threshold"])
        queue = Queue(reading, options["pair"], options["question"]).as_json(options["show"], 0, options["limit"])
        self.reply(options, queue, queue_text((QUEUES | LISTS)[options["show"]], queue))

    def do_show(self, options: Options) -> None:
        turn = turn_in_full(*_named(options), options["threshold"])
        self.reply(options, serializers.TurnInFull(turn).data, turn_text(turn))

    def do_accept(self, options: Options) -> None:
        self.review(options, Verdict.ACCEPTED)

    def do_dispute(self, options: Options) -> None:
        self.review(options, Verdict.DISPUTED)

    def do_settle(self, options: Options) -> None:
        self.review(options, Verdict.SETTLED)

    def review(self, options: Options, verdict: str) -> None:
        labels = split_label(options["label"]) if options["label"] else []
        more = {key: options[key] for key in ("note", "reviewer", "threshold")}
        review = review_label(*_named(options), verdict, labels, **more)
        said = [f"The majority label {review.majority} is {verdict}."] * (verdict != Verdict.SETTLED)
        said += [f"The settled label is {review.label}."] * bool(review.label)
        if earlier := review.replaces:
            said.append(f"Before, {earlier.reviewer or 'someone'} had {earlier.in_words}. That stays in the history.")
        self.reply(options, serializers.GivenReview(review).data, " ".join(said))

    def do_withdraw(self, options: Options) -> None:
        withdraw_review(*_named(options), note=options["note"], reviewer=options["reviewer"])
        place = {key: options[key] for key in ("dialogue", "turn")}
        self.reply(options, place | {"verdict": None}, "No verdict stands on the turn now.")

    def do_comment(self, options: Options) -> None:
        remark = add_remark(*_named(options), options["note"], author=options["reviewer"])
        self.reply(options, serializers.ThreadRemark(remark).data, "It is in the turn's thread.")

    def do_unclear(self, options: Options) -> None:
        round, target = _named(options)
        mark = add_remark(round, target, options["note"], author=options["reviewer"], is_unclear=True)
        said = f"It is on the to-do list of the next draft of {round.version.taxonomy}."
        self.reply(options, serializers.ThreadRemark(mark).data, said)

    def do_example(self, options: Options) -> None:
        round, target = _named(options)
        draft = make_example(
            round.version, target.turn, options["label"], counter=options["counter"], parts=options["part"]
        )
        kind = "a counter-example" if options["counter"] else "an example"
        said = f"The turn is now {kind} in the draft that follows {draft.parent}."
        self.reply(options, serializers.ChangedDraft(draft).data, said)

    def do_todo(self, options: Options) -> None:
        for flag in ("done", "undo"):
            if options[flag] is not None:
                tick_mark(named_version(f"{options['taxonomy']}@draft"), options[flag], done=flag == "done")
        marks = serializers.Mark(todo_of(options["taxonomy"]), many=True).data
        rows = [
            [it["id"], "done" if it["is_done"] else "to do", it["round"], it["dialogue"], it["turn"], it["text"]]
            for it in marks
        ]
        self.reply(options, {"marks": marks}, aligned(rows) or "Nobody has marked the manual as unclear.")


def _named(options: Options) -> tuple[Round, Target]:
    round = Round.objects.named(options["round"])
    return round, target_at(round, options["dialogue"], options["turn"])
