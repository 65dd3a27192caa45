"""A round as a folder to publish: data, taxonomy, manual, agreement figures, dataset card and checksums."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from agreement.actions.reports import fresh_report
from agreement.models import Report
from agreement.output.files import report_files
from agreement.queries.labels import DEFAULT_THRESHOLD
from agreement.queries.reports import bases
from agreement.queries.reviews import verdict_counts
from annotation.models import Round
from core.db import snapshot
from core.errors import Refusal
from core.progress import Progress, no_progress
from crowd.models import Participant
from exchange.actions.exports import replacing, stream
from exchange.card import DATA_FILES, RoundFiles, dataset_card, files_of
from exchange.exports import Audience, Export
from exchange.files import RELEASES, delete_kept, keep
from exchange.formats import parquet
from exchange.queries import batches, other_fields
from exchange.signals import release_basis, release_files
from jobs.actions import enqueue
from jobs.models import Job
from taxonomy.files import dump_version
from taxonomy.manual import manual_document, manual_markdown
from taxonomy.models import Version

LICENSE_HELP = "The data's licence, such as CC BY 4.0 or mit. By default that of the round's last stored release."
FIELDS_HELP = "Another field of the imported files to publish, such as dialogue.reward. The rest are left out."
_LICENSE_WORDS = {
    "creative commons": "cc", "attribution": "by", "non-?commercial": "nc", "share-?alike": "sa",
    "no-?deriv(ative)?s": "nd", "the|gnu|licen[cs]e|international|version|universal": " ", r"v(?=\d)": "",
}  # fmt: skip
# Advice to the researcher and per-turn lists, which the data files hold.
_NOT_PUBLISHED = ("next_steps", "turns", "out_of_date")
_CHANGED = "The round's votes changed, or a worker was erased, while the release was made. Make it again."


def public_export(round: Round, threshold: float = DEFAULT_THRESHOLD, fields: Collection[str] = ()) -> Export:
    return Export(round.corpus, round, threshold, audience=Audience.PUBLIC, fields=fields)


def license_id(written: str) -> str:
    """As Hugging Face names it: cc-by-4.0 for "CC BY 4.0"."""
    name = written.strip().lower()[:200]
    if " " in name:
        for words, short in _LICENSE_WORDS.items():
            name = re.sub(rf"\b(?:{words})(?![a-z])", short, name)
        joined = "-".join(re.findall(r"[^\s,_-]+", name))
        name = joined if re.fullmatch(r"(cc0?|mit|apache|bsd|[al]?gpl|odc|odbl|cdla|mpl)(-.+)?", joined) else written
    if not re.fullmatch(r"([a-z0-9][a-z0-9.+-]{0,49})?", name):
        raise Refusal(
            f"{written[:60]!r} is no licence id. Write one such as CC BY 4.0, MIT or Apache 2.0, or else other."
        )
    return "cc0-1.0" if name == "cc0" else name


def last_license(round: Round) -> str:
    job = latest_job(round)
    return job.params["license"] if job else ""


def check_release(export: Export) -> None:
    for round in export.rounds:
        if round.state != Round.State.CLOSED:
            raise Refusal(f"The round {round} is not closed, so its labels may still change. Close it first.")
    offered = other_fields(export) if export.fields else []
    for name in export.fields:
        if name not in offered:
            raise Refusal(f"There is no other field {name[:100]!r}. The round has {', '.join(offered) or 'none'}.")


def queue_release(round: Round, threshold: float, license: str | None, fields: Sequence[str] = ()) -> Job:
    check_release(public_export(round, threshold, fields))
    license = last_license(round) if license is None else license_id(license)
    params = {"round_id": round.pk, "threshold": threshold, "license": license, "fields": list(fields)}
    return enqueue("release", f"Release {round}", params, key=_key(round))


def make_bundle(export: Export, license: str, progress: Progress) -> dict[str, Any]:
    """Stores the release as a zip."""
    round = export.rounds[0]
    basis = _basis(round)
    with tempfile.TemporaryDirectory(prefix="hatan-") as scratch:
        files = write_release(export, Path(scratch, "in"), license, progress)
        progress("Packing")
        packed = shutil.make_archive(f"{scratch}/release", "zip", f"{scratch}/in")
        with Path(packed).open("rb") as file:
            stored = keep(RELEASES, File(file), str(round.pk))
    # Checked once it is stored: an erasure that commits before this is seen, and a later one deletes the file itself.
    if _basis(round) != basis:
        delete_kept([stored])
        raise Refusal(_CHANGED)
    return {"files": files, "stored": stored, "basis": basis}


def write_release(export: Export, folder: Path, license: str = "", progress: Progress = no_progress) -> list[str]:
    """Returns the files' names. The folder appears whole or not at all."""
    export, license = replace(export, audience=Audience.PUBLIC), license_id(license)
    check_release(export)
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise Refusal(f"{folder} already exists and is not an empty folder. Name a new one.")
    if folder.resolve() == Path.cwd():
        raise Refusal("The release replaces its folder, so it can't be the current one. Name a new one.")
    stored = [fresh_report(round, progress) for round in export.rounds]
    with replacing(folder) as partial:
        with snapshot():
            if bases([round.pk for round in export.rounds]) != {report.round_id: report.basis for report in stored}:
                raise Refusal(_CHANGED)
            erased = _erased(export)
            _write_data(export, partial, progress)
            reports = [_write_report(export, report, partial) for report in stored]
            added: list[tuple[Any, Any]] = release_files.send(Round, round=export.round, folder=partial)
            more = {path: about for _, files in added for path, about in (files or {}).items()}
            _write(partial / "README.md", [dataset_card(export, reports, license, more).encode()])
        names = sorted(file.relative_to(partial).as_posix() for file in partial.rglob("*") if file.is_file())
        _write(partial / "SHA256SUMS", [f"{_digest(partial / name)}  {name}\n".encode() for name in names])
        if _erased(export) != erased:
            raise Refusal(_CHANGED)
    return [*names, "SHA256SUMS"]


def _write_data(export: Export, folder: Path, progress: Progress) -> None:
    _write(folder / DATA_FILES["turns"], parquet.write(export, batches(export), votes=False))
    for format in ("parquet", "jsonl", "dbdc"):
        _write(folder / DATA_FILES[format], stream(export, format, progress))


def _write_report(export: Export, stored: Report, folder: Path) -> dict[str, Any]:
    from exchange.public_report import PublicReading  # it loads NumPy

    reading = PublicReading(stored, export)
    files = files_of(stored.round, is_earlier=stored.round != export.round)
    _write_taxonomy(stored.round.version, folder, files)
    report_files(reading).save(folder / files.agreement)
    report = reading.whole(turns=False)
    figures = {key: value for key, value in report.items() if key not in _NOT_PUBLISHED}
    _write(folder / files.agreement / "report.json", [json.dumps(figures, ensure_ascii=False, indent=1).encode()])
    return report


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
    return Job.objects.latest_for(_key(round))


def is_ready(round: Round, job: Job | None) -> bool:
    """A bundle from before an exclusion, an import or a verdict is not offered, since it is no longer the round's."""
    if job is None or job.state != Job.State.DONE:
        return False
    return job.result["basis"] == _basis(round) and default_storage.exists(job.result["stored"])


def _basis(round: Round) -> list[str]:
    export = Export.of_round(round)
    ids = [it.pk for it in export.rounds]
    own = f"{sorted(verdict_counts(ids).items())} {_erased(export)}"
    return [*sorted(bases(ids).values()), own, *sorted(str(it) for _, it in release_basis.send(Round, round=round))]


def _erased(export: Export) -> int:
    postings = [round.posting_id for round in export.rounds]
    return Participant.objects.filter(posting__in=postings, worker__erased_at__isnull=False).count()


def _key(round: Round) -> str:
    return f"release:{round.pk}"
