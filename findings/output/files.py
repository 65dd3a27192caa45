"""Findings as text, as files, and as one page that needs no account."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from agreement.output.files import MEDIA_TYPES, Files
from annotation.models import Round
from core.errors import NotFound
from core.tables import one_line
from findings.analysis import findings_for
from findings.output.charts import figures_of
from findings.output.layout import layout_of
from findings.output.sentences import extent, sentences
from findings.output.tables import tables_of
from findings.question import Question
from findings.results import Findings
from findings.serializers import RoundFindings

PAGE, JSON = "findings.html", "findings.json"
_IN_THE_TEXT = (
    "rates-grid",
    "main-rates-grid",
    "shares",
    "final-labels",
    "correction",
    "differences",
    "recovery",
    "plan",
)


@dataclass(frozen=True)
class FindingsFiles(Files):
    findings: Findings
    media_types: ClassVar = MEDIA_TYPES | {"html": "text/html", "json": "application/json"}

    @property
    def names(self) -> list[str]:
        return [PAGE, JSON, *super().names]

    def read(self, file: str) -> bytes:
        if file == JSON:
            return json.dumps(RoundFindings(self.findings).data, ensure_ascii=False, indent=1).encode()
        return _page(self.findings).encode() if file == PAGE else super().read(file)


def files_of(findings: Findings) -> FindingsFiles:
    caveat = " ".join(findings.cautions)
    return FindingsFiles(findings.question.round.name, tables_of(findings), figures_of(findings), caveat, findings)


def as_text(findings: Findings, table: str = "") -> str:
    tables = tables_of(findings)
    if table and table not in tables:
        raise NotFound(f"These findings have no table {table[:100]!r}. Choose from {', '.join(tables)}.")
    if table:
        return "\n\n".join([tables[table]().as_text(), *map(one_line, findings.cautions)])
    said = [extent(findings), *findings.cautions, *(it.text for it in sentences(findings)), *findings.notes]
    parts = ["\n  ".join([f"Findings of {findings.question.round}", *map(one_line, said)])]
    parts += [tables[name]().as_text() for name in _IN_THE_TEXT if name in tables]
    if more := [name for name in tables if name not in _IN_THE_TEXT]:
        parts.append(f"More with --table: {', '.join(more)}")
    return "\n\n".join(parts)


def write_for_release(round: Round, folder: Path) -> dict[str, str]:
    if round.notes == Round.Notes.ONLY:
        return {}
    # What further votes would cost is the researcher's own business.
    findings = replace(findings_for(Question(round)), plan=None)
    if not findings.groups:
        return {}
    files_of(findings).save(folder / "findings")
    return {
        f"findings/{PAGE}": "Each system's rates and their differences, as one page",
        f"findings/{JSON}": "The same figures as data. Beside it are their tables and figures as CSV, LaTeX and SVG.",
    }


def _page(findings: Findings) -> str:
    """It holds figures only: no dialogue, no annotator and no pay."""
    style = Path(str(finders.find("findings/findings.css"))).read_text()
    return render_to_string("findings/alone.html", layout_of(replace(findings, plan=None)) | {"style": style})
