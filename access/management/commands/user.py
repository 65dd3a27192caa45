from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from access import queries
from access.actions import add_account, reset_password, set_active, set_role
from access.models import Role, role_of
from core.command import HatanCommand


class Command(HatanCommand):
    help = "Add, list and change the accounts that sign in to the admin."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        for action, text in {
            "add": "make an account, and print its generated password once",
            "list": "show the accounts",
            "reset": "give an account a new password, and lift its lock-outs",
            "role": "change an account's role",
            "deactivate": "sign an account out, keep it out, and revoke its tokens",
            "activate": "let a deactivated account sign in again",
        }.items():
            arguments = actions.add_parser(action, help=text, description=text)
            self.add_json_flag(arguments)
            if action != "list":
                arguments.add_argument("name")
        actions.choices["add"].add_argument(
            "--role", choices=Role.values, default=Role.RESEARCHER, help="default: researcher"
        )
        actions.choices["role"].add_argument("role", choices=Role.values)

    def handle(self, *args: Any, **options: Any) -> None:
        action, password = options["action"], None
        if action == "list":
            users = list(queries.accounts())
            text = "\n".join(map(_line, users)) or "There are no accounts. Add one: hatan user add NAME --role admin"
            return self.reply(options, {"users": list(map(_described, users))}, text)
        if action == "add":
            user, password = add_account(options["name"], options["role"])
        else:
            user = queries.account_named(options["name"])
            if action == "reset":
                password = reset_password(user)
            elif action == "role":
                set_role(user, options["role"])
            else:
                set_active(user, action == "activate")
        if password:
            text = f"{_line(user)}\nPassword, shown only now: {password}"
            return self.reply(options, _described(user) | {"password": password}, text)
        return self.reply(options, _described(user), _line(user))


def _described(user: User) -> dict[str, Any]:
    return {"name": user.username, "role": role_of(user), "active": user.is_active}


def _line(user: User) -> str:
    return f"{user} ({role_of(user)}{'' if user.is_active else ', deactivated'})"
