"""The actions and options of `hatan crowd`."""

from argparse import SUPPRESS, ArgumentTypeError, BooleanOptionalAction
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from crowd.actions.workers import DECISIONS
from crowd.files import ID_KINDS
from crowd.models import Posting
from crowd.queries.workers import Status


def add_actions(parser: CommandParser) -> None:
    """An option that isn't given is left out, so that it changes nothing."""
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, help: str, *, of_work: bool = True) -> CommandParser:
        added = actions.add_parser(name, help=help, description=help, argument_default=SUPPRESS)
        if of_work:
            added.add_argument("name", metavar="ROUND")
            added.add_argument("--collection", action="store_true", help="ROUND is the name of a collection")
        HatanCommand.add_json_flag(added)
        return added

    _add_recruiting(action)
    _add_workers(action)
    _add_paying(action)


def _add_recruiting(action: Any) -> None:
    terms = action("terms", "Show or change the consent text, questions and pay.")
    terms.add_argument("--consent", dest="consent_text", type=_text_in, metavar="FILE", help="Markdown")
    terms.add_argument("--instructions", type=_text_in, metavar="FILE", help="Markdown")
    questions = terms.add_mutually_exclusive_group()
    questions.add_argument(
        "--question", dest="questions", action="append", type=_question, metavar="TEXT[|CHOICE…]", help="replaces all"
    )
    questions.add_argument("--no-questions", dest="questions", action="store_const", const=[])
    terms.add_argument("--currency", type=str.upper, choices=Posting.Currency.values)
    terms.add_argument("--reward", type=_money, help="for finishing: 1.50 is £1.50")
    terms.add_argument("--bonus-per-dialogue", type=_money)
    terms.add_argument("--dialogues-in-reward", type=int, metavar="N", help="the bonus starts after so many")

    action("links", "List the ways in.")
    add, change = action("add-link", "Add a plain link or a Prolific study."), action("change-link", "Change a link.")
    add.add_argument("--prolific", action="store_true")
    change.add_argument("link", type=int)
    for link in (add, change):
        link.add_argument("--group")
        link.add_argument("--completion-code", metavar="CODE", help="default: personal codes; for Prolific, made up")
        link.add_argument("--screen-out-code", metavar="CODE")
        link.add_argument("--no-consent-code", metavar="CODE")
        link.add_argument("--ask-id", dest="asks_id", action=BooleanOptionalAction, help="plain links; default: yes")
        link.add_argument("--signed", dest="is_signed", action=BooleanOptionalAction, help="Prolific; default: no")
        link.add_argument("--study-id", help="Prolific: turn away other studies' workers")
    invite = action("invite", "Make a personal link for each name.")
    invite.add_argument("names", nargs="+", metavar="NAME")
    invite.add_argument("--group")
    action("revoke", "Revoke a link.").add_argument("link", type=int)


def _add_workers(action: Any) -> None:
    workers = action("workers", "List the workers, with their time, checks, flags and pay.")
    workers.add_argument("--status", choices=Status.values)
    workers.add_argument("--group")
    workers.add_argument("--search", help="part of a pseudonym or id, or a whole code")
    workers.add_argument("--flagged", action="store_true")
    workers.add_argument("--output", type=Path, metavar="FILE.csv", help="write them, with their answers, to a file")
    for name, help in DECISIONS.items():
        decision = action(name, help)
        decision.add_argument("workers", nargs="+", metavar="WORKER", help="a pseudonym or an id")
        if name != "reinstate":
            decision.add_argument("--reason", required=True, help="reports and exports show it")
    change = action("change-worker", "Change workers' group or extra bonus.")
    change.add_argument("workers", nargs="+", metavar="WORKER")
    change.add_argument("--group")
    change.add_argument("--extra-bonus", type=_money, help="their total, on top of what the rates give")
    erase = action("erase", "Erase a worker's personal data from every round and collection.", of_work=False)
    erase.add_argument("worker", help="a pseudonym or an id")
    erase.add_argument("--even-if-unpaid", action="store_true")


def _add_paying(action: Any) -> None:
    action("pay", "Show the hourly pay, what is due, and the batches so far.")
    approvals = action("approvals", "Print a Prolific study's approval list.")
    approvals.add_argument("--link", type=int, help="needed if there are several studies")
    approvals.add_argument("--ids", choices=list(ID_KINDS), help="default: submission")
    issue = action("issue", "Record what is due as a batch, and print its file.")
    issue.add_argument("--link", type=int, help="needed if several are due; any invitation stands for all")
    batch = action("batch", "Print a batch's file, or cancel it.")
    batch.add_argument("batch", type=int)
    either = batch.add_mutually_exclusive_group()
    either.add_argument("--again", action="store_true", help="although it was given out before")
    either.add_argument("--cancel", action="store_true", help="it was never paid, so its sums are due again")
    for printing in (approvals, issue, batch):
        printing.add_argument("--output", type=Path, metavar="FILE", help="a new file to write instead")
    codes = action("codes", "Check completion codes against those issued.")
    codes.add_argument("pasted", type=_text_in, metavar="FILE", help="codes, or rows that hold them")


def _money(text: str) -> Decimal:
    try:
        if (amount := Decimal(text)).is_finite():
            return amount
    except InvalidOperation:
        pass
    raise ArgumentTypeError(f"{text!r} is not a sum. Write it as 1.50, with no sign or comma.")


def _question(text: str) -> dict[str, Any]:
    asked, *choices = text.split("|")
    return {"text": asked, "choices": choices}


def _text_in(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ArgumentTypeError(error) from error
    except UnicodeDecodeError as error:
        raise ArgumentTypeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
