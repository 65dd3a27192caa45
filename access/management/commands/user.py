from typing import Any

from django.contrib.auth.models import User

from access import actions
from access.models import Role, role_of
from access.queries import account_named, accounts
from core.command import CommandWithActions, Options


class Command(CommandWithActions):
    help = "Add, list and change the accounts that sign in to the admin."

    def add_actions(self) -> None:
        add = self.action("add", "make an account, and print its generated password once")
        self.action("list", "show the accounts")
        reset = self.action("reset", "give an account a new password, and lift its lock-outs")
        role = self.action("role", "change an account's role")
        deactivate = self.action("deactivate", "sign an account out, keep it out, and revoke its tokens")
        activate = self.action("activate", "let a deactivated account sign in again")
        for action in (add, reset, role, deactivate, activate):
            action.add_argument("name")
        add.add_argument("--role", choices=Role.values, default=Role.RESEARCHER, help="default: researcher")
        role.add_argument("role", choices=Role.values)

    def do_add(self, options: Options) -> None:
        self.show_password(options, *actions.add_account(options["name"], options["role"]))

    def do_list(self, options: Options) -> None:
        users = list(accounts())
        text = "\n".join(map(_line, users)) or "There are no accounts. Add one: hatan user add NAME --role admin"
        self.reply(options, {"users": list(map(_described, users))}, text)

    def do_reset(self, options: Options) -> None:
        user = account_named(options["name"])
        self.show_password(options, user, actions.reset_password(user))

    def do_role(self, options: Options) -> None:
        actions.set_role(user := account_named(options["name"]), options["role"])
        self.reply(options, _described(user), _line(user))

    def do_activate(self, options: Options) -> None:
        actions.set_active(user := account_named(options["name"]), options["action"] == "activate")
        self.reply(options, _described(user), _line(user))

    do_deactivate = do_activate

    def show_password(self, options: Options, user: User, password: str) -> None:
        text = f"{_line(user)}\nPassword, shown only now: {password}"
        self.reply(options, _described(user) | {"password": password}, text)


def _described(user: User) -> dict[str, Any]:
    return {"name": user.username, "role": role_of(user), "active": user.is_active}


def _line(user: User) -> str:
    return f"{user} ({role_of(user)}{'' if user.is_active else ', deactivated'})"
