"""Making, changing and deleting a round, for the pages, the commands and the REST API alike."""

from collections.abc import Iterable
from copy import copy
from typing import Any

import msgspec
from django.conf import settings
from django.db import IntegrityError, models, transaction

from agreement.queries.labels import HALF, RULES, breakdown_targets
from annotation import locks
from annotation.actions.exercises import copy_exercises
from annotation.actions.rounds import (
    check_round_name,
    check_rules,
    create_round,
    delete_round,
    first_places,
    first_wanted,
    open_round,
)
from annotation.models import Round
from core.errors import Refusal
from core.progress import Progress, no_progress
from corpus.models import Batch, Corpus
from corpus.queries import MOST_DIALOGUES_AT_ONCE, is_large, system_replies
from corpus.sql import id_list
from crowd.models import Posting
from jobs.actions import enqueue
from jobs.models import Job
from studio.cautions import review_used_dialogues, target_cautions
from studio.queries import CHANGEABLE, is_under_way
from studio.selections import Targets, checked_selection, draw, matching
from taxonomy.models import Version

MOST_VOTES_AT_ONCE = 150_000
ROW_CHOICES: dict[str, type[models.Model]] = {
    "version": Version, "corpus": Corpus, "batch": Batch, "source": Round, "previous": Round,
}  # fmt: skip


def plan_round(
    name: str,
    version: Version,
    annotators: int,
    *,
    open_now: bool = False,
    language: str | None = None,
    barred: Iterable[Round] | None = None,
    progress: Progress = no_progress,
    **choices: Any,
) -> Round:
    """`choices` are those of `draft_round`. The language and the barred rounds default to those of `previous`."""
    check_language(language)
    draft = draft_round(name, version, annotators, **choices)
    progress("Finding the turns")
    targets = targets_of(draft)
    draft.cautions = target_cautions(draft, targets)
    progress("Writing the round")
    round = create_round(draft, targets, language=draft.source.posting.language if draft.source else "en")
    with transaction.atomic():
        set_terms(round, language=language, barred=barred)
        if round.previous and round.previous.exercises.exists():
            left_out = copy_exercises(round.previous, round)
            round.cautions += [{"kind": "exercises", "message": line} for line in left_out]
            round.save(update_fields=["cautions"])
        if open_now:
            open_round(round)
    return round


def draft_round(
    name: str,
    version: Version,
    annotators: int,
    *,
    corpus: Corpus | None = None,
    source: Round | None = None,
    batch: Batch | None = None,
    target_rule: str = "",
    uses_flow: bool = True,
    selection: dict[str, Any] | None = None,
    **rules: Any,
) -> Round:
    """A checked, unsaved round on the system replies of `corpus`, or on the turns that broke down in `source`.

    `batch` and `selection` narrow either. `rules` are further fields of `Round`.
    """
    check_round_name(name)
    if source:
        _check_source(source, target_rule)
        rules["tool_calls"] = source.tool_calls
        corpus, batch, target_rule = source.corpus, batch or source.batch, target_rule or HALF
    elif corpus is None:
        raise Refusal("Choose a corpus, or a breakdown round to take the turns from.")
    elif target_rule:
        raise Refusal("A target rule only applies to turns that are taken from a breakdown round.")
    if batch and batch.corpus_id != corpus.pk:
        raise Refusal(f"Batch {batch} is of {batch.corpus}, not of {corpus}.")
    draft = Round(
        name=name,
        version=version,
        annotators=annotators,
        corpus=corpus,
        source=source,
        batch=batch,
        target_rule=target_rule,
        selection=checked_selection(selection or {}),
        uses_flow=uses_flow and version.scheme.flow is not None and rules.get("notes") != Round.Notes.ONLY,
        **rules,
    )
    check_rules(draft)
    return draft


def _check_source(source: Round, target_rule: str) -> None:
    if not source.version.is_breakdown:
        raise Refusal(f"{source} is not a breakdown round, so it has no turns that broke down.")
    if target_rule and target_rule not in RULES:
        raise Refusal(f"The target rule must be {' or '.join(RULES)}.")


def targets_of(draft: Round) -> Targets:
    """Each turn that the round would ask about: at least one. It notes in `draft` what a sample was taken from."""
    place = f"batch {draft.batch} of {draft.corpus}" if draft.batch else str(draft.corpus)
    dialogues = matching((draft.batch or draft.corpus).dialogues.all(), draft.chosen, place)
    if draft.source is None:
        targets = list(system_replies(dialogues, tool_calls=draft.tool_calls))
        cause = f"in {place}, no system turn follows a user turn"
    else:
        members = set(dialogues.values_list("pk", flat=True))
        targets = [it for it in breakdown_targets(draft.source, draft.target_rule) if it[0] in members]
        cause = f"by the votes in {draft.source}, none in {place} broke down"
    if not targets:
        raise Refusal(f"There are no turns to label: {cause}.")
    targets, drawn = draw(draft.corpus, targets, draft.chosen)
    draft.selection = msgspec.to_builtins(drawn)
    return targets


@transaction.atomic
def change_round(
    round: Round, *, language: str | None = None, barred: Iterable[Round] | None = None, **values: Any
) -> Round:
    """Returns the changed round. `values` are fields in CHANGEABLE, and what is left out stays."""
    locks.hold_round(round.pk)
    round = Round.objects.get(pk=round.pk)
    changes = try_changes(round, values)
    if moves_places(changes):
        _move_places(round, is_dealt_again=not is_under_way(round))
        round.closed_when_full = False
    try:
        round.save(update_fields=[*changes, "closed_when_full"])
    except IntegrityError as clash:
        raise Refusal(f"There is already a round named {round.name!r}.") from clash
    set_terms(round, language=language, barred=barred)
    return round


def _move_places(round: Round, *, is_dealt_again: bool) -> None:
    """Once work has begun, an overlap keeps the dialogues that have a full panel."""
    panels = round.tasks.all()
    if round.overlap is not None and is_dealt_again:
        ids = round.tasks.order_by("pk").values_list("pk", flat=True)
        panels = panels.filter(pk__in=id_list([pk for at, pk in enumerate(ids) if first_places(round, at)[0] > 1]))
        round.tasks.update(places=1, wanted=1)
    elif round.overlap is not None:
        panels = panels.filter(places__gt=1)
    panels.update(places=round.annotators, wanted=first_wanted(round))


def try_changes(round: Round, values: dict[str, Any]) -> dict[str, Any]:
    """Returns the values that differ, and sets them on `round` without saving it. Refuses what can't be."""
    changes = {
        field: values[field] for field in CHANGEABLE if field in values and values[field] != getattr(round, field)
    }
    if "name" in changes:
        check_round_name(changes["name"])
    if round.origin != Round.Origin.WORKERS and changes.keys() - {"name"}:
        raise Refusal(f"{round} holds {round.origin} votes, so only its name can change.")
    if is_under_way(round):
        _check_while_under_way(round, changes)
    for field, value in changes.items():
        setattr(round, field, value)
    if changes.get("notes") == Round.Notes.ONLY and round.uses_flow:
        round.uses_flow = changes["uses_flow"] = False
    if changes.keys() - {"name"}:
        check_rules(round)
    return changes


def moves_places(changes: dict[str, Any]) -> bool:
    """Whether every task has to be rewritten."""
    return bool(changes.keys() & {"annotators", "stop_early", "overlap"})


def _check_while_under_way(round: Round, changes: dict[str, Any]) -> None:
    when = "once the round is open or has been worked in"
    for name in Round.FIXED_BY_WORK:
        if name in changes:
            raise Refusal(f"The setting “{getattr(Round, name).field.verbose_name}” can't change {when}.")
    if "annotators" in changes and round.stop_early:
        raise Refusal(f"Stopping early rests on the number of annotators, so that can't change {when}.")
    if changes.get("annotators", round.annotators) < round.annotators:
        raise Refusal(f"The number of annotators can only go up from {round.annotators} {when}.")


def set_terms(round: Round, *, language: str | None, barred: Iterable[Round] | None) -> None:
    """Sets the workers' language, and the rounds whose workers can't join. None leaves either as it is."""
    posting = round.posting
    if language:
        check_language(language)
        posting.language = language
        posting.save(update_fields=["language"])
    if barred is not None:
        postings = [other.posting_id for other in barred]
        if posting.pk in postings:
            raise Refusal("A round can't bar its own workers.")
        posting.barred.set([*postings, *posting.barred.exclude(kind=Posting.Kind.ROUND).values_list("pk", flat=True)])


def check_language(language: str | None) -> None:
    if language and language not in dict(settings.LANGUAGES):
        raise Refusal(f"The language must be {' or '.join(dict(settings.LANGUAGES))}.")


def is_big(draft: Round) -> bool:
    """Whether finding and writing its turns is too much for a web request."""
    if draft.source:
        votes = draft.source.item_count * draft.source.annotators
        return votes > MOST_VOTES_AT_ONCE or draft.source.dialogue_count > MOST_DIALOGUES_AT_ONCE
    return is_large(draft.batch or draft.corpus)


def start_round(
    *, open_now: bool = False, language: str | None = None, barred: list[Round] | None = None, **choices: Any
) -> Round | Job:
    """Takes the arguments of `plan_round`, by name. Settings that can't work are refused at once."""
    check_language(language)
    draft = draft_round(**choices)
    if not is_big(draft):
        return plan_round(open_now=open_now, language=language, barred=barred, **choices)
    params = {name: value.pk if name in ROW_CHOICES and value else value for name, value in choices.items()}
    barred_ids = None if barred is None else [other.pk for other in barred]
    params |= {"open_now": open_now, "language": language, "barred": barred_ids}
    return enqueue("create_round", f"Create the round {draft.name}", params, key=f"new round {draft.name}")


def start_changing_round(
    round: Round, *, language: str | None = None, barred: Iterable[Round] | None = None, **values: Any
) -> Job | None:
    """Takes the arguments of `change_round`. Settings that can't work are refused at once."""
    changes = try_changes(copy(round), values)
    if round.dialogue_count <= MOST_DIALOGUES_AT_ONCE or not moves_places(changes):
        change_round(round, language=language, barred=barred, **values)
        return None
    with transaction.atomic():
        set_terms(round, language=language, barred=barred)
        return enqueue("change_round", f"Change the round {round}", {"round_id": round.pk} | changes)


def remove_round(round: Round) -> None:
    """Deletes it, and takes it out of the later rounds' cautions."""
    delete_round(round)
    for later in round.corpus.rounds.filter(pk__gt=round.pk):
        review_used_dialogues(later)


def start_deleting_round(round: Round) -> Job | None:
    if round.dialogue_count <= MOST_DIALOGUES_AT_ONCE:
        remove_round(round)
        return None
    return enqueue("delete_round", f"Delete the round {round}", {"round_id": round.pk}, key=f"delete round {round.pk}")
