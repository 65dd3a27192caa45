from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from agreement.queries.labels import RULES
from annotation.actions.rounds import close_round, open_round
from annotation.models import Round
from core.command import CommandWithActions, Options, add_field_flags
from core.tables import aligned
from core.wording import counted
from studio.actions import change_round, plan_round, remove_round
from studio.queries import choices_from, next_choices, repeats_batch, settings_from, settings_in_words
from studio.selections import HELP
from studio.serializers import round_details, round_summaries


class Command(CommandWithActions):
    help = "Create, open, close and look at rounds."

    def add_actions(self) -> None:
        def action(name: str, help: str, subject: str = "NAME") -> CommandParser:
            parser = self.action(name, help, only_given=True)
            parser.add_argument("round", metavar=subject)
            return parser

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
        self.action("list", "list the rounds")

    def do_create(self, options: Options) -> None:
        self.plan(options, {"name": options["round"]})

    def do_next(self, options: Options) -> None:
        last = Round.objects.named(options["round"])
        inherited = next_choices(last)
        self.plan(options, inherited)
        if repeats_batch(last, inherited) and not options.keys() & {"corpus", "from_round"}:
            advice = (
                f"{last.source} has only batch {last.batch}. For a new one, first run: hatan round next {last.source}"
            )
            self.stderr.write(advice, style_func=str)

    def do_change(self, options: Options) -> None:
        self.show(options, change_round(Round.objects.named(options["round"]), **settings_from(options)))

    def do_open(self, options: Options) -> None:
        open_round(round := Round.objects.named(options["round"]))
        self.show(options, round)

    def do_close(self, options: Options) -> None:
        close_round(round := Round.objects.named(options["round"]))
        self.show(options, round)

    def do_show(self, options: Options) -> None:
        self.show(options, Round.objects.named(options["round"]))

    def do_delete(self, options: Options) -> None:
        remove_round(Round.objects.named(options["round"]))
        self.reply(options, {"deleted": options["round"]}, f"Deleted the round {options['round']}.")

    def do_list(self, options: Options) -> None:
        rounds = Round.objects.select_related("version__taxonomy", "corpus", "batch").defer("version__content")
        summaries = round_summaries(list(rounds))
        rows = [
            (it["name"], _state(it), it["taxonomy"], _corpus(it), it["items"], f"{it['places_filled']}/{it['places']}")
            for it in summaries
        ]
        text = aligned([("ROUND", "STATE", "TAXONOMY", "CORPUS", "TURNS", "PLACES"), *rows])
        self.reply(options, {"rounds": summaries}, text if rows else "No rounds yet.")

    def plan(self, options: Options, inherited: Options) -> None:
        with self.progress() as progress:
            round = plan_round(progress=progress, **choices_from(options, inherited))
        self.show(options, round)

    def show(self, options: Options, round: Round) -> None:
        data = round_details(round)
        rows = [
            ("Round", data["name"]),
            ("State", _state(data)),
            ("Taxonomy", data["taxonomy"]),
            ("Corpus", _corpus(data)),
            ("From round", data["from_round"] and f"{data['from_round']}, by the rule {data['target_rule']}"),
            ("Dialogues", round.selection and round.chosen),
            ("Targets", f"{counted(data['items'], 'turn')} in {counted(data['dialogues'], 'dialogue')}"),
            *settings_in_words(round),
            ("Language", data["language"]),
            ("Barred", ", ".join(data["barred"])),
            ("Progress", f"{data['places_filled']:,} of {counted(data['places'], 'place')} filled"),
            ("Worker link", data["join_url"]),
            *(("Caution", caution["message"]) for caution in data["cautions"]),
        ]
        self.reply(options, data, aligned(row for row in rows if row[1]))


def _add_new_round_flags(parser: CommandParser, required: bool) -> None:
    turns = parser.add_mutually_exclusive_group(required=required)
    turns.add_argument("--corpus", help="label the system's replies in this corpus")
    turns.add_argument("--from-round", metavar="ROUND", help="label the turns that broke down in this round")
    parser.add_argument(
        "--batch",
        type=lambda name: None if name == "none" else name,
        help="take only this batch of the corpus, or `none`",
    )
    rules = "; ".join(f"{name}: {meaning}" for name, meaning in RULES.items())
    parser.add_argument("--target-rule", choices=RULES, help=f"which turns broke down ({rules}). Default: half")
    add_field_flags(parser, Round, ["tool_calls"])
    parser.add_argument("--where", action="append", metavar="FIELD=VALUE", help=HELP["where"])
    parser.add_argument("--ids", type=_ids_in, metavar="FILE", help=f"{HELP['ids']} One to a line.")
    for name in ("sample", "seed", "most_suspect"):
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=HELP[name])
    parser.add_argument("--according-to", metavar="NAME", help=HELP["according_to"])
    parser.add_argument("--taxonomy", required=required, help="such as breakdown, td, bu or bu@1")
    parser.add_argument("--open", action="store_true", help="let workers in at once")
    _add_setting_flags(parser, required)


def _add_setting_flags(parser: CommandParser, required: bool) -> None:
    add_field_flags(parser, Round, Round.SETTINGS, ["annotators"] if required else [], uses_flow="--flow")
    parser.add_argument("--language", choices=dict(settings.LANGUAGES), help="of the worker page")
    parser.add_argument(
        "--bar", dest="barred", nargs="*", action="extend", metavar="ROUND", help="keep these rounds' workers out"
    )


def _ids_in(path: str) -> list[str]:
    try:
        ids = [line.strip() for line in Path(path).read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except (OSError, UnicodeDecodeError) as error:
        raise ArgumentTypeError(f"{path} can't be read as UTF-8 text: {error}") from error
    if not ids:
        raise ArgumentTypeError(f"{path} lists no id.")
    return ids


def _state(data: dict[str, Any]) -> str:
    return data["state"] + ("" if data["origin"] == Round.Origin.WORKERS else f" ({data['origin']} votes)")


def _corpus(data: dict[str, Any]) -> str:
    return data["corpus"] + (f", batch {data['batch']}" if data["batch"] else "")
