"""A backup is one zip that either database can restore, in this release or a later one.

manifest.json       the format version, the migrations applied, and each table's columns
tables/TABLE.jsonl  a JSON array per row
files/…             stored files
"""

import base64
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import msgspec
from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import StateApps
from msgspec import Struct

from core.bulk import in_chunks, insert_rows
from core.db import execute, fetch, on_postgres, snapshot
from core.errors import Refusal
from core.progress import Progress
from core.setup import rebuilding
from taxonomy.models import Version

FORMAT = 1
_CHUNK_ROWS = 5000
_DAMAGED = (zipfile.BadZipFile, zlib.error, KeyError, msgspec.DecodeError)
# What a site holds before anybody has used it.
_NOT_A_STUDY = ("contenttypes.", "auth.Permission", "auth.Group", "sessions.", "axes.", "jobs.", "taxonomy.")


class Manifest(Struct):
    format: int
    migrations: list[tuple[str, str]]
    columns: dict[str, list[str]]  # by table


def back_up(output: Path, progress: Progress) -> int:
    """Returns the number of rows. `output` is replaced only by a whole backup, which only its owner can read."""
    _check_replaceable(output)
    with (
        _whole_or_nothing(output) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        rows = _write_tables(archive, progress)
        for file in filter(Path.is_file, sorted(Path(settings.MEDIA_ROOT).rglob("*"))):
            with suppress(FileNotFoundError):  # an upload that its job has just finished with
                archive.write(file, "files" / file.relative_to(settings.MEDIA_ROOT))
    return rows


def _check_replaceable(output: Path) -> None:
    """A site is known by the moment when its first built-in taxonomy was stored, which every backup holds."""
    if not output.exists() or not output.stat().st_size:
        return
    table = Version._meta.db_table
    try:
        with zipfile.ZipFile(output) as archive, archive.open(f"tables/{table}.jsonl") as rows:
            columns = msgspec.json.decode(archive.read("manifest.json"), type=Manifest).columns[table]
            theirs = msgspec.json.decode(rows.readline())[columns.index("created_at")]
    except _DAMAGED as error:
        raise Refusal(
            f"{output} is not a Hatan backup, so it was left alone. Move it, or name another file."
        ) from error
    if datetime.fromisoformat(theirs) != Version.objects.earliest("pk").created_at:
        raise Refusal(
            f"{output} is the backup of another site than the one in {settings.DATA_DIR}, so it was left alone. "
            "Check HATAN_DATA_DIR and DATABASE_URL, or name another file."
        )


@contextmanager
def _whole_or_nothing(output: Path) -> Iterator[IO[bytes]]:
    """The file has no name while it is written, so a process that is killed leaves nothing behind."""
    part = output.with_name(f".{output.name}.part")
    part.unlink(missing_ok=True)
    try:
        descriptor = os.open(output.parent, os.O_TMPFILE | os.O_RDWR, 0o600)
    except OSError:  # such as on NFS. There the next backup clears the part away.
        descriptor = os.open(part, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
    try:
        with os.fdopen(descriptor, "r+b") as draft:
            yield draft
            draft.flush()
            os.fsync(descriptor)
            if not part.exists():
                # With a descriptor given, Python follows the link instead of linking to it.
                os.link(f"/proc/self/fd/{descriptor}", part, src_dir_fd=descriptor)
        part.replace(output)
    finally:
        part.unlink(missing_ok=True)


def _write_tables(archive: zipfile.ZipFile, progress: Progress) -> int:
    every_model = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    with snapshot():
        columns = {model._meta.db_table: [str(field.column) for field in model._meta.fields] for model in every_model}
        migrations = fetch("SELECT app, name FROM django_migrations ORDER BY id")
        archive.writestr("manifest.json", msgspec.json.encode(Manifest(FORMAT, migrations, columns)))
        return sum(_write_table(archive, model, progress) for model in every_model)


def _write_table(archive: zipfile.ZipFile, model: type[models.Model], progress: Progress) -> int:
    table, encoder, count = model._meta.db_table, msgspec.json.Encoder(), 0
    rows = model._base_manager.order_by("pk").values_list(*(field.attname for field in model._meta.fields))
    with archive.open(f"tables/{table}.jsonl", "w", force_zip64=True) as lines:
        for chunk in in_chunks(rows.iterator(_CHUNK_ROWS), _CHUNK_ROWS):
            lines.write(encoder.encode_lines(chunk))
            count += len(chunk)
            progress(table, count)
    return count


def restore(path: Path, progress: Progress) -> None:
    """Builds the schema that the backup had, loads its rows in one transaction, and migrates on from there."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = msgspec.json.decode(archive.read("manifest.json"), type=Manifest)
            _check_release(manifest)
            _check_empty()
            with rebuilding():
                then = _schema_of(manifest)
                with transaction.atomic():
                    _load_tables(archive, manifest, then, progress)
                    _extract_files(archive)
    except _DAMAGED as error:
        raise Refusal(f"{path} is not a whole Hatan backup: {error}") from error
    if on_postgres():
        execute("ANALYZE")


def _extract_files(archive: zipfile.ZipFile) -> None:
    for member in archive.infolist():
        if member.filename.startswith("files/"):
            member.filename = member.filename.removeprefix("files/")
            archive.extract(member, settings.MEDIA_ROOT)


def _check_release(manifest: Manifest) -> None:
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest.format > FORMAT or not all(migration in known for migration in manifest.migrations):
        raise Refusal("This backup was made by a later release of Hatan. Upgrade first.")


def _check_empty() -> None:
    used = [model for model in apps.get_models() if not model._meta.label.startswith(_NOT_A_STUDY)]
    if any(model._base_manager.exists() for model in used) or Version.objects.filter(is_builtin=False).exists():
        raise Refusal(
            "This site already holds accounts or data, and a restore would destroy them. "
            "Restore into a new HATAN_DATA_DIR or an empty database."
        )


def _schema_of(manifest: Manifest) -> StateApps:
    with connection.schema_editor() as editor:
        for table in connection.introspection.django_table_names(only_existing=True):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
        editor.execute("DELETE FROM django_migrations")
    latest = dict(manifest.migrations)  # they are in the order applied
    return MigrationExecutor(connection).migrate(list(latest.items())).apps


def _load_tables(archive: zipfile.ZipFile, manifest: Manifest, then: StateApps, progress: Progress) -> None:
    by_table = {model._meta.db_table: model for model in then.get_models(include_auto_created=True)}
    for number, (table, columns) in enumerate(manifest.columns.items()):
        progress(table, number, len(manifest.columns))
        insert_rows(by_table[table], columns, _rows(archive, by_table[table], columns))
    for statement in connection.ops.sequence_reset_sql(no_style(), list(by_table.values())):
        execute(statement)


def _rows(archive: zipfile.ZipFile, model: type[models.Model], columns: list[str]) -> Iterator[list[Any]]:
    fields = {field.column: field for field in model._meta.fields}
    adapters = [(place, adapt) for place, column in enumerate(columns) if (adapt := _adapter(fields[column]))]
    with archive.open(f"tables/{model._meta.db_table}.jsonl") as member:
        for row in map(msgspec.json.decode, io.BufferedReader(member)):  # type: ignore[type-var]
            for place, adapt in adapters:
                if row[place] is not None:
                    row[place] = adapt(row[place])
            yield row


def _adapter(field: models.Field) -> Callable[[Any], Any] | None:
    """From a value as JSON has it to what `insert_rows` takes, for the fields where those differ."""
    if isinstance(field, models.JSONField):
        return json.dumps
    if isinstance(field, models.BinaryField):
        return lambda text: rf"\x{base64.b64decode(text).hex()}" if on_postgres() else base64.b64decode(text)
    if isinstance(field, models.DateField | models.UUIDField):
        return lambda text: field.get_db_prep_save(field.to_python(text), connection)
    return None
