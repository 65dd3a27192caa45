import json
from argparse import SUPPRESS
from typing import Any

from django.core.management.base import CommandParser

from chat.actions import delete_system, save_system
from chat.models import SYSTEM_FIELDS, System
from chat.queries import system_details
from chat.tasks import try_system
from chat.validators import KEY_PREFIX
from core.command import HatanCommand
from core.progress import no_progress


class Command(HatanCommand):
    help = "Register and test the chat systems that workers talk to in a collection."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="register an OpenAI-compatible endpoint", argument_default=SUPPRESS)
        change = actions.add_parser("change", help="change the settings that are given", argument_default=SUPPRESS)
        test = actions.add_parser("test", help="send one message, with the key in this command's environment")
        delete = actions.add_parser("delete", help="delete a system that no collection uses")
        self.add_json_flag(actions.add_parser("list", help="list the systems"))
        for action in (add, change, test, delete):
            action.add_argument("name")
            self.add_json_flag(action)
        for action in (add, change):
            action.add_argument("--url", required=action is add, help="the address before /chat/completions")
            action.add_argument("--model", required=action is add)
            action.add_argument("--key-variable", metavar=f"{KEY_PREFIX}X", help="where the key is in the environment")
            action.add_argument("--prompt", help="the system prompt")
            action.add_argument("--opening", action="append", help="an opening line; repeat it for several")
            action.add_argument("--parameters", type=json.loads, metavar="JSON", help="added to each request")
            action.add_argument("--timeout", type=int, metavar="SECONDS", help="default: 30")

    def handle(self, *args: Any, **options: Any) -> None:
        match options["action"]:
            case "list":
                found = System.objects.all()
                text = "\n".join(f"{it.name}: {it.model} at {it.url}" for it in found) or "There are no systems."
                self.reply(options, {"systems": list(map(system_details, found))}, text)
            case "test":
                result = try_system(no_progress, System.objects.named(options["name"]).pk)
                self.reply(options, result, result["message"])
            case "delete":
                delete_system(System.objects.named(options["name"]))
                self.reply(options, {"name": options["name"], "deleted": True}, f"{options['name']} is deleted.")
            case action:
                system = System() if action == "add" else System.objects.named(options["name"])
                changes = {name: options[name] for name in SYSTEM_FIELDS if name in options}
                if "opening" in options:
                    changes["openings"] = "\n".join(options["opening"])
                save_system(system, **changes)
                self.reply(options, system_details(system), f"{system} is saved. `hatan system test` tries it.")
