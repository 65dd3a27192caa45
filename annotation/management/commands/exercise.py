from typing import Any

from django.core.management.base import CommandParser

from annotation.actions.exercises import change_rules, remove_exercise, save_exercise
from annotation.models import Exercise, Round
from annotation.queries import exercises
from annotation.serializers import QualitySerializer, SuggestedExerciseSerializer
from core.command import CommandWithActions, Options
from core.errors import Refusal
from core.tables import aligned
from taxonomy.answers import split_label


class Command(CommandWithActions):
    help = "Set up a round's practice, test and check dialogues."

    def add_actions(self) -> None:
        def action(name: str, help: str) -> CommandParser:
            added = self.action(name, help)
            added.add_argument("round")
            return added

        action("list", "Show them, with the rules.")
        action("suggest", "Find dialogues whose votes are clear.").add_argument("--votes-in", metavar="ROUND")
        add = action("add", "Add or change one. Without --accept, it takes the clear answers of other rounds' votes.")
        add.add_argument("dialogue", help="its id in its corpus")
        add.add_argument("--corpus", help="default: the round's")
        add.add_argument("--as", dest="kind", choices=Exercise.Kind.values, required=True)
        add.add_argument("--accept", action="append", default=[], metavar="TURN=CODE[+CODE]", help="such as 2=PB+B")
        add.add_argument("--feedback", action="append", default=[], metavar="TURN=TEXT")
        action("remove", "Remove one that no worker has had.").add_argument("number", type=int)
        rules = action("rules", "Change the pass mark, or how often checks come.")
        rules.add_argument("--pass-mark", type=float, metavar="SHARE")
        rules.add_argument("--check-every", type=int, metavar="N")

    def handle(self, *args: Any, **options: Any) -> None:
        self.round = Round.objects.named(options["round"])
        super().handle(*args, **options)

    def do_list(self, options: Options) -> None:
        data = QualitySerializer(self.round).data
        checks = f", one check in {self.round.check_every} dialogues" if self.round.check_every else ""
        table = aligned((it["id"], it["use"], it["dialogue"], _shown(it["answers"])) for it in data["exercises"])
        self.reply(options, data, f"Pass mark {self.round.pass_mark:.0%}{checks}.\n{table}".strip())

    def do_add(self, options: Options) -> None:
        dialogue = exercises.dialogue_named(self.round, options["dialogue"], options["corpus"])
        accept = {turn: split_label(codes) for turn, codes in _by_turn(options["accept"]).items()}
        accept = accept or {it["turn"]: it["accept"] for it in exercises.needed_answers(self.round, dialogue)}
        feedback = _by_turn(options["feedback"])
        answers = [
            {"turn": turn, "accept": accept.get(turn, []), "feedback": feedback.get(turn, "")}
            for turn in accept | feedback
        ]
        save_exercise(self.round, dialogue, options["kind"], answers)
        self.do_list(options)

    def do_remove(self, options: Options) -> None:
        remove_exercise(self.round, options["number"])
        self.do_list(options)

    def do_rules(self, options: Options) -> None:
        change_rules(self.round, pass_mark=options["pass_mark"], check_every=options["check_every"])
        self.do_list(options)

    def do_suggest(self, options: Options) -> None:
        source = exercises.voted_round(self.round, options["votes_in"])
        found = SuggestedExerciseSerializer(exercises.suggest_dialogues(self.round, source), many=True).data
        votes = "simulated votes" if source.origin == Round.Origin.SIMULATED else "votes"
        table = aligned((it["dialogue"], _shown(it["answers"])) for it in found) or "No dialogue has clear votes."
        heading = f"From the {votes} in {source}, on the corpus {source.corpus}:"
        self.reply(options, {"suggestions": found}, f"{heading}\n{table}")


def _by_turn(arguments: list[str]) -> dict[int, str]:
    try:
        return {int(turn): value for turn, value in (argument.split("=", 1) for argument in arguments)}
    except ValueError as error:
        raise Refusal("Start each --accept and --feedback with the turn's number and =, as in 2=PB+B.") from error


def _shown(answers: list[dict[str, Any]]) -> str:
    return " ".join(f"{answer['turn']}={'+'.join(answer['accept'])}" for answer in answers if answer["accept"])
