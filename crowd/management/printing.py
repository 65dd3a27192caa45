"""What `hatan crowd` prints for people to read."""

from collections.abc import Iterable, Mapping, Sequence

from core.tables import aligned
from crowd import money
from crowd.models import Link, Payout, Posting
from crowd.queries.codes import Finding
from crowd.queries.links import link_to_hand_out
from crowd.queries.pay import Account, Line, Summary
from crowd.queries.workers import Person
from crowd.templatetags.crowd import duration, in_currency
from crowd.work import Clash


def terms(posting: Posting) -> str:
    rate = money.shown_rate(posting.bonus_per_dialogue, posting.currency)
    bonus = f"{rate} per dialogue after {posting.dialogues_in_reward}"
    return aligned(
        [
            ("Consent", posting.consent_text.partition("\n")[0][:70] or "not asked"),
            ("Instructions", posting.instructions.partition("\n")[0][:70] or "none"),
            *(("Question", " | ".join([it["text"], *it["choices"]])) for it in posting.questions),
            ("Reward", money.shown(posting.reward, posting.currency)),
            ("Bonus", bonus if posting.bonus_per_dialogue else "none"),
            ("Fee without work", money.shown(posting.fee, posting.currency) if posting.fee else "none"),
        ]
    )


def links(links: Iterable[Link]) -> str:
    lines = []
    for link in links:
        about = ", ".join(filter(None, [link.kind, link.platform, link.invitee, f"group {link.group}"]))
        lines.append(f"{link.pk} ({about}): {'revoked' if link.revoked_at else link_to_hand_out(link)}")
        lines += [f"    {name.replace('_', ' ')}: {getattr(link, name)}" for name in link.CODES if getattr(link, name)]
    return "\n".join(lines)


def workers(people: Sequence[Person]) -> str:
    def row(person: Person) -> tuple[object, ...]:
        who, standing, currency = person.participant, person.standing, person.posting.currency
        checks = "{}/{}".format(*standing.checks) if standing.checks else "–"
        pay = in_currency(person.earned, currency), in_currency(person.hourly_pay, currency)
        work = standing.dialogues, standing.skipped, duration(person.seconds), checks
        return who, who.worker.external_id, who.group, person.status.label, *work, *pay, ", ".join(standing.flags)

    header = (
        "Worker",
        "Id",
        "Group",
        "Status",
        "Dialogues",
        "Skipped",
        "Time",
        "Checks",
        "Earned",
        "Per hour",
        "Flags",
    )
    return aligned([header, *map(row, people)]) if people else "No workers."


def pay(currency: str, summary: Summary, accounts: Iterable[Account], payouts: Iterable[Payout]) -> str:
    lines = [
        f"{summary.counts['finished']} of {summary.total} finished, and {summary.flagged} are flagged.",
        f"Median time {duration(summary.median_seconds)}, "
        f"median hourly pay {in_currency(summary.median_hourly_pay, currency)}.",
    ]
    for study in summary.studies:
        verdict = "That meets Prolific's minimum."
        if study.is_underpaid:
            verdict = f"That is UNDER Prolific's minimum: raise it to {money.shown(study.reward_needed, currency)}."
        lines.append(
            f"{_whose(study.link, study.study)}: the reward is {money.shown(study.hourly_reward, currency)} an hour. "
            + verdict
        )
    for account in accounts:
        whose = _whose(account.link, account.study)
        lines.append(f"{whose}: {money.shown(account.total, currency)} is due to {len(account.due)} workers.")
    return "\n".join(lines + [batch(payout, currency) for payout in payouts])


def _whose(link: Link | None, study: str) -> str:
    return f"Link {link.pk}{f', study {study}' if study else ''}" if link else "Invitations"


def pay_lines(found: Sequence[Line]) -> str:
    def row(line: Line) -> tuple[object, ...]:
        person, standing = line.person, line.person.standing
        sums = [in_currency(it, person.posting.currency) for it in (*person.earnings, line.issued, line.amount)]
        who = person.participant.worker.external_id, person.status.label
        return *who, standing.dialogues, standing.skipped, *sums, ", ".join(standing.flags)

    header = ("Id", "Status", "Dialogues", "Skipped", "Reward", "Fee", "Bonus", "Extra", "In batches", "Line", "Flags")
    return aligned([header, *map(row, found)], right=range(2, 10)) if found else "The list is empty."


def clashes(found: Sequence[Clash], workers: Mapping[int, object]) -> str:
    rows = [
        (
            workers[it.participant_id],
            it.dialogue,
            it.turn,
            f"{it.first} {it.first_comment}",
            f"{it.second} {it.second_comment}",
        )
        for it in found
    ]
    return aligned([("Worker", "Dialogue", "Turn", "Counted", "Also given"), *rows]) if found else "No clashes."


def batch(payout: Payout, currency: str) -> str:
    state = "cancelled" if payout.cancelled_at else "given out" if payout.downloaded_at else "not given out yet"
    return f"Batch {payout.pk}: {money.shown(payout.total, currency)} to {payout.workers} workers, {state}."  # type: ignore[attr-defined]


def findings(found: Iterable[Finding]) -> str:
    def row(finding: Finding) -> tuple[object, ...]:
        holder = (finding.holder.worker_id, finding.dialogues) if finding.holder else ("", "")
        return finding.line, finding.verdict.label, finding.code or repr(finding.text), *holder

    return aligned([("Line", "Result", "Code", "Issued to", "Dialogues"), *map(row, found)])
