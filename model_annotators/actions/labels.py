"""Importing a model's labels, showing its unseen half, and deleting it."""

import re
import uuid
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.models import Round, Target
from core.bulk import delete_rows, in_chunks, insert_rows, update_statistics
from core.errors import Refusal
from core.fields import assign, check_name
from core.progress import Progress
from corpus.models import Turn
from exchange.files import keep_upload
from exchange.formats.rows import named_rows
from exchange.words import Labels, is_placeholder, keyword, whole_number
from jobs.actions import enqueue
from jobs.models import Job
from model_annotators.models import ModelAnnotator, ModelLabel
from model_annotators.prompts import LONGEST_REASON
from model_annotators.sql import Outcome
from taxonomy.answers import LABEL_SEPARATOR, STEP_SEPARATOR, split_label, stored_label, stored_path

State = ModelAnnotator.State
Row = tuple[str, dict[str, str]]  # where it is in its file, and its cells
_COLUMNS = {
    "dialogue": "dialogue dialogueid",
    "turn": "turn turnindex",
    "label": "label labels",
    "reason": "reason comment explanation",
    "path": "path",
    "failure": "failure",
    "model": "model annotator",
}
_COLUMN_OF = {word: column for column, words in _COLUMNS.items() for word in words.split()}


def start_import(round: Round, file: File, name: str, model: str = "", encoding: str = "") -> Job:
    _check_new(round, name)
    params = {"round_id": round.pk, "stored": keep_upload(file), "name": name, "model": model, "encoding": encoding}
    return enqueue("model_import", f"Import the labels of {name} into {round}", params)


def import_labels(
    round: Round, path: Path, name: str, progress: Progress, *, model: str = "", encoding: str = ""
) -> ModelAnnotator:
    """All or nothing. The table may cover any turns of the round's corpus."""
    _check_new(round, name)
    outcomes = _read(round, named_rows(path, encoding), progress)
    if not any(outcome.label for outcome in outcomes.values()):
        raise Refusal(f"{path.name} holds no labels.")
    return save_labels(round, name, outcomes, model=model)


def save_labels(round: Round, name: str, outcomes: dict[int, Outcome], *, model: str = "") -> ModelAnnotator:
    """Writes them in chunks under a hidden name, and one short step then shows them."""
    annotator = ModelAnnotator(round=round, name=f"~{uuid.uuid4().hex}", state=State.HIDDEN, is_imported=True)
    assign(annotator, {"model": model})
    annotator.turns, annotator.labelled = len(outcomes), sum(bool(it.label) for it in outcomes.values())
    annotator.failed = annotator.turns - annotator.labelled
    own = Target.objects.filter(task__round=round).values_list("turn", flat=True)
    annotator.whole_corpus = bool(outcomes.keys() - set(own))
    annotator.save()
    try:
        insert_rows(ModelLabel, ["annotator_id", *Outcome._fields], ((annotator.pk, *it) for it in outcomes.values()))
        update_statistics(ModelLabel._meta.db_table, rows_written=annotator.turns)
        annotator.name, annotator.state = name, State.DONE
        with transaction.atomic():
            annotator.save(force_update=True)
    except BaseException as error:
        _discard(annotator)
        if isinstance(error, IntegrityError):
            raise Refusal(f"The name {name!r} was taken, or a dialogue was deleted, during the import.") from None
        raise
    return annotator


def _check_new(round: Round, name: str) -> None:
    if round.model_annotators.filter(name=check_name(name, "model")).exists():
        raise Refusal(f"{round} has a model named {name!r} already. Delete it, or choose another name.")


def _cells(rows: Iterable[Row], labels: Labels) -> Iterator[Row]:
    first_model = ""
    for number, (place, row) in enumerate(rows):
        cells = {column: text.strip() for header, text in row.items() if (column := _COLUMN_OF.get(keyword(header)))}
        if not number and (missing := [name for name in ("dialogue", "turn", "label") if name not in cells]):
            raise Refusal(f"{place}: there is no column {missing[0]}. The table needs dialogue, turn and label.")
        first_model = first_model or cells.get("model", "")
        if cells.get("model", "") not in ("", first_model):
            raise Refusal(f"{place}: the table has more than one model's labels. Import each from a file of its own.")
        for column, separator in (("label", LABEL_SEPARATOR), ("path", STEP_SEPARATOR)):
            if cells.get(column, "").startswith("["):  # a list, as JSON or Python writes it
                cells[column] = separator.join(re.findall(r"[^\[\]\"',\s]+", cells[column]))
        if is_placeholder(cells.get("label", "")) and not labels.knows(cells.get("label", "")):
            cells["label"] = ""
        if cells.get("label") or cells.get("failure"):
            yield place, cells


def _read(round: Round, rows: Iterable[Row], progress: Progress) -> dict[int, Outcome]:
    labels = Labels(round.version)
    outcomes: dict[int, Outcome] = {}
    for chunk in in_chunks(_cells(rows, labels), 2000):
        ids = {cells.get("dialogue", "") for _, cells in chunk}
        dialogues = dict(round.corpus.dialogues.filter(source_id__in=ids).values_list("source_id", "pk"))
        turns = Turn.objects.filter(dialogue__in=dialogues.values(), speaker=Turn.Speaker.SYSTEM)
        turn_ids = {(dialogue, index): pk for dialogue, index, pk in turns.values_list("dialogue", "index", "pk")}
        for place, cells in chunk:
            try:
                source_id, index = cells.get("dialogue", ""), whole_number(cells.get("turn", ""), "turn", 2**31 - 1)
                if source_id not in dialogues:
                    raise Refusal(f"{round.corpus} has no dialogue {source_id[:200]!r}.")
                if not (turn_id := turn_ids.get((dialogues[source_id], index))):
                    raise Refusal(f"The system has no turn {index} in {source_id!r}. Turns count both speakers.")
                outcomes[turn_id] = _outcome(turn_id, cells, labels, outcomes.get(turn_id))
            except Refusal as refusal:
                raise Refusal(f"{place}: {refusal}") from None
        progress("Reading the labels", len(outcomes))
    return outcomes


def _outcome(turn_id: int, cells: dict[str, str], labels: Labels, earlier: Outcome | None) -> Outcome:
    """An answer with several labels may have a row for each."""
    scheme = labels.scheme
    if not cells.get("label"):
        is_known = cells["failure"] in ModelLabel.Failure.values
        return earlier or Outcome(turn_id, failure=cells["failure"] if is_known else ModelLabel.Failure.INVALID.value)
    if not labels.knows(cells["label"]):
        codes = ", ".join(scheme.codes)
        raise Refusal(f"{cells['label'][:50]!r} is no answer under {labels.version}, which has {codes}.")
    label, reason = labels[cells["label"]], cells.get("reason", "").replace("\0", "")[:LONGEST_REASON]
    if earlier and earlier.label not in ("", label):
        if not scheme.multiple:
            raise Refusal(f"The turn has the label {earlier.label} in an earlier row, and {label} here.")
        label = stored_label(scheme, list({*split_label(earlier.label), *split_label(label)}))
        reason = earlier.reason or reason
    path = stored_path(scheme, cells["path"].split(), label) if scheme.flow and cells.get("path") else ""
    return Outcome(turn_id, label, path, reason)


def reveal(annotator: ModelAnnotator) -> ModelAnnotator:
    """From now on no part of the round is unseen, and the checks of later instructions say so."""
    ModelAnnotator.objects.filter(pk=annotator.pk, revealed_at=None).update(revealed_at=timezone.now())
    annotator.refresh_from_db()
    return annotator


def delete_annotator(annotator: ModelAnnotator) -> None:
    """A run that is going stops."""
    if second := ModelAnnotator.objects.filter(first_stage=annotator).first():
        raise Refusal(f"{second} on {second.round} rests on these labels. Delete it first.")
    hidden = {"name": f"~{uuid.uuid4().hex}", "state": State.HIDDEN, "first_stage": None}
    ModelAnnotator.objects.filter(pk=annotator.pk).update(**hidden)
    _discard(annotator)


def discard_leftovers() -> None:
    """Of an import or a deletion that was killed."""
    day_ago = timezone.now() - timedelta(days=1)
    for annotator in ModelAnnotator.with_hidden.filter(state=State.HIDDEN, changed_at__lt=day_ago):
        _discard(annotator)


def _discard(annotator: ModelAnnotator) -> None:
    delete_rows(ModelLabel.objects.filter(annotator=annotator.pk))
    ModelAnnotator.with_hidden.filter(pk=annotator.pk).delete()
