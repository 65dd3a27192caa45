"""A round as a folder to publish: data, taxonomy, manual, agreement figures, dataset card and checksums."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from django.core.files.storage import default_storage

from agreement.actions.reports import fresh_report
from agreement.output.files import report_files
from agreement.queries.reports import bases
from annotation.models import Round
from core.db import snapshot
from core.errors import Refusal
from core.progress import Progress, no_progress
from exchange.actions.exports import replacing, stream
from exchange.card import DATA_FILES, RoundFiles, dataset_card, files_of
from exchange.exports import Export
from exchange.formats import parquet
from jobs.models import Job
from taxonomy.files import dump_version
from taxonomy.manual import manual_document, manual_markdown
from taxonomy.models import Version

LICENSE_PATTERN = r"^([a-z0-9][a-z0-9.+-]{0,49})?$"
LICENSE_HELP = "The data's licence as Hugging Face names it, such as mit or cc-by-4.0."
# Advice to the researcher and per-turn lists, which the data files hold.
_NOT_PUBLISHED = ("next_steps", "turns", "out_of_date")


def check_release(export: Export, license: str) -> None:
    if not re.fullmatch(LICENSE_PATTERN, license):
        raise Refusal(f"{license[:60]!r} is no licence id. {LICENSE_HELP}")
    for round in export.rounds:
        if round.state != Round.State.CLOSED:
            raise Refusal(f"The round {round} is not closed, so its labels may still change. Close it first.")


def write_release(export: Export, folder: Path, license: str = "", progress: Progress = no_progress) -> list[str]:
    """Returns the files' names. The folder appears whole or not at all."""
    from agreement.report import Reading  # it loads NumPy

    check_release(export, license)
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise Refusal(f"{folder} already exists and is not an empty folder. Name a new one.")
    if folder.resolve() == Path.cwd():
        raise Refusal("The release replaces its folder, so it can't be the current one. Name a new one.")
    stored = [fresh_report(round, progress) for round in export.rounds]
    readings = [Reading(report, export.threshold) for report in stored]
    with replacing(folder) as partial, snapshot():
        if bases([round.pk for round in export.rounds]) != {report.round_id: report.basis for report in stored}:
            raise Refusal("The round's votes changed while its figures were computed. Make the release again.")
        _write_data(export, partial, progress)
        reports = [reading.whole(turns=False) for reading in readings]
        for round, reading, report in zip(export.rounds, readings, reports, strict=True):
            files = files_of(round, is_earlier=round is not export.round)
            _write_taxonomy(round.version, partial, files)
            report_files(reading).save(partial / files.agreement)
            figures = {key: value for key, value in report.items() if key not in _NOT_PUBLISHED}
            _write(
                partial / files.agreement / "report.json", [json.dumps(figures, ensure_ascii=False, indent=1).encode()]
            )
        _write(partial / "README.md", [dataset_card(export, reports, license).encode()])
        names = sorted(file.relative_to(partial).as_posix() for file in partial.rglob("*") if file.is_file())
        _write(partial / "SHA256SUMS", [f"{_digest(partial / name)}  {name}\n".encode() for name in names])
    return [*names, "SHA256SUMS"]


def _write_data(export: Export, folder: Path, progress: Progress) -> None:
    from exchange.queries import batches  # it loads NumPy

    _write(folder / DATA_FILES["turns"], parquet.write(export, batches(export), votes=False))
    for format in ("parquet", "jsonl", "dbdc"):
        _write(folder / DATA_FILES[format], stream(export, format, progress))


def _write_taxonomy(version: Version, folder: Path, files: RoundFiles) -> None:
    _write(folder / files.taxonomy, [dump_version(version)])
    for language in version.scheme.languages:
        _write(folder / f"{files.manual}.{language}.md", [manual_markdown(version, language).encode()])
        _write(folder / f"{files.manual}.{language}.html", [manual_document(version, language).encode()])


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def latest_job(round: Round) -> Job | None:
    return Job.objects.filter(key=release_key(round)).first()


def is_ready(round: Round, job: Job | None) -> bool:
    """A bundle from before an exclusion or an import is not offered, since its figures are no longer the round's."""
    if job is None or job.state != Job.State.DONE:
        return False
    return job.result["basis"] == release_basis(round) and default_storage.exists(job.result["stored"])


def release_basis(round: Round) -> list[str]:
    return sorted(bases([it.pk for it in Export.of_round(round).rounds]).values())


def release_key(round: Round) -> str:
    return f"release:{round.pk}"
