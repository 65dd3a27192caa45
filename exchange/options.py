"""The options of an import, declared once for the command, the upload page and the REST API."""

import re
import shlex
from collections.abc import Callable
from typing import Annotated, NamedTuple, get_args, get_type_hints

from msgspec import Struct

OPTION_LENGTH = 1000


class Option(NamedTuple):
    label: str  # on the page
    value: str  # in --help
    help: str


class Options(Struct, kw_only=True):
    """What the user says about an import. An empty value means the default."""

    name: Annotated[str, Option("Corpus name", "NAME", "The corpus to create, or to add to.")]
    taxonomy: Annotated[str, Option(
        "Taxonomy of the labels", "T",
        "The taxonomy of the labels, such as bu or bu@1. By default the one that the file names, or breakdown.",
    )] = ""  # fmt: skip
    only: Annotated[str, Option(
        "Only these paths", "GLOB",
        "A pattern for the paths to read inside a folder or zip, such as */dbdc3_revised/en/dev/*.",
    )] = ""  # fmt: skip
    encoding: Annotated[str, Option(
        "Encoding", "E", "The encoding of text files that are not UTF-8, such as cp932, cp1252 or utf-16."
    )] = ""  # fmt: skip
    round: Annotated[str, Option(
        "Round name", "R", "The round for the labels, to create or to add to. By default it has the corpus's name."
    )] = ""  # fmt: skip
    sheet: Annotated[str, Option(
        "Sheet", "S", "The sheet to read, in a workbook that has several tables. * reads them all."
    )] = ""  # fmt: skip
    label_columns: Annotated[str, Option(
        "Annotators' columns", "A,B",
        "In a table with a column of labels per annotator: their headers, with commas between.",
    )] = ""  # fmt: skip
    annotator: Annotated[str, Option(
        "Annotator", "A", "Whose labels these are, where the file does not say."
    )] = ""  # fmt: skip
    speakers: Annotated[str, Option(
        "Who is who", "WORD=ROLE,…",
        "Where the file has its own words for the speakers, such as Ava=assistant,caller=user.",
    )] = ""  # fmt: skip
    map: Annotated[list[str], Option(
        "Which field is which", "NAME=FIELD",
        "The file's field for a role, such as messages=traj or id=task_id+trial. Dots reach into objects, and + joins "
        "fields. Give one entry for each role.",
    )] = []  # fmt: skip


OPTIONS: dict[str, Option] = {
    name: get_args(it)[1] for name, it in get_type_hints(Options, include_extras=True).items()
}
TEXT_OPTIONS = [name for name in OPTIONS if name not in ("name", "map")]
_SUGGESTION = " Try --map "


def reworded(message: str, called: Callable[[str], str] = "option {}".format) -> str:
    """Messages name the command's flags, which a page or a REST client doesn't have."""

    def option(found: re.Match[str]) -> str:
        return f"({called(found[1])}{f': {found[2]}' if found[2] else ''})" if found[1] in OPTIONS else found[0]

    text, entries = without_suggestion(message)
    text = re.sub(r" with --only ('.*') or --only ('.*')", lambda it: f" ({called('only')}: {it[1]} or {it[2]})", text)
    text = re.sub(r"\(--(\w+)(?: ([^)]*))?\)", option, text)
    return f"{text} Try {' and '.join(entries)} ({called('map')})." if entries else text


def without_suggestion(message: str) -> tuple[str, list[str]]:
    """A refusal may end with a map that could work."""
    text, found, flags = message.rpartition(_SUGGESTION)
    try:
        return (text, shlex.split(flags)[::2]) if found else (message, [])
    except ValueError:  # the words were a file's own
        return message, []
