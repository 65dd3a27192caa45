from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from core.command import HatanCommand
from core.errors import Refusal
from crowd import files, serializers
from crowd.actions import links as crowd_links
from crowd.actions import payouts
from crowd.actions import workers as crowd_workers
from crowd.actions.links import OPTIONS, add_entrance, change_entrance
from crowd.actions.postings import change_terms
from crowd.actions.workers import DECISIONS, erase_worker
from crowd.management import printing
from crowd.management.arguments import add_actions
from crowd.models import Entrance, Participant, Payout, Posting
from crowd.queries.codes import check_codes
from crowd.queries.links import entrance_in
from crowd.queries.pay import accounts_of, payout_in, payouts_of, summarise
from crowd.queries.workers import participant_named, participants_in, people_of, select_participants, worker_named
from crowd.work import work_named

Kind = Entrance.Kind
_LINK_OPTIONS = {name for names in OPTIONS.values() for name in names}


class Command(HatanCommand):
    help = "Recruit, review and pay the workers of a round or a collection."

    def add_arguments(self, parser: CommandParser) -> None:
        add_actions(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        self.options, action = options, options["action"]
        if "name" in options:
            kind = Posting.Kind.COLLECTION if "collection" in options else Posting.Kind.ROUND
            self.work = work_named(kind, options["name"])
            self.posting = self.work.posting
        getattr(self, "decide" if action in DECISIONS else action.replace("-", "_"))()

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.options[name] for name in names if name in self.options}

    # Recruiting

    def terms(self) -> None:
        change_terms(self.posting, **self.given(*serializers.TermsSerializer().fields))
        self.reply(self.options, serializers.TermsSerializer(self.posting).data, printing.terms(self.posting))

    def links(self) -> None:
        self.show_links(self.posting.entrances.all())

    def add_link(self) -> None:
        kind = Kind.PROLIFIC if "prolific" in self.options else Kind.LINK
        self.show_links([add_entrance(self.work, kind, **self.given(*_LINK_OPTIONS))])

    def change_link(self) -> None:
        link = self.link()
        change_entrance(link, **self.given(*_LINK_OPTIONS))
        self.show_links([link])

    def invite(self) -> None:
        self.show_links(crowd_links.invite(self.work, **self.given("names", "group")))

    def revoke(self) -> None:
        link = self.link()
        crowd_links.revoke(link)
        self.show_links([link])

    def link(self) -> Entrance:
        return entrance_in(self.posting, self.options["link"])

    def show_links(self, links: Iterable[Entrance]) -> None:
        self.reply(
            self.options, {"links": serializers.EntranceSerializer(links, many=True).data}, printing.links(links)
        )

    # Workers

    def workers(self) -> None:
        chosen = select_participants(self.work, **self.given("status", "group", "search", "flagged"))
        if "output" in self.options:
            self.give(lambda: files.people_file(self.work, people_of(self.work, chosen)))
        else:
            self.show_workers(chosen)

    def decide(self) -> None:
        self.for_each_worker(
            lambda it: crowd_workers.decide(self.work, it, self.options["action"], **self.given("reason"))
        )

    def change_worker(self) -> None:
        self.for_each_worker(lambda it: crowd_workers.change_worker(it, **self.given("group", "extra_bonus")))

    def erase(self) -> None:
        worker = worker_named(self.options["worker"])
        erase_worker(worker, **self.given("even_if_unpaid"))
        self.reply(self.options, {"name": worker.name}, f"Erased. Their votes stay under {worker}.")

    def for_each_worker(self, change: Callable[[Participant], None]) -> None:
        """A name that is wrong stops it before anything changes."""
        chosen = [participant_named(self.posting, name) for name in self.options["workers"]]
        for participant in chosen:
            change(participant)
        self.show_workers(participants_in(self.posting).filter(pk__in=[it.pk for it in chosen]).order_by("id"))

    def show_workers(self, participants: Iterable[Participant]) -> None:
        people = people_of(self.work, participants)
        self.reply(
            self.options, {"workers": serializers.WorkerSerializer(people, many=True).data}, printing.workers(people)
        )

    # Paying

    def pay(self) -> None:
        summary, accounts, batches = (
            summarise(self.work),
            accounts_of(self.work),
            payouts_of(self.posting),
        )
        data = serializers.PaySerializer({"summary": summary, "accounts": accounts}).data
        listed = {"batches": serializers.PayoutSerializer(batches, many=True).data}
        self.reply(self.options, {**data, **listed}, printing.pay(self.posting.currency, summary, accounts, batches))

    def approvals(self) -> None:
        study = self.link_among(list(self.posting.entrances.filter(kind=Kind.PROLIFIC)), "There is no Prolific study.")
        assert study
        self.give(lambda: files.approval_list(self.work, study, **self.given("ids")))

    def issue(self) -> None:
        due = [account.entrance for account in accounts_of(self.work) if account.due]
        link = self.link_among(due, "Nothing is due. `hatan crowd pay` lists the batches so far.")
        self.give(lambda: self.file_of(payouts.issue_payout(self.work, link)))

    def batch(self) -> None:
        payout = payout_in(self.posting, self.options["batch"])
        if "cancel" not in self.options:
            return self.give(lambda: self.file_of(payout))
        payouts.cancel_payout(payout)
        self.reply(
            self.options, serializers.PayoutSerializer(payout).data, printing.batch(payout, self.posting.currency)
        )

    def codes(self) -> None:
        found = check_codes(self.work, self.options["pasted"])
        self.reply(
            self.options, {"codes": serializers.CodeFindingSerializer(found, many=True).data}, printing.findings(found)
        )

    def link_among(self, candidates: list[Entrance | None], if_none: str) -> Entrance | None:
        if "link" in self.options:
            return self.link()
        if len(candidates) != 1:
            raise Refusal("Say which with --link. `hatan crowd links` lists them." if candidates else if_none)
        return candidates[0]

    def file_of(self, payout: Payout) -> files.File:
        file = files.payout_file(self.work, payout, **self.given("again"))
        self.stderr.write(printing.batch(payout, self.posting.currency), style_func=str)
        return file

    def give(self, make: Callable[[], files.File]) -> None:
        """The output is opened first, so that no batch is recorded as given out when it couldn't be written."""
        path: Path | None = self.options.get("output")
        if path is None:
            file = make()
            return self.reply(self.options, file._asdict(), file.text.removeprefix("\ufeff").rstrip())
        with path.open("x", encoding="utf-8", newline="") as output:
            try:
                output.write(make().text)
            except Refusal:
                path.unlink()
                raise
        self.reply(self.options, {"path": str(path)}, f"Wrote {path}.")
