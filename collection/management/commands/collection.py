from typing import Any

from django.conf import settings

from chat.models import System
from collection.actions import collections
from collection.models import RULES, Chat, Collection
from collection.queries import chats_in
from collection.serializers import CollectedChat, CollectionDetails
from core.command import CommandWithActions, Options, add_field_flags


class Command(CommandWithActions):
    help = "Have workers chat with systems, and collect the dialogues in a corpus."

    def add_actions(self) -> None:
        create = self.action("create", "make a collection and its corpus", only_given=True)
        change = self.action("change", "change the settings that are given", only_given=True)
        chats = self.action("chats", "print the chats, with those that are kept apart")
        chats.add_argument("--status", choices=Chat.State.values)
        self.action("list", "list the collections")
        simple = {
            "show": "show its progress and its link",
            "open": "let workers in, and resume its paused systems",
            "close": "start no more chats",
            "delete": "delete a collection that nobody has joined",
        }
        for action in (create, change, chats, *(self.action(name, text) for name, text in simple.items())):
            action.add_argument("name")
        for action in (create, change):
            action.add_argument(
                "--system", action="append", dest="systems", required=action is create, metavar="NAME",
                help="repeat it for several",
            )  # fmt: skip
            action.add_argument("--language", choices=dict(settings.LANGUAGES), help="of the worker's page")
            add_field_flags(action, Collection, RULES)
        create.add_argument("--open", action="store_true", dest="open_now", help="open it at once")

    def do_create(self, options: Options) -> None:
        self._show(options, collections.create_collection(options["name"], **_given(options)))

    def do_change(self, options: Options) -> None:
        self._show(options, collections.change_collection(_named(options), **_given(options)))

    def do_show(self, options: Options) -> None:
        self._show(options, _named(options))

    def do_open(self, options: Options) -> None:
        self._show(options, collections.open_collection(_named(options)))

    def do_close(self, options: Options) -> None:
        self._show(options, collections.close_collection(_named(options)))

    def do_delete(self, options: Options) -> None:
        collections.delete_collection(_named(options))
        self.reply(options, {"name": options["name"], "deleted": True}, f"{options['name']} is deleted.")

    def do_list(self, options: Options) -> None:
        found: Any = CollectionDetails(Collection.objects.all(), many=True).data
        self.reply(options, {"collections": found}, "\n".join(map(_headline, found)) or "There are none.")

    def do_chats(self, options: Options) -> None:
        chats: Any = CollectedChat(chats_in(_named(options), options["status"]), many=True).data
        self.reply(options, {"chats": chats}, "\n\n".join(map(_transcript, chats)) or "There are none.")

    def _show(self, options: Options, collection: Collection) -> None:
        details = CollectionDetails(collection).data
        self.reply(options, details, _progress(details))


def _named(options: Options) -> Collection:
    return Collection.objects.named(options["name"])


def _given(options: Options) -> dict[str, Any]:
    given = {name: options[name] for name in (*RULES, "language", "open_now") if name in options}
    if "systems" in options:
        given["systems"] = [System.objects.named(name) for name in options["systems"]]
    return given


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
