"""The jobs that check and import an upload, and the one that makes a release."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from django.urls import reverse

from annotation.models import Round
from core.errors import Refusal
from core.progress import Progress
from exchange.actions.imports import import_path, preview_path
from exchange.actions.releases import make_bundle, public_export
from exchange.files import check_kept, local_copy
from exchange.options import reworded
from exchange.records import Repeated
from exchange.sources import DATA_SUFFIXES, list_files, pattern_for
from jobs.registry import job, needed_row

FOLDERS_OFFERED = 40


@job("import")
def import_upload(progress: Progress, stored: str, options: dict[str, Any]) -> dict[str, Any]:
    """Safe to start again: a finished import is found to be there already, and an unfinished one was never seen."""
    with local_copy(stored) as path, _without_flags():
        imported = import_path(path, progress=progress, **options)
    summary = _in_option_words(imported.summary)
    if imported.round:
        page = "notes:round" if imported.round.notes == Round.Notes.ONLY else "agreement:report"
        return summary | {"url": reverse(page, args=[imported.round.pk])}
    return summary | {"url": reverse("studio:corpus", args=[imported.corpus.pk])}


@job("preview_import")
def preview_upload(progress: Progress, stored: str, options: dict[str, Any]) -> dict[str, Any]:
    with local_copy(stored) as path, _without_flags():
        found = preview_path(path, progress=progress, **options)
    check_kept(stored)
    return _in_option_words(found)


@contextmanager
def _without_flags() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(reworded(str(refusal))) from refusal


def _in_option_words(summary: dict[str, Any]) -> dict[str, Any]:
    return summary | {"notes": list(map(reworded, summary["notes"]))}


@job("check_import")
def check_upload(progress: Progress, stored: str, options: dict[str, Any]) -> dict[str, Any]:
    """For the upload page, where a refusal is a finding: the user changes an option and checks the same file again."""
    folders: list[tuple[str, int]] = []
    with local_copy(stored) as path:
        try:
            folders = _folders(path)
            found = preview_path(path, progress=progress, **options)
        except Refusal as refusal:
            choices = refusal.patterns if isinstance(refusal, Repeated) else []
            found = {"refused": True, "message": str(refusal), "choices": choices}
            found["fields"] = [field.as_json() for field in getattr(refusal, "fields", [])]
    check_kept(stored)
    return found | {"folders": folders}


def _folders(path: Path) -> list[tuple[str, int]]:
    """Patterns for the folders that hold data, each with its number of files. One with all of them is no choice."""
    with list_files(path) as found:
        data = [PurePosixPath(source.path).parts for source in found if source.suffix in DATA_SUFFIXES]
    files = Counter(parts[:depth] for parts in data for depth in range(1, min(len(parts), 10)))
    # Of a folder and its only subfolder, the deeper one says more.
    alike = {parts[:-1] for parts, count in files.items() if files.get(parts[:-1]) == count}
    largest = [it for it in files.most_common() if it[1] < len(data) and it[0] not in alike][:FOLDERS_OFFERED]
    return [(pattern_for(parts), count) for parts, count in sorted(largest)]


@job("release")
def release(
    progress: Progress, round_id: int, threshold: float, license: str, fields: Sequence[str] = ()
) -> dict[str, Any]:
    round = needed_row(Round, round_id)
    made = make_bundle(public_export(round, threshold, fields), license, progress)
    return {"message": "The release is ready.", "url": reverse("exchange:export", args=[round.pk])} | made
