"""Downloads, for the pages and the REST API alike."""

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from annotation.actions.corrections import record_seen
from annotation.models import Round
from core.errors import NotFound
from exchange.actions.exports import FORMATS, stream
from exchange.actions.releases import is_ready, latest_job
from exchange.exports import Export
from exchange.files import KEPT_DAYS, RELEASES


def export_response(request: HttpRequest | Request, export: Export, format: str) -> StreamingHttpResponse:
    """A failure on the way breaks the connection off, so a client can't take a part for the whole."""
    _record_seen(request, export.rounds)
    kind = FORMATS[format]
    disposition = content_disposition_header(as_attachment=True, filename=export.name + kind.suffix) or ""
    return StreamingHttpResponse(
        stream(export, format), content_type=kind.content_type, headers={"Content-Disposition": disposition}
    )


def bundle_response(request: HttpRequest | Request, round: Round) -> FileResponse:
    """Only the newest, so that nobody publishes an older one by mistake while it is being made."""
    job = latest_job(round)
    if not (job and is_ready(round, job)):
        kept = f"for {KEPT_DAYS[RELEASES]} days, or until the round's votes change or a label is settled"
        raise NotFound(f"No release of {round} is ready. Make one; it is kept {kept}.")
    _record_seen(request, [round])
    return FileResponse(default_storage.open(job.result["stored"]), as_attachment=True, filename=f"{round}-release.zip")


def _record_seen(request: HttpRequest | Request, rounds: list[Round]) -> None:
    """A team member who has downloaded others' answers can no longer correct their own."""
    for round in rounds:
        record_seen(request.user, round.tasks.values_list("dialogue", flat=True))
