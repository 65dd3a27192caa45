"""The files that hold workers' real ids: Prolific's approval and bonus lists, and spreadsheets for other platforms."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from core.errors import Refusal
from core.tables import escape_cell
from crowd import money
from crowd.models import Consent, Link, Payout
from crowd.queries.workers import EARNS_REWARD, Person
from crowd.work import Work

ID_KINDS = {"submission": "submission_id", "participant": "worker__external_id"}


class File(NamedTuple):
    name: str
    text: str

    def response(self) -> HttpResponse:
        kind = "text/csv" if self.name.endswith(".csv") else "text/plain"
        headers = {"Content-Disposition": content_disposition_header(True, self.name), "Cache-Control": "no-store"}
        return HttpResponse(self.text, f"{kind}; charset=utf-8", headers=headers)


def approval_list(work: Work, link: Link, ids: str = "submission") -> File:
    """One id to a line, for each worker of a Prolific study who finished and is not rejected."""
    if link.kind != Link.Kind.PROLIFIC:
        raise Refusal("Only a Prolific study has an approval list. For other links, check the pasted codes.")
    if ids not in ID_KINDS:
        raise Refusal(f"An approval list has {' or '.join(ID_KINDS)} ids.")
    finished = link.participants.filter(EARNS_REWARD, worker__erased_at=None).order_by("pk")
    lines = list(finished.values_list(ID_KINDS[ids], flat=True))
    if missing := lines.count(""):
        raise Refusal(f"{missing} of these workers came without a SESSION_ID. List participant ids instead.")
    return File(f"{work.title}-approve-{link.pk}.txt", "".join(f"{line}\n" for line in lines))


def payout_file(work: Work, payout: Payout, *, again: bool = False) -> File:
    """A batch is handed out once. Only `again` gives it a second time, for a file that was lost before it was paid."""
    if payout.cancelled_at:
        raise Refusal(f"Batch {payout.pk} was cancelled.")
    is_first = Payout.objects.filter(pk=payout.pk, downloaded_at=None).update(downloaded_at=timezone.now())
    if not is_first and not again:
        raise Refusal(
            f"Batch {payout.pk} has been downloaded before, and paying it twice pays its workers twice. "
            "If it was never paid, ask for it again."
        )
    payout.refresh_from_db(fields=["downloaded_at"])
    currency = work.posting.currency
    payments = payout.payments.filter(participant__worker__erased_at=None).order_by("participant")
    rows = [
        (worker_id, code, money.payable(amount, currency), currency)
        for worker_id, code, amount in payments.values_list(
            "participant__worker__external_id", "participant__code", "amount"
        )
    ]
    if payout.link and payout.link.kind == Link.Kind.PROLIFIC:
        return File(f"{work.title}-bonus-{payout.pk}.txt", "".join(f"{row[0]},{row[2]}\n" for row in rows))
    return _spreadsheet(f"{work.title}-payment-{payout.pk}.csv", ["worker_id", "code", "amount", "currency"], rows)


def people_file(work: Work, people: Sequence[Person]) -> File:
    """With a column for each question that anyone answered."""
    agreed = Consent.objects.filter(participant__posting=work.posting, agreed=True)
    consented = dict(agreed.values_list("participant", "given_at"))
    asked = [question["text"] for question in work.posting.questions]
    asked = list(dict.fromkeys(asked + [text for person in people for text in person.participant.answers or {}]))
    header = [
        "worker", "worker_id", "source", "group", "status", "joined_at", "consented_at", "seconds", "dialogues",
        "checks_passed", "checks", "flags", "earned", "hourly_pay", "currency", "code", "submission_id", *asked,
    ]  # fmt: skip

    def row(person: Person) -> list[Any]:
        participant, worker, standing = person.participant, person.participant.worker, person.standing
        return [
            worker.name, worker.external_id, worker.source, participant.group, person.status.value,
            participant.joined_at, consented.get(participant.pk), person.seconds and round(person.seconds),
            standing.dialogues, *(standing.checks or (None, None)), "; ".join(standing.flags), person.earned,
            person.hourly_pay, work.posting.currency, participant.code, participant.submission_id,
            *map((participant.answers or {}).get, asked),
        ]  # fmt: skip

    return _spreadsheet(f"{work.title}-workers.csv", header, map(row, people))


def _spreadsheet(name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> File:
    """With the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    text.write("\ufeff")
    csv.writer(text).writerows(
        [escape_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
    )
    return File(name, text.getvalue())
