"""Files that wait in storage: uploads for their jobs, and release bundles for their downloads."""

import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.storage import default_storage

from core.errors import Refusal
from exchange import limits

UPLOADS, RELEASES = "uploads", "releases"
KEPT_DAYS = {UPLOADS: 2, RELEASES: 7}
TOO_LARGE = f"The upload is over {limits.UPLOAD_BYTES // limits.MB} MB. Zip it, or use the hatan command on the server."
GONE = (
    f"This upload is gone: one is kept for {KEPT_DAYS[UPLOADS]} days, or until an annotator is erased. Upload it again."
)


def keep_upload(file: File) -> str:
    """Returns the name to give `local_copy` in a job. Housekeeping deletes the file."""
    if file.size > limits.UPLOAD_BYTES:
        raise Refusal(TOO_LARGE)
    return keep(UPLOADS, file)


def keep(shelf: str, file: File, tag: str = "") -> str:
    """Each file gets a folder, named for the time and `tag`, so that it keeps its own name."""
    name = re.sub(r"[^\w .+()-]", "_", PurePosixPath(file.name or "").name)[-70:].lstrip(". ") or "file"
    return default_storage.save(f"{shelf}/{int(time.time())}-{uuid.uuid4().hex}-{tag}/{name}", file)


def check_kept(stored: str) -> None:
    if not default_storage.exists(stored):
        raise Refusal(GONE)


@contextmanager
def local_copy(stored: str) -> Iterator[Path]:
    check_kept(stored)
    with tempfile.TemporaryDirectory(prefix="hatan-") as folder:
        path = Path(folder, PurePosixPath(stored).name)
        with default_storage.open(stored) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        yield path


def delete_kept(names: Iterable[str]) -> None:
    for stored in names:
        _delete(str(PurePosixPath(stored).parent))


def delete_expired() -> None:
    for shelf, days in KEPT_DAYS.items():
        for folder, kept_at, _ in _folders(shelf):
            if kept_at < time.time() - days * 24 * 3600:
                _delete(folder)


def delete_tagged(shelf: str, tags: set[str]) -> None:
    for folder, _, tag in _folders(shelf):
        if tag in tags:
            _delete(folder)


def _folders(shelf: str) -> Iterator[tuple[str, int, str]]:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(shelf)[0]:
            if parts := re.fullmatch(r"(\d+)-\w+-(.*)", name):
                yield f"{shelf}/{name}", int(parts[1]), parts[2]


def _delete(folder: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
