"""Downloads, for the pages and the REST API alike."""

from django.core.files.storage import default_storage
from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation.models import Round
from core.errors import NotFound
from exchange.actions.exports import FORMATS, stream
from exchange.actions.releases import is_ready, latest_job
from exchange.exports import Export
from exchange.files import KEPT_DAYS, RELEASES


def export_response(export: Export, format: str) -> StreamingHttpResponse:
    """A failure on the way breaks the connection off, so a client can't take a part for the whole."""
    kind = FORMATS[format]
    disposition = content_disposition_header(as_attachment=True, filename=export.name + kind.suffix) or ""
    return StreamingHttpResponse(
        stream(export, format), content_type=kind.content_type, headers={"Content-Disposition": disposition}
    )


def bundle_response(round: Round) -> FileResponse:
    """Only the newest, so that nobody publishes an older one by mistake while it is being made."""
    job = latest_job(round)
    if not (job and is_ready(round, job)):
        kept = f"for {KEPT_DAYS[RELEASES]} days, or until the round's votes change"
        raise NotFound(f"No release of {round} is ready. Make one; it is kept {kept}.")
    return FileResponse(default_storage.open(job.result["stored"]), as_attachment=True, filename=f"{round}-release.zip")
