from argparse import SUPPRESS, BooleanOptionalAction
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from agreement.queries.labels import RULES
from annotation.actions.rounds import close_round, delete_round, open_round
from annotation.models import Round
from annotation.queries.rounds import progress_of
from core.command import HatanCommand
from core.tables import aligned
from studio import serializers
from studio.actions import change_round, plan_round
from studio.queries import choices_from, next_choices, settings_from
from studio.serializers import Data

Options = dict[str, Any]


class Command(HatanCommand):
    help = "Create, open, close and look at rounds."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, help: str, subject: str | None = "NAME") -> CommandParser:
            # A flag that is left out is absent, so that `next` and `change` can tell it from a default.
            sub = actions.add_parser(name, help=help, description=help, argument_default=SUPPRESS)
            if subject:
                sub.add_argument("round", metavar=subject)
            self.add_json_flag(sub)
            return sub

        _add_new_round_flags(action("create", "make a round"), required=True)
        following = action("next", "make a round like LAST, with the newest version and the next batch", "LAST")
        following.add_argument("--name", help="default: LAST's name with the next number")
        _add_new_round_flags(following, required=False)
        change = action("change", "change a round's settings")
        change.add_argument("--name", help="a new name")
        _add_setting_flags(change, required=False)
        action("open", "let workers in, or reopen a round that has free places")
        action("close", "take no more work, and compute the report")
        action("show", "print a round's settings, progress and link")
        action("delete", "delete a round that nobody has worked in")
        action("list", "list the rounds", None)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "list":
            rounds = Round.objects.select_related("version__taxonomy", "corpus", "batch").defer("version__content")
            progress = progress_of(rounds)
            summaries = [serializers.round_summary(round, progress[round.pk]) for round in rounds]
            self.reply(options, {"rounds": summaries}, rounds_text(summaries))
        elif options["action"] == "delete":
            delete_round(Round.objects.named(options["round"]))
            self.reply(options, {"deleted": options["round"]}, f"Deleted the round {options['round']}.")
        else:
            details = serializers.round_details(self._act(options))
            self.reply(options, details, round_text(details))

    def _act(self, options: Options) -> Round:
        if options["action"] == "create":
            return self._plan({"name": options["round"]}, options)
        round = Round.objects.named(options["round"])
        match options["action"]:
            case "next":
                return self._plan(next_choices(round), options)
            case "change":
                return change_round(round, **settings_from(options))
            case "open":
                open_round(round)
            case "close":
                close_round(round)
        return round

    def _plan(self, inherited: Options, options: Options) -> Round:
        with self.progress() as progress:
            return plan_round(progress=progress, **choices_from(options, inherited))


def _add_new_round_flags(parser: CommandParser, required: bool) -> None:
    turns = parser.add_mutually_exclusive_group(required=required)
    turns.add_argument("--corpus", help="label this corpus's system turns that follow a user turn")
    turns.add_argument("--from-round", metavar="ROUND", help="label the turns that broke down in this round")
    parser.add_argument("--batch", type=_or_none(str), help="take only this batch of the corpus, or `none`")
    rules = "; ".join(f"{name}: {meaning}" for name, meaning in RULES.items())
    parser.add_argument("--target-rule", choices=RULES, help=f"which turns broke down ({rules}). Default: half")
    parser.add_argument("--taxonomy", required=required, help="such as breakdown, td, bu or bu@1")
    parser.add_argument("--open", action="store_true", help="let workers in at once")
    _add_setting_flags(parser, required)


def _add_setting_flags(parser: CommandParser, required: bool) -> None:
    add = parser.add_argument
    add("--annotators", type=int, metavar="N", required=required, help="workers per dialogue")
    add("--flow", dest="uses_flow", action=BooleanOptionalAction, help="ask the decision flow, where there is one")
    add("--fixed-panel", action=BooleanOptionalAction, help="the same workers label every dialogue")
    add("--stop-early", type=_or_none(float), metavar="CONFIDENCE", help="such as 0.95, or `none`")
    add("--dialogues-per-worker", type=_or_none(int), metavar="N", help="the limit per worker, or `none`")
    add("--lease-minutes", type=int, metavar="N", help="how long a dialogue is held for a worker")
    add("--language", choices=dict(settings.LANGUAGES), help="of the worker page")
    add("--bar", dest="barred", nargs="*", action="extend", metavar="ROUND", help="keep these rounds' workers out")


def _or_none(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    def parse_or_none(text: str) -> Any:
        return None if text == "none" else parse(text)

    parse_or_none.__name__ = parse.__name__  # argparse names it in its message
    return parse_or_none


def round_text(data: Data) -> str:
    rows = [
        ("Round", data["name"]),
        ("State", _state(data)),
        ("Taxonomy", data["taxonomy"] + (", with its decision flow" if data["uses_flow"] else "")),
        ("Corpus", _corpus(data)),
        ("From round", data["from_round"] and f"{data['from_round']}, by the rule {data['target_rule']}"),
        ("Targets", f"{data['items']:,} turns in {data['dialogues']:,} dialogues"),
        ("Annotators", f"{data['annotators']} per dialogue" + (", as a fixed panel" if data["fixed_panel"] else "")),
        ("Stops early", data["stop_early"] and f"at confidence {data['stop_early']}"),
        ("Per worker", data["dialogues_per_worker"] and f"at most {data['dialogues_per_worker']:,} dialogues"),
        ("Language", data["language"]),
        ("Barred", ", ".join(data["barred"])),
        ("Progress", f"{data['places_filled']:,} of {data['places']:,} places filled"),
        ("Worker link", data["join_url"]),
        *(("Caution", caution["message"]) for caution in data["cautions"]),
    ]
    return aligned(row for row in rows if row[1])


def rounds_text(rounds: list[Data]) -> str:
    rows = [
        (it["name"], _state(it), it["taxonomy"], _corpus(it), it["items"], f"{it['places_filled']}/{it['places']}")
        for it in rounds
    ]
    return aligned([("ROUND", "STATE", "TAXONOMY", "CORPUS", "TURNS", "PLACES"), *rows]) if rows else "No rounds yet."


def _state(data: Data) -> str:
    return data["state"] + ("" if data["origin"] == Round.Origin.WORKERS else f" ({data['origin']} votes)")


def _corpus(data: Data) -> str:
    return data["corpus"] + (f", batch {data['batch']}" if data["batch"] else "")
