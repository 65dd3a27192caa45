import json

from chat.actions import delete_system, save_system, tie_key, untie_key
from chat.models import SYSTEM_FIELDS, KeyTie, System
from chat.serializers import ChatKeyTie, ChatSystem
from chat.tasks import try_system
from core.command import CommandWithActions, Options, add_field_flags
from core.progress import no_progress
from core.tables import aligned


class Command(CommandWithActions):
    help = "Register and test the systems that chat with workers or label a round."

    def add_actions(self) -> None:
        add = self.action("add", "register an OpenAI-compatible endpoint", only_given=True)
        change = self.action("change", "change the settings that are given", only_given=True)
        test = self.action("test", "send one message, with the key in this command's environment")
        delete = self.action("delete", "delete a system that nothing uses")
        self.action("list", "list the systems")
        self.action("keys", "list where each key may be sent")
        for name, text in (("tie", "let a key be sent to an address"), ("untie", "stop sending a key to an address")):
            action = self.action(name, text)
            action.add_argument("variable", help="the environment variable that holds the key")
            action.add_argument("address", help="its scheme, host and port count")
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
        save_system(system, by_operator=True, **changes)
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

    def do_tie(self, options: Options) -> None:
        tie_key(options["variable"], options["address"])
        self.do_keys(options)

    def do_untie(self, options: Options) -> None:
        untie_key(options["variable"], options["address"])
        self.do_keys(options)

    def do_keys(self, options: Options) -> None:
        ties = KeyTie.objects.all()
        text = aligned((tie.variable, tie.origin) for tie in ties) or "No key is tied to an address."
        self.reply(options, {"ties": ChatKeyTie(ties, many=True).data}, text)
