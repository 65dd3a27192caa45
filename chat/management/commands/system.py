import json

from chat.actions import delete_system, save_system
from chat.models import SYSTEM_FIELDS, System
from chat.serializers import ChatSystem
from chat.tasks import try_system
from core.command import CommandWithActions, Options, add_field_flags
from core.progress import no_progress


class Command(CommandWithActions):
    help = "Register and test the chat systems that workers talk to in a collection."

    def add_actions(self) -> None:
        add = self.action("add", "register an OpenAI-compatible endpoint", only_given=True)
        change = self.action("change", "change the settings that are given", only_given=True)
        test = self.action("test", "send one message, with the key in this command's environment")
        delete = self.action("delete", "delete a system that no collection uses")
        self.action("list", "list the systems")
        for action in (add, change, test, delete):
            action.add_argument("name")
        for action in (add, change):
            action.add_argument("--url", required=action is add, help="the address before /chat/completions")
            action.add_argument("--model", required=action is add)
            add_field_flags(action, System, ["key_variable", "timeout"])
            action.add_argument("--prompt", help="the system prompt")
            action.add_argument("--opening", action="append", help="an opening line; repeat it for several")
            action.add_argument("--parameters", type=json.loads, metavar="JSON", help="added to each request")

    def do_add(self, options: Options) -> None:
        self._save(System(), options)

    def do_change(self, options: Options) -> None:
        self._save(System.objects.named(options["name"]), options)

    def _save(self, system: System, options: Options) -> None:
        changes = {name: options[name] for name in SYSTEM_FIELDS if name in options}
        if "opening" in options:
            changes["openings"] = "\n".join(options["opening"])
        save_system(system, **changes)
        self.reply(options, ChatSystem(system).data, f"{system} is saved. `hatan system test` tries it.")

    def do_test(self, options: Options) -> None:
        result = try_system(no_progress, System.objects.named(options["name"]).pk)
        self.reply(options, result, result["message"])

    def do_delete(self, options: Options) -> None:
        delete_system(System.objects.named(options["name"]))
        self.reply(options, {"name": options["name"], "deleted": True}, f"{options['name']} is deleted.")

    def do_list(self, options: Options) -> None:
        found = System.objects.all()
        text = "\n".join(f"{it.name}: {it.model} at {it.url}" for it in found) or "There are no systems."
        self.reply(options, {"systems": ChatSystem(found, many=True).data}, text)
