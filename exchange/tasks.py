"""The jobs that check and import an upload, and the one that makes a release."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.urls import reverse

from annotation.models import Round
from core.errors import Refusal
from core.progress import Progress
from exchange.actions.imports import import_path, preview_path
from exchange.actions.releases import check_release, release_basis, release_key, write_release
from exchange.contents import Repeated
from exchange.exports import Export
from exchange.files import RELEASES, keep, local_copy
from exchange.sources import DATA_SUFFIXES, list_files, pattern_for
from jobs.actions import enqueue
from jobs.models import Job
from jobs.registry import job

CHECK_KEY = "check-upload"
FOLDERS_OFFERED = 40


def queue_import(stored: str, options: dict[str, str], *, preview: bool = False) -> Job:
    name, verb = ("preview_import", "Preview") if preview else ("import", "Import")
    params = {"stored": stored, "options": options}
    return enqueue(name, f"{verb} {PurePosixPath(stored).name}", params, key=f"{verb.lower()}:{stored}")


def queue_check(stored: str, options: dict[str, str]) -> Job:
    params = {"stored": stored, "options": options}
    return enqueue("check_import", f"Check {PurePosixPath(stored).name}", params, key=CHECK_KEY)


@job("import")
def import_upload(progress: Progress, stored: str, options: dict[str, str]) -> dict[str, Any]:
    """Safe to start again: a finished import is found to be there already, and an unfinished one was never seen."""
    with local_copy(stored) as path:
        imported = import_path(path, progress=progress, **options)
    if imported.round:
        return imported.summary | {"url": reverse("agreement:report", args=[imported.round.pk])}
    return imported.summary | {"url": reverse("studio:corpus", args=[imported.corpus.pk])}


@job("preview_import")
def preview_upload(progress: Progress, stored: str, options: dict[str, str]) -> dict[str, Any]:
    with local_copy(stored) as path:
        return preview_path(path, progress=progress, **options)


@job("check_import")
def check_upload(progress: Progress, stored: str, options: dict[str, str]) -> dict[str, Any]:
    """For the upload page, where a refusal is a finding: the user changes an option and checks the same file again."""
    folders: list[tuple[str, int]] = []
    with local_copy(stored) as path:
        try:
            folders = _folders(path)
            found = preview_path(path, progress=progress, **options)
        except Refusal as refusal:
            choices = refusal.patterns if isinstance(refusal, Repeated) else []
            found = {"refused": True, "message": str(refusal), "choices": choices}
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


def queue_release(round: Round, threshold: float, license: str) -> Job:
    check_release(Export.of_round(round, threshold), license)
    params = {"round_id": round.pk, "threshold": threshold, "license": license}
    return enqueue("release", f"Release {round}", params, key=release_key(round))


@job("release")
def make_bundle(progress: Progress, round_id: int, threshold: float, license: str) -> dict[str, Any]:
    if not (round := Round.objects.filter(pk=round_id).first()):
        raise Refusal("The round was deleted.")
    basis = release_basis(round)
    with tempfile.TemporaryDirectory(prefix="hatan-") as scratch:
        files = write_release(Export.of_round(round, threshold), Path(scratch, "in"), license, progress)
        progress("Packing")
        packed = shutil.make_archive(f"{scratch}/release", "zip", f"{scratch}/in")
        with Path(packed).open("rb") as file:
            stored = keep(RELEASES, File(file), str(round.pk))
    url = reverse("exchange:export", args=[round.pk])
    return {"message": "The release is ready.", "url": url, "files": files, "stored": stored, "basis": basis}
