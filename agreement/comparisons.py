"""One round against another, and a taxonomy's rounds in a row."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np
from django.core.cache import cache
from django.db.models import Exists, OuterRef

from agreement.analysis.figures import FEW_DIALOGUES, NO_SPREAD, interval_around
from agreement.report import Reading
from agreement.stats.coefficients import ALPHA, FIGURES, FLEISS
from agreement.stats.intervals import FEWEST_ANNOTATORS, FEWEST_DIALOGUES, Effects, margins, margins_across_panels
from agreement.wording import NAMES, Json, decimal, percent, signed
from annotation.models import Judgement, Round
from core.errors import Refusal
from taxonomy.changes import changes_between
from taxonomy.models import Taxonomy

_ACROSS_CORPORA = "The rounds are on different corpora, which may explain a difference by itself."
_NOTABLE_OTHERS = 0.05
_OF_A_STEP = ("headline", "verdict", "difference", "larger_than_chance", "method", "changes", "taxonomy_changes")


def compare(before: Reading, after: Reading) -> Json:
    """Differences are `after` minus `before`."""
    if before.round == after.round:
        raise Refusal("Choose two different rounds.")
    old, new = before.brief(), after.brief()
    stamps = (f"{it.round.pk}@{it.report.computed_at.timestamp()}" for it in (before, after))
    resampled: Json = cache.get_or_set(f"resampled:{':'.join(stamps)}", lambda: _resample(before, after), None) or {}
    difference = _difference(old, new, resampled)
    larger = {
        key: interval and not interval[0] <= 0 <= interval[1] for key, interval in difference["intervals"].items()
    }
    key = ALPHA if old["multiple"] or new["multiple"] else FLEISS
    versions = before.version, after.version
    verdict = _verdict(f"From {before.round} to {after.round}", key, difference, larger[key])
    # The same dialogues may have been imported twice.
    across = before.round.corpus_id != after.round.corpus_id and not resampled["same_dialogues"]
    return {
        "before": old,
        "after": new,
        "headline": key,
        "difference": difference,
        "larger_than_chance": larger,
        "verdict": verdict + f" {_ACROSS_CORPORA}" * across,
        "across_corpora": across,
        **{name: resampled[name] for name in ("shared_dialogues", "shared_annotators", "annotators_resampled")},
        "method": _method(resampled),
        "changes": list(_changes(before.round, after.round, old, new, resampled)),
        "taxonomy_changes": changes_between(*versions) if _is_revision(before.round, after.round) else [],
    }


def _resample(before: Reading, after: Reading) -> Json:
    old, new = before.arrays, after.arrays
    dialogues = Effects(new.dialogue_keys, new.dialogue_pulls).minus(Effects(old.dialogue_keys, old.dialogue_pulls))
    workers = Effects(new.worker_ids, new.worker_pulls).minus(Effects(old.worker_ids, old.worker_pulls))
    sizes = len(old.worker_ids), len(new.worker_ids)
    same_panel = len(workers.units) == min(sizes)  # the union is no larger than either
    across = not same_panel and max(sizes) >= FEWEST_ANNOTATORS
    enough = min(len(old.dialogue_keys), len(new.dialogue_keys)) >= FEWEST_DIALOGUES
    if not enough:
        found = np.full(len(FIGURES), np.nan)
    elif across:
        found = margins_across_panels(dialogues, workers, old.worker_noise + new.worker_noise)
    else:
        found = margins(dialogues)
    return {
        "margins": found.tolist(),
        "enough": enough,
        "shared_dialogues": len(old.dialogue_keys) + len(new.dialogue_keys) - len(dialogues.units),
        "same_dialogues": len(dialogues.units) == max(len(old.dialogue_keys), len(new.dialogue_keys)),
        "shared_annotators": sum(sizes) - len(workers.units),
        "panels": sizes,
        "same_panel": same_panel,
        "annotators_resampled": across,
    }


def _difference(old: Json, new: Json, resampled: Json) -> Json:
    difference: Json = {"intervals": {}, "undefined": {}}
    for key, margin in zip(FIGURES, resampled["margins"], strict=True):
        lacking = next((side for side in (old, new) if side[key] is None), None)
        difference[key] = None if lacking else new[key] - old[key]
        difference["intervals"][key] = interval_around(difference[key], margin, -2, 2)
        if lacking:
            difference["undefined"][key] = f"In {lacking['round']}: {lacking['undefined'][key]}"
        if difference["intervals"][key] is None:
            reason = difference["undefined"].get(key) or (NO_SPREAD if resampled["enough"] else FEW_DIALOGUES)
            difference["undefined"][f"{key}_interval"] = reason
    return difference


def _verdict(rounds: str, key: str, difference: Json, larger: bool | None) -> str:
    if (change := difference[key]) is None:
        return f"{rounds}, {NAMES[key]} can't be compared. {difference['undefined'][key]}"
    way = "changed" if round(change, 3) == 0 else "rose" if change > 0 else "fell"
    moved = f"{rounds}, {NAMES[key]} {way} by {decimal(abs(change))}"
    if larger is None:
        return f"{moved}, but that can't be told from chance. {difference['undefined'][f'{key}_interval']}"
    low, high = difference["intervals"][key]
    return f"{moved} (95%: {signed(low)} to {signed(high)}), which is {'' if larger else 'no '}larger than chance."


def _method(resampled: Json) -> str:
    shared = resampled["shared_dialogues"]
    method = "Dialogues are resampled" + (f", paired on the {shared:,} that the rounds share." if shared else ".")
    if resampled["annotators_resampled"]:
        method += " The panels differ, so annotators are resampled as well."
    if not resampled["same_panel"] and 0 < min(resampled["panels"]) < FEWEST_ANNOTATORS:
        method += " A panel of two is too small to resample, so the verdict holds for those two only."
    return method


def _changes(first: Round, second: Round, old: Json, new: Json, resampled: Json) -> Iterator[Json]:
    """What differs or not besides the figures. `caution` marks what may explain a difference by itself."""

    def change(what: str, text: str, caution: bool) -> Json:
        return {"what": what, "text": text, "caution": caution}

    def from_to(before: object, after: object) -> str:
        return f"{before} in both" if before == after else f"{before} → {after}"

    if date_of(first) > date_of(second):
        yield change("Order", f"{first} is the later round", True)
    yield change("Version", from_to(old["taxonomy"], new["taxonomy"]), False)
    yield change(
        "Categories",
        from_to(old["category_count"], new["category_count"]),
        old["category_count"] != new["category_count"],
    )
    if old["others_share"] or new["others_share"]:
        moved = abs((new["others_share"] or 0) - (old["others_share"] or 0)) >= _NOTABLE_OTHERS
        text = from_to(percent(old["others_share"]), percent(new["others_share"]))
        yield change("Share of Others", text + ". Answers that gather in Others raise agreement." * moved, moved)
    shared, workers = resampled["shared_dialogues"], resampled["shared_annotators"]
    panels = f"{old['annotators']:,} → {new['annotators']:,}, with {f'{workers:,}' if workers else 'none'} in both"
    if resampled["same_panel"]:
        panels = f"The same {workers:,}" if workers else "None that are named"
    yield change("Workers", panels, not resampled["same_panel"])
    batches = from_to(*(f"{it.corpus}, batch {it.batch}" if it.batch else str(it.corpus) for it in (first, second)))
    # Workers who meet a dialogue again may remember it.
    caution = bool(shared and workers) or first.corpus_id != second.corpus_id
    yield change("Dialogues", f"{batches} ({f'{shared:,}' if shared else 'none'} shared)", caution)
    if first.uses_flow != second.uses_flow:
        yield change("Decision flow", "Now used" if second.uses_flow else "No longer used", True)
    if old["excluded"] or new["excluded"]:
        yield change("Excluded annotators", from_to(len(old["excluded"]), len(new["excluded"])), True)


def _is_revision(first: Round, second: Round) -> bool:
    return first.version != second.version and first.version.taxonomy_id == second.version.taxonomy_id


def date_of(round: Round) -> tuple[datetime, int]:
    """Rounds are in the order in which they opened, whenever they were planned."""
    return round.opened_at or round.created_at, round.pk


def usual_other(round: Round, others: list[Round]) -> Round | None:
    """The round before it, or else the one after, on its corpus and under its taxonomy."""
    near = sorted((it for it in others if it.corpus_id == round.corpus_id), key=date_of)
    if previous := next((it for it in near if it.pk == round.previous_id), None):
        return previous
    alike = [it for it in near if it.version.taxonomy_id == round.version.taxonomy_id]
    earlier = [it for it in alike if date_of(it) < date_of(round)]
    return earlier[-1] if earlier else next(iter(alike), None)


def rounds_of(taxonomies: list[Taxonomy]) -> list[Round]:
    """Those with answers, oldest first."""
    answered = Exists(Judgement.objects.filter(round=OuterRef("pk")))
    rounds = Round.objects.filter(answered, version__taxonomy__in=taxonomies)
    return sorted(rounds.select_related("version__taxonomy", "corpus", "batch"), key=date_of)


def histories(taxonomies: list[Taxonomy], readings: list[Reading]) -> list[Json]:
    """One for each taxonomy, of its rounds that have votes. Each but the first says how it differs from the last."""
    found = []
    for taxonomy in taxonomies:
        own = [it for it in readings if it.version.taxonomy_id == taxonomy.pk and it.report.headline["judgements"]]
        rounds = [it.brief() | {"version_note": it.version.note, "since_last": None} for it in own]
        for place in range(1, len(own)):
            rounds[place]["since_last"] = _step(own[:place], own[place])
        found.append({"taxonomy": taxonomy.name, "rounds": rounds})
    return found


def _step(earlier: list[Reading], reading: Reading) -> Json:
    """From the last round on its corpus. From one on another corpus, it says what changed but gives no verdict."""
    before = next((it for it in reversed(earlier) if it.round.corpus_id == reading.round.corpus_id), earlier[-1])
    comparison = compare(before, reading)
    step = {key: comparison[key] for key in _OF_A_STEP} | {"before": before.round.name}
    if comparison["across_corpora"]:
        step["verdict"] = f"{before.round} and {reading.round} are on different corpora, so there is no verdict."
        step["larger_than_chance"] = dict.fromkeys(step["larger_than_chance"])
    return step
