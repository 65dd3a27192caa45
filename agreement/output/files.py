"""Tables and figures as files, by name: confusion.svg, confusion.csv, confusion.tex and so on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from agreement.advice import caveat
from agreement.output import charts, tables
from agreement.output.svg import Drawing
from agreement.wording import Json, percent
from core.errors import NotFound
from core.tables import Table
from taxonomy.drawing import flow_svg
from taxonomy.scheme import Scheme

if TYPE_CHECKING:
    from agreement.report import Reading

MEDIA_TYPES = {"svg": "image/svg+xml", "csv": "text/csv", "tex": "application/x-tex"}


@dataclass(frozen=True)
class Files:
    """Each file says what a reader of it alone must know, such as that the votes are simulated."""

    subject: str
    tables: dict[str, Callable[[], Table]]
    figures: dict[str, Callable[[], Drawing]]
    caveat: str
    media_types: ClassVar = MEDIA_TYPES

    @property
    def names(self) -> list[str]:
        return [f"{name}.svg" for name in self.figures] + [
            f"{name}.{as_}" for name in self.tables for as_ in ("csv", "tex")
        ]

    def read(self, file: str) -> bytes:
        if file not in self.names:
            raise NotFound(f"There is no file {file[:100]!r}. Choose from {', '.join(self.names)}.")
        name, _, format = file.rpartition(".")
        if format == "svg":
            drawing = self.figures[name]()
            drawing.footnote(self.caveat)
            return str(drawing).encode()
        table = self.tables[name]()
        # Without the byte-order mark, Excel garbles Japanese.
        return (
            table.as_csv(self.caveat).encode("utf-8-sig") if format == "csv" else table.as_latex(self.caveat).encode()
        )

    def download(self, file: str) -> HttpResponse:
        content = self.read(file)
        response = HttpResponse(content, content_type=f"{self.media_types[file.rpartition('.')[2]]}; charset=utf-8")
        response["Content-Disposition"] = content_disposition_header(True, f"{self.subject}-{file}") or ""
        return response

    def save(self, folder: Path) -> list[str]:
        folder.mkdir(parents=True, exist_ok=True)
        for name in self.names:
            (folder / name).write_bytes(self.read(name))
        return self.names


def report_files(reading: "Reading") -> Files:
    report = reading.summary
    listed = {
        "annotators": lambda: tables.annotators(report | {"by_annotator": reading.annotators()}),
        "turns": lambda: tables.turns(report | {"turns": reading.all_turns()}),
    }
    figures = figures_in(report, reading.version.scheme)
    return Files(reading.round.name, tables.tables_of(report) | listed, figures, caveat(report))


def figures_in(report: Json, scheme: Scheme) -> dict[str, Callable[[], Drawing]]:
    main, b_votes = report["main_categories"], report["turns_by_b_votes"]
    by_entropy = [(f"{row['to']:g}", row["turns"]) for row in report["turns_by_entropy"]]
    by_b_votes = [(str(votes), turns) for votes, turns in enumerate(b_votes or [])]
    figures: list[tuple[str, object, Callable[[], Drawing]]] = [
        ("confusion", True, lambda: charts.heat_map(report, shares=False)),
        ("confusion-shares", True, lambda: charts.heat_map(report, shares=True)),
        ("main-confusion", main, lambda: charts.heat_map(main, shares=False)),
        ("main-confusion-shares", main, lambda: charts.heat_map(main, shares=True)),
        ("questions", report["questions"], lambda: _flow(scheme, report["questions"])),
        ("b-votes", b_votes is not None, lambda: charts.histogram("Turns by number of B votes", "B votes", by_b_votes)),
        (
            "entropy",
            True,
            lambda: charts.histogram("Turns by entropy", "Entropy of the votes, up to (bits)", by_entropy),
        ),
    ]
    return {name: draw for name, applies, draw in figures if applies}


def _flow(scheme: Scheme, questions: list[Json]) -> Drawing:
    """Hottest where most pairs parted, since a high share of a few pairs is no reason to reword."""
    most = max(row["parted"] for row in questions) or 1
    notes = {
        row["id"]: (
            f"{row['parted']:,} of {row['pairs']:,} pairs parted ({percent(row['share'])})",
            row["parted"] / most,
        )
        for row in questions
        if row["pairs"]
    }
    return Drawing.around("Where annotators parted ways", flow_svg(scheme, notes=notes))


def pair_files(pair: Json, round_name: str) -> Files:
    shown = {"pair": lambda: tables.pair(pair), "pair-figures": lambda: tables.pair_figures(pair)}
    return Files(round_name, shown, {}, pair["caveat"])


def comparison_files(comparison: Json) -> Files:
    rounds = [comparison["before"], comparison["after"]]
    return Files(rounds[1]["round"], {"difference": lambda: tables.difference(comparison)}, {}, _caveats(rounds))


def history_files(histories: list[Json]) -> Files:
    return Files(
        "-".join(history["taxonomy"] for history in histories),
        {"history": lambda: tables.history(histories)},
        {"history": lambda: charts.history_chart(histories)},
        _caveats([round for history in histories for round in history["rounds"]]),
    )


def _caveats(rounds: list[Json]) -> str:
    return " ".join(f"{round['round']}: {text}" for round in rounds if (text := caveat(round)))
