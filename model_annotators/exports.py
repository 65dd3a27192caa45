"""A model's labels as files, each marked as model-labelled."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation.models import Round
from core.tables import escape_cell
from model_annotators.models import ModelAnnotator, ModelLabel

MARK = "model-labelled"
_COLUMNS = {
    "dialogue": "turn__dialogue__source_id",
    "turn": "turn__index",
    **{name: name for name in ("label", "path", "reason", "failure")},
}
_ROWS_AT_ONCE = 2000


def labels_csv(annotator: ModelAnnotator, labels: QuerySet[ModelLabel] | None = None) -> Iterator[bytes]:
    """All of its labels unless some are given, as `hatan model import` reads them."""
    rows = (annotator.labels.all() if labels is None else labels).order_by("turn_id")
    yield ",".join([*_COLUMNS, "model", "origin\r\n"]).encode("utf-8-sig")
    last = 0
    while chunk := list(rows.filter(turn__gt=last).values_list("turn", *_COLUMNS.values())[:_ROWS_AT_ONCE]):
        text = io.StringIO()
        csv.writer(text).writerows([*(escape_cell(str(it)) for it in row[1:]), annotator.name, MARK] for row in chunk)
        yield text.getvalue().encode()
        last = chunk[-1][0]


def labels_response(annotator: ModelAnnotator) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{annotator.round}-{annotator}-{MARK}.csv") or ""
    return StreamingHttpResponse(
        labels_csv(annotator), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def write_release_files(round: Round, folder: Path, **signal: Any) -> dict[str, str]:
    """Only labels on the round's own dialogues, since the rest of the corpus may be held out."""
    files, is_own = {}, Exists(round.tasks.filter(dialogue=OuterRef("turn__dialogue")))
    for annotator in round.model_annotators.exclude(labelled=0):
        stem = f"model-labels/{annotator.name}"
        (folder / stem).parent.mkdir(exist_ok=True)
        with (folder / f"{stem}.csv").open("wb") as table:
            table.writelines(labels_csv(annotator, annotator.labels.filter(is_own)))
        about = {"name": annotator.name, "origin": MARK, "taxonomy": str(round.version)}
        about |= {name: getattr(annotator, name) for name in ("is_imported", "is_complete", "model", "parameters")}
        about |= {"prompt": annotator.prompt_text}
        (folder / f"{stem}.json").write_text(json.dumps(about, ensure_ascii=False, indent=2), encoding="utf-8")
        files[f"{stem}.csv"] = (
            f"Model-labelled by {annotator}. These are not people's labels, and enter no figure here."
        )
        files[f"{stem}.json"] = f"The model, prompt and parameters of {annotator}, where they are known."
    return files


def release_basis(round: Round, **signal: Any) -> str:
    counts = round.model_annotators.exclude(labelled=0).values_list("pk", "state", "labelled", "failed")
    return " ".join(map(str, counts))
