from typing import Any

from django.core.management.base import CommandParser

from annotation.actions.exercises import change_rules, remove_exercise, save_exercise
from annotation.models import Exercise, Round
from annotation.queries import exercises
from annotation.serializers import QualitySerializer, SuggestedExerciseSerializer
from core.command import HatanCommand
from core.errors import Refusal
from taxonomy.answers import split_label


class Command(HatanCommand):
    help = "Set up a round's practice, test and check dialogues."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, help: str) -> CommandParser:
            added = actions.add_parser(name, help=help, description=help)
            added.add_argument("round")
            self.add_json_flag(added)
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
        round = Round.objects.named(options["round"])
        match options["action"]:
            case "suggest":
                return self.suggest(round, options)
            case "add":
                dialogue = exercises.dialogue_named(round, options["dialogue"], options["corpus"])
                accept = {turn: split_label(codes) for turn, codes in _by_turn(options["accept"]).items()}
                accept = accept or {it["turn"]: it["accept"] for it in exercises.needed_answers(round, dialogue)}
                feedback = _by_turn(options["feedback"])
                answers = [
                    {"turn": turn, "accept": accept.get(turn, []), "feedback": feedback.get(turn, "")}
                    for turn in accept | feedback
                ]
                save_exercise(round, dialogue, options["kind"], answers)
            case "remove":
                remove_exercise(round, options["number"])
            case "rules":
                change_rules(round, pass_mark=options["pass_mark"], check_every=options["check_every"])
        data = QualitySerializer(round).data
        checks = f", one check in {round.check_every} dialogues" if round.check_every else ""
        lines = [
            f"{it['id']:>4}  {it['use']:<8}  {it['dialogue']}  {_shown(it['answers'])}" for it in data["exercises"]
        ]
        self.reply(options, data, "\n".join([f"Pass mark {round.pass_mark:.0%}{checks}.", *lines]))

    def suggest(self, round: Round, options: dict[str, Any]) -> None:
        source = exercises.voted_round(round, options["votes_in"])
        found = SuggestedExerciseSerializer(exercises.suggest_dialogues(round, source), many=True).data
        votes = "simulated votes" if source.origin == Round.Origin.SIMULATED else "votes"
        lines = [f"{it['dialogue']}  {_shown(it['answers'])}" for it in found]
        heading = f"From the {votes} in {source}, on the corpus {source.corpus}:"
        self.reply(options, {"suggestions": found}, "\n".join([heading, *(lines or ["No dialogue has clear votes."])]))


def _by_turn(arguments: list[str]) -> dict[int, str]:
    try:
        return {int(turn): value for turn, value in (argument.split("=", 1) for argument in arguments)}
    except ValueError as error:
        raise Refusal("Start each --accept and --feedback with the turn's number and =, as in 2=PB+B.") from error


def _shown(answers: list[dict[str, Any]]) -> str:
    return " ".join(f"{answer['turn']}={'+'.join(answer['accept'])}" for answer in answers if answer["accept"])
