"""Finds the files to read in a file, a folder or a zip, and opens them."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from agreement.wording import amount
from core.errors import Refusal
from exchange import limits
from exchange.records import DialogueRecord, Repeated, quoted

DBDC_SUFFIX, CONTEXT_SUFFIX = ".log.json", ".log.context"
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet")
KINDS = "Hatan reads .json, .jsonl, .csv, .tsv, .xlsx and .parquet files, also as .gz, alone or in a folder or a .zip."
# What zipfile raises for an archive that is cut short or corrupt.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)
# Archives with one file of dialogues among others: what it is, that file, and another that tells the archive.
_BUNDLES = (
    ("release", r"data/dialogues\.jsonl", r"SHA256SUMS|data/judgements\.parquet"),
    ("data export", r"conversations(-\d+)?\.json", r"(users?|projects|message_feedback)\.json|chat\.html"),
)


@dataclass
class Source:
    path: str  # inside the folder or archive
    size: int
    opener: Callable[[], IO[bytes]]
    folder: str = ""  # the name of the one that holds it
    encoding: str = ""
    context: "Source | None" = None
    is_packed: bool = False  # in a zip

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.lower().removesuffix(".gz")).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield io.BufferedReader(_Gunzip(stream, self.path)) if self.path.lower().endswith(".gz") else stream
        except ZIP_ERRORS as error:
            raise Refusal(f"{self.path} can't be read: {error}") from error
        except UnicodeError as error:
            raise self._not_text() from error

    def lines(self) -> Iterator[str]:
        """With their line ends as they are."""
        with self.reader() as reader:
            for number, line in enumerate(iter(partial(reader.readline, limits.JSON_BYTES + 1), ""), 1):
                if len(line) > limits.JSON_BYTES:
                    raise Refusal(f"{self.path}, line {number}: It is over {limits.JSON_BYTES // limits.MB} MB long.")
                if "\0" in line:
                    raise self._has_nul(number)
                yield line if number > 1 else line.removeprefix("\ufeff")

    def text(self) -> str:
        with self.reader() as reader:
            text = reader.read(limits.JSON_BYTES + 1).removeprefix("\ufeff")
        if len(text) > limits.JSON_BYTES:
            raise Refusal(f"{self.path} is over {limits.JSON_BYTES // limits.MB} MB.")
        return self.without_nul(text)

    def without_nul(self, text: str, first_line: int = 1) -> str:
        if "\0" in text:
            raise self._has_nul(first_line + text.count("\n", 0, text.index("\0")))
        return text

    @contextmanager
    def reader(self) -> Iterator[IO[str]]:
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, self.encoding or "utf-8", newline="")

    def _has_nul(self, line: int) -> Refusal:
        return Refusal(
            f"{self.path}, line {line}: It holds a NUL character, which can't be stored. Remove it. "
            "If the file is UTF-16 and not UTF-8, name that encoding (--encoding utf-16)."
        )

    def _not_text(self) -> Refusal:
        return Refusal(
            f"{self.path} is not {self.encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding "
            "(--encoding): cp932 for Japanese Windows, cp1252 for Western Windows, utf-16 for Excel's Unicode text."
        )


class _Gunzip(gzip.GzipFile):
    """A .gz file doesn't declare its size, so the limit is kept while it is read."""

    def __init__(self, stream: IO[bytes], path: str) -> None:
        super().__init__(fileobj=stream, mode="rb")
        self.path = path

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > limits.UNPACKED_BYTES:
            raise _too_much(self.path)
        return super().read(size)


@dataclass
class Selection:
    sources: list[Source]
    note: str  # on the data files that are passed over


@contextmanager
def list_files(path: Path, encoding: str = "") -> Iterator[list[Source]]:
    """Every file of a folder or zip but the litter, in order, or the one file."""
    _check_encoding(encoding)
    with ExitStack() as stack:
        if path.is_dir():
            files = islice((file for file in path.rglob("*") if file.is_file()), limits.FILES + 1)
            found = [_on_disk(file, path, file.resolve().parent.name) for file in files]
        elif not path.is_file():
            raise Refusal(f"There is no file or folder {path}.")
        elif path.suffix.lower() == ".zip":
            try:
                archive = stack.enter_context(zipfile.ZipFile(path))
            except (*ZIP_ERRORS, ValueError) as error:
                raise Refusal(f"{path.name} is not a zip file, or is damaged: {error}") from error
            found = [_in_zip(archive, entry) for entry in archive.infolist() if not entry.is_dir()]
        else:
            found = [_on_disk(path, path.parent)]
        if len(found) > limits.FILES:
            raise Refusal(f"{path.name} holds more than {limits.FILES:,} files.")
        for source in found:
            source.encoding = encoding
        kept = [source for source in found if not (_is_collection(path) and _is_litter(source.path))]
        yield sorted(kept, key=lambda source: source.path)


@contextmanager
def select_files(path: Path, only: str, encoding: str) -> Iterator[Selection]:
    """The files that an import reads, with DBDC files joined to their contexts."""
    with list_files(path, encoding) as found:
        if _is_collection(path):
            data = [source for source in found if source.suffix in DATA_SUFFIXES]
        else:
            data = [source for source in found if source.suffix in (*DATA_SUFFIXES, ".txt")]
            context = path.with_name(path.name.removesuffix(DBDC_SUFFIX) + CONTEXT_SUFFIX)
            if path.name.endswith(DBDC_SUFFIX) and context.is_file():
                found.append(replace(_on_disk(context, path.parent), encoding=encoding))
        if not data:
            raise Refusal(f"{path.name} holds nothing to import. {KINDS}")
        chosen = [source for source in data if fnmatchcase(source.path, only or "*")]
        if not chosen:
            raise Refusal(f"Nothing in {path.name} matches {only!r}. It must match a whole path, like {data[0].path}.")
        dbdc = [source for source in chosen if source.path.endswith(DBDC_SUFFIX)]
        by_path = {source.path: source for source in found}
        for source in dbdc:
            source.context = by_path.get(source.path.removesuffix(DBDC_SUFFIX) + CONTEXT_SUFFIX)
        taken, what = (dbdc, "the DBDC files") if dbdc else _of_bundle(chosen, found)
        packed = sum(it.size + (it.context.size if it.context else 0) for it in taken if it.is_packed)
        if packed > limits.UNPACKED_BYTES:
            raise _too_much(path.name)
        note, read = "", {source.path for source in taken}
        if others := [source.path for source in chosen if source.path not in read]:
            note = f"Only {what} were read, not {amount(len(others), 'other file')} such as {others[0]}."
        yield Selection(taken, note)


def _of_bundle(chosen: list[Source], found: list[Source]) -> tuple[list[Source], str]:
    for what, dialogues, sign in _BUNDLES:
        roots = {match[1] for it in found if (match := re.fullmatch(rf"((?:.*/)?)(?:{sign})", it.path))}
        paths = ((it, re.fullmatch(rf"((?:.*/)?){dialogues}", it.path)) for it in chosen if roots)
        if taken := [source for source, match in paths if match and match[1] in roots]:
            return taken, f"the {what}'s dialogues"
    return chosen, ""


def _too_much(name: str) -> Refusal:
    return Refusal(f"{name} holds more than {limits.UNPACKED_BYTES // limits.MB:,} MB of data. Unpack it first.")


def repeated(first: DialogueRecord, second: DialogueRecord) -> Repeated:
    twice = f"The dialogue {quoted(first.id)} is there twice: in {first.where} and in {second.where}."
    one, other = (PurePosixPath(it.file.partition(", sheet ")[0]).parts for it in (first, second))
    if one == other:
        remedy = "Name one sheet (--sheet)" if first.file != second.file else "Remove one, or join fields for the id"
        return Repeated(f"{twice} {remedy}{' (--map id=A+B)' * (first.file == second.file)}.", [])
    fork = next(n for n, parts in enumerate(zip(one, other, strict=False)) if parts[0] != parts[1]) + 1
    patterns = [pattern_for(parts[:fork], is_folder=len(parts) > fork) for parts in (one, other)]
    return Repeated(f"{twice} Choose one with --only '{patterns[0]}' or --only '{patterns[1]}'.", patterns)


def pattern_for(parts: Sequence[str], *, is_folder: bool = True) -> str:
    """The value of `only` that takes just this folder or file."""
    return "/".join(parts).replace("[", "[[]") + "/*" * is_folder


def _is_collection(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def _on_disk(file: Path, root: Path, folder: str = "") -> Source:
    return Source(
        _printable(file.relative_to(root).as_posix()), file.stat().st_size, lambda: file.open("rb"), _printable(folder)
    )


def _printable(name: str) -> str:
    """A name that isn't UTF-8 on disk comes with surrogates, which no database takes."""
    return name.encode(errors="replace").decode()


def _in_zip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Source:
    """zipfile stops at the size that an entry declares, so the limits can go by that."""
    path = entry.filename.replace("\\", "/")
    return Source(
        path, entry.file_size, partial(_unpack, archive, entry), PurePosixPath(path).parent.name, is_packed=True
    )


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile unpacks the other methods with no bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refusal(f"{entry.filename} is packed by an unusual method. Zip it again with the usual one, Deflate.")
    if entry.flag_bits & 1:
        raise Refusal(f"{entry.filename} has a password. Zip it again without one.")
    return archive.open(entry)


def _is_litter(path: str) -> bool:
    """What macOS, editors and Excel leave behind."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(path).parts if part != "..")


def _check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), codecs.lookup(encoding or "utf-8").name)
    except (LookupError, ValueError) as error:
        raise Refusal(f"{encoding!r} is not a text encoding. Try utf-8, cp932, cp1252 or utf-16.") from error
