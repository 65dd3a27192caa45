"""Exporting, for the command, the export page and the REST API alike."""

import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

from annotation.models import Round
from core.db import snapshot
from core.errors import Refusal
from core.progress import Progress, no_progress
from exchange.exports import Audience, Export, LabelledDialogue
from exchange.formats import csv_export, dbdc, jsonl, parquet
from exchange.queries import batches, dialogues_of, pseudonyms


class Format(NamedTuple):
    title: str
    purpose: str
    suffix: str
    content_type: str
    write: Callable[[Export, Iterable[list[LabelledDialogue]]], Iterator[bytes]]


FORMATS = {
    "csv": Format(
        "CSV", "One row per judgement, for spreadsheets and R.", ".csv", "text/csv; charset=utf-8", csv_export.write
    ),
    "jsonl": Format(
        "JSON Lines",
        "One dialogue per line, with all that is known about it.",
        ".jsonl",
        "application/x-ndjson",
        jsonl.write,
    ),
    "parquet": Format(
        "Parquet",
        "The CSV's rows with typed columns, for pandas and Polars.",
        ".parquet",
        "application/vnd.apache.parquet",
        parquet.write,
    ),
    "dbdc": Format(
        "DBDC", "A zip of .log.json files, for the challenge's tools.", ".zip", "application/zip", dbdc.write
    ),
}


def stream(export: Export, format: str, progress: Progress = no_progress) -> Generator[bytes, None, None]:
    """Holds one view of the database until it ends or is closed."""

    def reported() -> Iterator[list[LabelledDialogue]]:
        done, total = 0, 0 if progress is no_progress else dialogues_of(export).count()
        for batch in batches(export):
            yield batch
            done += len(batch)
            progress(f"Writing {FORMATS[format].title}", done, total)

    with snapshot():
        yield from filter(None, FORMATS[format].write(export, reported()))


def export_to(export: Export, format: str, path: Path, progress: Progress = no_progress) -> None:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file, such as {path / (export.name + FORMATS[format].suffix)}.")
    # A pipe or a device can't be replaced, only written to.
    place = nullcontext(path) if path.exists() and not path.is_file() else replacing(path)
    with place as partial, partial.open("wb") as file, closing(stream(export, format, progress)) as chunks:
        file.writelines(chunks)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write a file or folder at, which takes the place of `path` only once it is whole."""
    path = path.resolve()
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    partial = path.with_name(f".hatan-{uuid.uuid4().hex[:12]}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.is_dir():
            rmtree(partial)
        partial.unlink(missing_ok=True)


def cautions(export: Export) -> list[str]:
    """What someone who takes these labels away must know about them."""
    said = []
    for round in export.rounds:
        if round.origin == Round.Origin.SIMULATED:
            said.append(f"The votes of {round} are simulated.")
        if round.state != Round.State.CLOSED:
            said.append(f"{round} is not closed, so its labels may still change.")
        people = round.posting.participants.exclude(excluded_at=None).order_by("excluded_at")
        hidden = pseudonyms(round) if export.audience == Audience.PUBLIC else {}
        for pk, name, reason in people.values_list("pk", "worker__name", "excluded_reason"):
            said.append(f"{hidden.get(pk, name)} is excluded from {round}: {reason}")
    return said
