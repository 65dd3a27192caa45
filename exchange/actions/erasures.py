"""What erasing a worker removes from stored files and from import jobs. Both run in the erasure's transaction."""

import json
import re
from collections.abc import Collection
from functools import partial

from django.db import transaction
from django.db.models import Q

from annotation.models import Round
from crowd.models import Worker
from exchange.files import GONE, RELEASES, UPLOADS, delete_kept, delete_tagged
from jobs.models import Job

_PREVIEWS = ("check_import", "preview_import")


def delete_releases(posting_ids: list[int]) -> None:
    """A stored bundle would still hold the worker's comments."""
    rounds = Round.objects.filter(Q(posting__in=posting_ids) | Q(source__posting__in=posting_ids))
    transaction.on_commit(partial(delete_tagged, RELEASES, {str(round.pk) for round in rounds}))


def forget_annotator(source: str, names: Collection[str]) -> None:
    """Any upload or preview may hold an imported annotator, even one that was never imported, so they all go."""
    if source != Worker.Source.IMPORT:
        return
    # A stored file's name has "_" in place of some characters, so only letters and digits are compared.
    spellings = [r"[\W_]*".join(re.findall(r"[^\W_]+", name)) or re.escape(name) for name in names if name]
    named = re.compile(rf"(?<![^\W_])(?:{'|'.join(spellings) or '(?!)'})(?![^\W_])", re.IGNORECASE)

    def mentions(value: object) -> bool:
        return bool(named.search(json.dumps(value, ensure_ascii=False)))

    uploads = set()
    for job in Job.objects.filter(function__in=("import", *_PREVIEWS)):
        uploads.add(job.params["stored"])
        changes: dict[str, object] = {}
        if mentions([job.title, job.params]):
            params = {"stored": f"{UPLOADS}/erased/file", "options": {"name": job.params["options"]["name"]}}
            key = job.key if job.function == "check_import" else ""
            changes |= {"title": f"{job.title.split()[0]} a file", "params": params, "key": key}
        if job.function in _PREVIEWS and job.is_finished:
            changes |= {"result": {"refused": True, "message": GONE}, "error": job.error and GONE}
        elif job.is_finished:
            notes = [note for note in job.result.get("notes", []) if not mentions(note)]
            changes |= {"result": job.result and job.result | {"notes": notes}}
            changes |= (
                {"error": "The reason was erased with an annotator's personal data."} if mentions(job.error) else {}
            )
        Job.objects.filter(pk=job.pk).update(**changes)
    transaction.on_commit(partial(delete_kept, uploads))
