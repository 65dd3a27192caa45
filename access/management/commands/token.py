from typing import Any

from django.contrib.auth.models import User

from access.actions import create_token, revoke_token
from access.models import Token
from access.queries import account_named
from core.command import CommandWithActions, Options
from core.errors import NotFound, Refusal
from core.tables import aligned


class Command(CommandWithActions):
    help = "Create, list and revoke tokens for the REST API."

    def add_actions(self) -> None:
        create = self.action("create", "print a new token, once")
        create.add_argument("name", help="what it is for")
        create.add_argument("--user", help="its owner; needed unless there is just one account")
        create.add_argument("--read-only", action="store_true", help="give it only a reader's rights")
        listing = self.action("list", "show the tokens that are not revoked")
        listing.add_argument("--user", help="only this account's")
        revoke = self.action("revoke", "end a token at once")
        revoke.add_argument("id", type=int, help="as `hatan token list` shows it")

    def do_create(self, options: Options) -> None:
        owner = account_named(options["user"]) if options["user"] else _only_account()
        token, secret = create_token(owner, options["name"], read_only=options["read_only"])
        self.reply(options, _described(token) | {"token": secret}, secret)

    def do_list(self, options: Options) -> None:
        owned = account_named(options["user"]).tokens if options["user"] else Token.objects
        tokens = owned.filter(revoked_at=None).select_related("user")
        text = aligned(map(_row, tokens), right=[0]) or "There are no tokens."
        self.reply(options, {"tokens": list(map(_described, tokens))}, text)

    def do_revoke(self, options: Options) -> None:
        if not (found := Token.objects.filter(pk=options["id"]).first()):
            raise NotFound(f"There is no token {options['id']}. `hatan token list` shows their ids.")
        revoke_token(found)
        self.reply(options, _described(found) | {"revoked": True}, f"The token “{found}” is revoked.")


def _only_account() -> User:
    match list(User.objects.filter(is_active=True)[:2]):
        case [user]:
            return user
        case []:
            raise Refusal("A token belongs to an account, and there is none. Add one with: hatan user add NAME")
    raise Refusal("There are several accounts. Name the token's owner with --user.")


def _described(token: Token) -> dict[str, Any]:
    return {
        "id": token.pk,
        "name": token.name,
        "user": token.user.username,
        "ending": token.ending,
        "read_only": not token.can_change,
        "created_at": token.created_at.isoformat(),
        "used_at": token.used_at and token.used_at.isoformat(),
    }


def _row(token: Token) -> tuple[object, ...]:
    rights = "read and write" if token.can_change else "read-only"
    return token.pk, f"…{token.ending}", f"{token.name} ({token.user}, {rights})"
