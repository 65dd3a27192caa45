"""What a report says in words: how to read its figures, and what to do next."""

from collections.abc import Iterator

from agreement.wording import Json, amount, caption, decimal, figures_of, percent, signed
from annotation.models import Round
from taxonomy.models import Version

MERGE_ESTIMATE = "This is an estimate from the old votes: with the merged category, annotators may answer differently."
SIMULATED = "The votes are simulated."
_WORTHWHILE_GAIN = 0.01
_MANY_OTHERS = 0.1
_COMMON_CATEGORY = 0.03


def notes(round: Round, report: Json) -> list[str]:
    found = [SIMULATED] if report["simulated"] else []
    progress = report["progress"]
    if progress["state"] != Round.State.CLOSED or progress["filled"] < progress["wanted"]:
        state = {"open": "is still open", "draft": "has not opened yet", "closed": "is closed but not full"}
        if round.origin == Round.Origin.WORKERS:
            found.append(
                f"The round {state[progress['state']]}: {progress['filled']:,} of {progress['wanted']:,} places are "
                f"filled, and {progress['dialogues_done']:,} of {amount(progress['dialogues'], 'dialogue')} are done."
            )
    if first := report["first_votes"]:
        found.append(
            f"The round stops early, which would bias agreement, so that is computed on the first "
            f"{amount(first, 'vote')} of each dialogue. Majority labels, targets and counts use all votes."
        )
    if excluded := report["excluded"]:
        hidden = amount(sum(row["judgements"] for row in excluded), "judgement")
        found.append(f"Left out: {hidden} by {amount(len(excluded), 'excluded annotator')}.")
    if report["multiple"]:
        found.append(
            "Answers may have several labels. α gives partial credit by the MASI distance. The agreement rate, "
            "both κ and AC1 treat each distinct set of labels as one category."
        )
    if report["anonymous_judgements"] and report["annotators"]:
        found.append(f"Cohen's κ leaves out {amount(report['anonymous_judgements'], 'anonymous vote')}.")
    return found + [caution["message"] for caution in round.cautions]


def caveat(report: Json) -> str:
    """What must go along with any one table or figure of the report."""
    first, excluded = report["first_votes"], len(report["excluded"])
    caveats = [
        (report["simulated"], SIMULATED),
        (report["out_of_date"], "The figures are out of date."),
        (report["progress"]["state"] == Round.State.OPEN, "The round is still open."),
        (first, f"Agreement is on the first {first} votes of each dialogue."),
        (excluded, f"{amount(excluded, 'annotator')} excluded."),
    ]
    return " ".join(text for applies, text in caveats if applies)


def next_steps(version: Version, report: Json) -> list[Json]:
    """The most promising first. Each has a `kind`, a `title`, a `text`, and what it is about."""
    revisions = _breakdown_steps(report) if version.is_breakdown else _taxonomy_steps(report)
    return [*revisions, *_housekeeping_steps(report)]


def _taxonomy_steps(report: Json) -> Iterator[Json]:
    key = report["headline"]
    figure = figures_of(report)[key]
    if merge := _best_merge(report):
        yield _step(
            "merge",
            f"Merge {_captions(report, merge)}",
            f"{figure} would have been {decimal(merge[key])} ({signed(merge['gain'])}), estimated from these votes.",
            codes=merge["codes"],
        )
    partings = sum(question["parted"] for question in report["questions"])
    if partings:
        worst = max(report["questions"], key=lambda question: question["parted"])
        yield _step(
            "question",
            f"Reword “{worst['text']}”",
            f"{percent(worst['share'])} of the pairs who reached it parted ways there. "
            f"That is {percent(worst['parted'] / partings)} of all partings.",
            question=worst["id"],
        )
    if (report["others_share"] or 0) >= _MANY_OTHERS:
        others = max((row for row in report["categories"] if row["is_other"]), key=lambda row: row["count"])
        yield _step(
            "others",
            "Look for a missing category",
            f"{percent(report['others_share'])} of the answers are Others, which can raise κ but explains nothing.",
            codes=[others["code"]],
        )
    if (main := report["main_categories"]) and (merge := _best_merge(main)):
        yield _step(
            "merge_main",
            f"Merge the main categories {_captions(main, merge)}",
            f"{figure} of main categories would have been {decimal(merge[key])} ({signed(merge['gain'])}), "
            "estimated from these votes.",
            codes=merge["codes"],
        )
    yield from _weakest_category(report)


def _breakdown_steps(report: Json) -> Iterator[Json]:
    if targets := report["breakdown_targets"]:
        yield _step(
            "categorise",
            "Find out why they broke down",
            f"{amount(targets, 'turn')} broke down, by the settled labels and otherwise by the votes."
            if report["review"]["settled"]
            else f"PB and B have at least half of the votes on {amount(targets, 'turn')}.",
        )
    if overruled := report["decided_by"]["threshold"]:
        yield _step(
            "threshold",
            "Review what the threshold decided",
            f"The majority label is NB on {amount(overruled, 'turn')} where PB or B got more votes.",
        )
    yield from _weakest_category(report)


def _weakest_category(report: Json) -> Iterator[Json]:
    rows = [row for row in report["categories"] if row["fleiss_kappa"] is not None and not row["is_other"]]
    common = [row for row in rows if row["share"] >= _COMMON_CATEGORY]
    weakest = min(common, key=lambda row: row["fleiss_kappa"], default=None)
    if weakest and weakest["fleiss_kappa"] < (report[report["headline"]] or 0) - _WORTHWHILE_GAIN:
        index = report["categories"].index(weakest)
        confused = [(pairs, column) for column, pairs in enumerate(report["confusion"][index]) if column != index]
        rival = report["categories"][max(confused)[1]]
        yield _step(
            "category",
            f"Explain “{caption(weakest)}” better",
            f"Its κ is {decimal(weakest['fleiss_kappa'])}, the lowest of the common categories. "
            f"It is most often confused with “{caption(rival)}”.",
            codes=[weakest["code"], rival["code"]],
        )


def _housekeeping_steps(report: Json) -> Iterator[Json]:
    if unsettled := report["review"]["unsettled"]:
        yield _step("ties", "Settle the ties", f"There is no majority label on {amount(unsettled, 'turn')}.")
    if at_chance := report["annotators_at_chance"]:
        yield _step(
            "annotators",
            f"Look at {amount(at_chance, 'annotator')}",
            "Their agreement with the others' majority is no better than chance. Disagreeing is not cheating, "
            "so see their times and answers too.",
        )


def _best_merge(level: Json) -> Json | None:
    """Never into Others, which would only hide the confusion."""
    others = {row["code"] for row in level["categories"] if row["is_other"]}
    useful = (merge for merge in level["merges"] if merge["can_merge"] and others.isdisjoint(merge["codes"]))
    return next((merge for merge in useful if merge["gain"] >= _WORTHWHILE_GAIN), None)


def _captions(level: Json, merge: Json) -> str:
    return " and ".join(f"“{caption(row)}”" for row in level["categories"] if row["code"] in merge["codes"])


def _step(kind: str, title: str, text: str, **about: object) -> Json:
    return {"kind": kind, "title": title, "text": text, **about}
