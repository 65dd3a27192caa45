"""The actions and options of `hatan crowd`."""

from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.command import CommandWithActions, add_field_flags
from crowd.actions.links import EVERY_OPTION
from crowd.actions.workers import CHANGEABLE, DECISIONS
from crowd.files import ID_KINDS
from crowd.models import Link, Participant, Posting
from crowd.queries.workers import Status


def add_actions(command: CommandWithActions) -> None:
    def action(name: str, help: str, *, of_work: bool = True) -> CommandParser:
        added = command.action(name, help, only_given=True)
        if of_work:
            added.add_argument("name", metavar="ROUND")
            added.add_argument("--collection", action="store_true", help="ROUND is the name of a collection")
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
    add_field_flags(terms, Posting, [name for name in Posting.RATES if name != "currency"])

    action("links", "List the links.")
    add, change = action("add-link", "Add a plain link or a Prolific study."), action("change-link", "Change a link.")
    add.add_argument("--prolific", action="store_true")
    change.add_argument("link", type=int)
    for link in (add, change):
        add_field_flags(link, Link, EVERY_OPTION, asks_id="--ask-id", is_signed="--signed")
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
        if name in ("reject", "exclude"):
            decision.add_argument("--reason", required=True, help="reports and exports show it")
    action("clashes", "List the turns that were answered twice under one id.")
    change = action("change-worker", "Change workers' group or extra bonus.")
    change.add_argument("workers", nargs="+", metavar="WORKER")
    add_field_flags(change, Participant, CHANGEABLE)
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
    approvals.add_argument("--part", type=int, metavar="N", help="needed past 1,000 lines, which is one part")
    lines = action("lines", "Show the work behind each line of a batch, an approval list or what is due.")
    lines.add_argument("--link", type=int, help="needed if there are several")
    which = lines.add_mutually_exclusive_group()
    which.add_argument("--batch", type=int, metavar="N")
    which.add_argument("--approvals", action="store_true")
    for listing in (approvals, issue, lines):
        listing.add_argument("--study", help="Prolific's STUDY_ID; needed if the link has served several")
    for printing in (approvals, issue, batch):
        printing.add_argument("--output", type=Path, metavar="FILE", help="a new file to write instead")
    codes = action("codes", "Check completion codes against those issued.")
    codes.add_argument("pasted", type=_text_in, metavar="FILE", help="codes, or rows that hold them")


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
