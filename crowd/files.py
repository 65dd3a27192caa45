"""The files that hold workers' real ids: Prolific's approval and bonus lists, and spreadsheets for other platforms."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from core.bulk import in_chunks
from core.errors import Refusal
from core.tables import escape_cell
from crowd import money, prolific
from crowd.actions.payouts import hand_out, note_listed
from crowd.models import Consent, Link, Payout
from crowd.queries.pay import to_approve
from crowd.queries.workers import Person
from crowd.work import Work

ID_KINDS = {"submission": "submission__session_id", "participant": "worker__external_id"}


class File(NamedTuple):
    name: str
    text: str

    def response(self) -> HttpResponse:
        kind = "text/csv" if self.name.endswith(".csv") else "text/plain"
        headers = {"Content-Disposition": content_disposition_header(True, self.name), "Cache-Control": "no-store"}
        return HttpResponse(self.text, f"{kind}; charset=utf-8", headers=headers)


def approval_list(
    work: Work, link: Link, ids: str = "submission", study: str | None = None, part: int | None = None
) -> File:
    """One id to a line, for each worker of a Prolific study who finished and is not rejected."""
    if ids not in ID_KINDS:
        raise Refusal(f"An approval list has {' or '.join(ID_KINDS)} ids.")
    rows = to_approve(link, study).values_list("submission", ID_KINDS[ids])
    parts = list(in_chunks(rows, prolific.MOST_APPROVALS)) or [[]]
    if (part is None and len(parts) > 1) or not 1 <= (part or 1) <= len(parts):
        raise Refusal(
            f"Prolific takes {prolific.MOST_APPROVALS:,} approvals at a time. Ask for a part from 1 to {len(parts)}."
        )
    listed = dict(parts[(part or 1) - 1])
    if missing := list(listed.values()).count(""):
        raise Refusal(f"{missing} of these workers came without a SESSION_ID. List participant ids instead.")
    note_listed(listed)
    name = "-".join(
        filter(None, [work.title, "approve", study or str(link.pk), f"part{part}" if len(parts) > 1 else ""])
    )
    return File(f"{name}.txt", "".join(f"{line}\n" for line in listed.values()))


def payout_file(work: Work, payout: Payout, *, again: bool = False) -> File:
    hand_out(payout, again=again)
    currency = work.posting.currency
    payments = payout.payments.filter(participant__is_erased=False).order_by("participant")
    rows = [
        (it.participant.worker.external_id, it.participant.code_given, money.payable(it.amount, currency), currency)
        for it in payments.select_related("participant__worker").prefetch_related("participant__link")
    ]
    if payout.link and payout.link.kind == Link.Kind.PROLIFIC:
        name = "-".join(filter(None, [work.title, "bonus", str(payout.pk), payout.study_id]))
        return File(f"{name}.txt", "".join(f"{row[0]},{row[2]}\n" for row in rows))
    return _spreadsheet(f"{work.title}-payment-{payout.pk}.csv", ["worker_id", "code", "amount", "currency"], rows)


def people_file(work: Work, people: Sequence[Person]) -> File:
    """With a column for each question that anyone answered."""
    agreed = Consent.objects.filter(participant__posting=work.posting, agreed=True)
    consented = dict(agreed.values_list("participant", "given_at"))
    asked = [question["text"] for question in work.posting.questions]
    asked = list(dict.fromkeys(asked + [text for person in people for text in person.participant.answers or {}]))
    header = [
        "worker", "worker_id", "source", "group", "status", "joined_at", "consented_at", "seconds", "dialogues",
        "checks_passed", "checks", "flags", "earned", "hourly_pay", "currency", "code", "submission_id",
        "study_id", "platform", "skipped", *asked,
    ]  # fmt: skip

    def row(person: Person) -> list[Any]:
        participant, worker, standing = person.participant, person.participant.worker, person.standing
        return [
            worker.name, worker.external_id, worker.source, participant.group, person.status.value,
            participant.joined_at, consented.get(participant.pk), person.seconds and round(person.seconds),
            standing.dialogues, *(standing.checks or (None, None)), "; ".join(standing.flags), person.earned,
            person.hourly_pay, work.posting.currency, participant.code_given, person.submission_id,
            person.study_id, worker.platform, standing.skipped,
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
