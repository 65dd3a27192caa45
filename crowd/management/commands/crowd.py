from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from core.command import CommandWithActions, Options
from core.errors import Refusal
from crowd import files, serializers
from crowd.actions import links, payouts, workers
from crowd.actions.postings import change_terms
from crowd.management import printing
from crowd.management.arguments import add_actions
from crowd.models import Link, Participant, Payout, Posting
from crowd.queries.codes import check_codes
from crowd.queries.links import link_in
from crowd.queries.pay import accounts_of, lines_of, payout_in, payouts_of, summarise, sums_of_list
from crowd.queries.workers import participant_named, participants_in, people_of, select_participants, worker_named
from crowd.work import work_named

Kind = Link.Kind


class Command(CommandWithActions):
    help = "Recruit, review and pay the workers of a round or a collection."

    def add_actions(self) -> None:
        add_actions(self)

    def handle(self, *args: Any, **options: Any) -> None:
        self.options = options
        if "name" in options:
            kind = Posting.Kind.COLLECTION if "collection" in options else Posting.Kind.ROUND
            self.work = work_named(kind, options["name"])
            self.posting = self.work.posting
        super().handle(*args, **options)

    def given(self, *names: str) -> dict[str, Any]:
        return {name: self.options[name] for name in names if name in self.options}

    # Recruiting

    def do_terms(self, options: Options) -> None:
        change_terms(self.posting, **self.given(*serializers.TermsSerializer().fields))
        self.reply(options, serializers.TermsSerializer(self.posting).data, printing.terms(self.posting))

    def do_links(self, options: Options) -> None:
        self.show_links(self.posting.links.all())

    def do_add_link(self, options: Options) -> None:
        kind = Kind.PROLIFIC if "prolific" in options else Kind.LINK
        self.show_links([links.add_link(self.work, kind, **self.given(*links.EVERY_OPTION))])

    def do_change_link(self, options: Options) -> None:
        link = self.link()
        links.change_link(link, **self.given(*links.EVERY_OPTION))
        self.show_links([link])

    def do_invite(self, options: Options) -> None:
        self.show_links(links.invite(self.work, **self.given("names", "group")))

    def do_revoke(self, options: Options) -> None:
        link = self.link()
        links.revoke(link)
        self.show_links([link])

    def link(self) -> Link:
        return link_in(self.posting, self.options["link"])

    def show_links(self, shown: Iterable[Link]) -> None:
        self.reply(self.options, {"links": serializers.LinkSerializer(shown, many=True).data}, printing.links(shown))

    # Workers

    def do_workers(self, options: Options) -> None:
        chosen = select_participants(self.work, **self.given("status", "group", "search", "flagged"))
        if "output" in options:
            self.give(lambda: files.people_file(self.work, people_of(self.work, chosen)))
        else:
            self.show_workers(chosen)

    def do_reject(self, options: Options) -> None:
        self.for_each_worker(lambda it: workers.decide(self.work, it, options["action"], **self.given("reason")))

    do_exclude = do_reinstate = do_preview = do_reject

    def do_change_worker(self, options: Options) -> None:
        self.for_each_worker(lambda it: workers.change_worker(it, **self.given(*workers.CHANGEABLE)))

    def do_erase(self, options: Options) -> None:
        worker = worker_named(options["worker"])
        workers.erase_worker(worker, **self.given("even_if_unpaid"))
        self.reply(options, {"name": worker.name}, f"Erased. Their votes stay under {worker}.")

    def do_clashes(self, options: Options) -> None:
        clashes = self.work.clashes()
        names = participants_in(self.posting).in_bulk({clash.participant_id for clash in clashes})
        data = serializers.ClashSerializer(clashes, many=True).data
        self.reply(options, {"clashes": data}, printing.clashes(clashes, names))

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

    def do_pay(self, options: Options) -> None:
        summary, accounts, batches = (
            summarise(self.work),
            accounts_of(self.work),
            payouts_of(self.posting),
        )
        data = serializers.PaySerializer({"summary": summary, "accounts": accounts}).data
        listed = {"batches": serializers.PayoutSerializer(batches, many=True).data}
        self.reply(options, {**data, **listed}, printing.pay(self.posting.currency, summary, accounts, batches))

    def do_approvals(self, options: Options) -> None:
        link = self.prolific_link()
        self.give(lambda: files.approval_list(self.work, link, **self.given("ids", "study", "part")))

    def do_issue(self, options: Options) -> None:
        link = self.link_that_is_due()
        self.give(lambda: self.file_of(payouts.issue_payout(self.work, link, **self.given("study"))))
        if left := sum(len(account.due) for account in accounts_of(self.work) if account.link == link):
            self.stderr.write(f"{left:,} more of this link's workers are due. Issue another batch.", style_func=str)

    def do_lines(self, options: Options) -> None:
        link = (
            None if "batch" in options else self.prolific_link() if "approvals" in options else self.link_that_is_due()
        )
        sums = sums_of_list(self.work, link=link.pk if link else None, **self.given("batch", "study", "approvals"))
        lines = lines_of(self.work, sums)
        self.reply(options, {"lines": serializers.PayLineSerializer(lines, many=True).data}, printing.pay_lines(lines))

    def do_batch(self, options: Options) -> None:
        payout = payout_in(self.posting, options["batch"])
        if "cancel" not in options:
            return self.give(lambda: self.file_of(payout))
        payouts.cancel_payout(payout)
        self.reply(options, serializers.PayoutSerializer(payout).data, printing.batch(payout, self.posting.currency))

    def do_codes(self, options: Options) -> None:
        found = check_codes(self.work, options["pasted"])
        self.reply(
            options, {"codes": serializers.CodeFindingSerializer(found, many=True).data}, printing.findings(found)
        )

    def prolific_link(self) -> Link:
        every = list(self.posting.links.filter(kind=Kind.PROLIFIC))
        named = [link for link in every if link.submissions.filter(study_id=self.options.get("study")).exists()]
        link = self.link_among([*(named or every)], "There is no Prolific study.")
        assert link
        return link

    def link_that_is_due(self) -> Link | None:
        due = [it.link for it in accounts_of(self.work) if it.due and self.options.get("study", it.study) == it.study]
        return self.link_among(list(dict.fromkeys(due)), "Nothing is due. `hatan crowd pay` lists the batches so far.")

    def link_among(self, candidates: list[Link | None], if_none: str) -> Link | None:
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
