from argparse import SUPPRESS
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from chat.models import System
from collection.actions import collections
from collection.models import RULES, Chat, Collection
from collection.queries import chat_details, chats_in, collection_details
from core.command import HatanCommand


class Command(HatanCommand):
    help = "Have workers chat with systems, and collect the dialogues in a corpus."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="make a collection and its corpus", argument_default=SUPPRESS)
        change = actions.add_parser("change", help="change the settings that are given", argument_default=SUPPRESS)
        chats = actions.add_parser("chats", help="print the chats, with those that are kept apart")
        chats.add_argument("--status", choices=Chat.State.values)
        simple = {
            "show": "show its progress and its link",
            "open": "let workers in, and resume its paused systems",
            "close": "start no more chats",
            "delete": "delete a collection that nobody has joined",
        }
        self.add_json_flag(actions.add_parser("list", help="list the collections"))
        for action in (create, change, chats, *(actions.add_parser(name, help=text) for name, text in simple.items())):
            action.add_argument("name")
            self.add_json_flag(action)
        for action in (create, change):
            action.add_argument(
                "--system", action="append", dest="systems", required=action is create, metavar="NAME",
                help="repeat it for several",
            )  # fmt: skip
            action.add_argument("--language", choices=dict(settings.LANGUAGES), help="of the worker's page")
            for rule in RULES:
                field: Any = Collection._meta.get_field(rule)
                default = f" (default: {field.default})" if field.has_default() else ""
                action.add_argument(
                    f"--{rule.replace('_', '-')}", type=int, metavar="N", help=field.help_text + default
                )
        create.add_argument("--open", action="store_true", dest="open_now", help="open it at once")

    def handle(self, *args: Any, **options: Any) -> None:
        match options["action"]:
            case "list":
                found = [collection_details(collection) for collection in Collection.objects.all()]
                self.reply(options, {"collections": found}, "\n".join(map(_headline, found)) or "There are none.")
            case "chats":
                chats = list(map(chat_details, chats_in(Collection.objects.named(options["name"]), options["status"])))
                self.reply(options, {"chats": chats}, "\n\n".join(map(_transcript, chats)) or "There are none.")
            case "delete":
                collections.delete_collection(Collection.objects.named(options["name"]))
                self.reply(options, {"name": options["name"], "deleted": True}, f"{options['name']} is deleted.")
            case _:
                details = collection_details(_changed(options))
                self.reply(options, details, _progress(details))


def _changed(options: dict[str, Any]) -> Collection:
    given = {name: options[name] for name in (*RULES, "language", "open_now") if name in options}
    if "systems" in options:
        given["systems"] = [System.objects.named(name) for name in options["systems"]]
    if options["action"] == "create":
        return collections.create_collection(options["name"], **given)
    collection = Collection.objects.named(options["name"])
    match options["action"]:
        case "change":
            return collections.change_collection(collection, **given)
        case "open":
            return collections.open_collection(collection)
        case "close":
            return collections.close_collection(collection)
    return collection


def _headline(details: dict[str, Any]) -> str:
    return "{name} ({state}): {finished:,} of {wanted:,} dialogues, {calls:,} of {most_calls:,} calls".format(**details)


def _progress(details: dict[str, Any]) -> str:
    lines = [_headline(details)]
    for system in details["systems"]:
        counts = ", ".join(f"{number:,} {status}" for status, number in system["chats"].items() if number)
        paused = f". Paused: {system['last_error']}" if system["is_paused"] else ""
        lines.append(f"  {system['name']}: {counts or 'no chats yet'}{paused}")
    return "\n".join([*lines, f"Link for workers: {details['join_url'] or 'none'}"])


def _transcript(chat: dict[str, Any]) -> str:
    heading = "Chat {id} ({status}): {worker} with {system}. {error}".format(**chat).strip()
    # As Python literals, so that a worker's control characters can't reach the terminal.
    return "\n".join([heading, *(f"  {turn['speaker']}: {turn['text']!r}" for turn in chat["turns"])])
