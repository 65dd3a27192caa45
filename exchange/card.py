"""A release's README.md: a dataset card, whose header tells Hugging Face `datasets` what to load."""

from typing import Any, NamedTuple

import yaml
from django.template.loader import render_to_string

from agreement.wording import Json, decimal, figures_of, span
from annotation.models import Round
from exchange.exports import Export

DATA_FILES = {
    "turns": "data/turns.parquet",
    "parquet": "data/judgements.parquet",
    "jsonl": "data/dialogues.jsonl",
    "dbdc": "data/dbdc.zip",
}


class RoundFiles(NamedTuple):
    taxonomy: str
    manual: str  # the language and the format follow
    agreement: str  # a folder


def files_of(round: Round, *, is_earlier: bool) -> RoundFiles:
    version = f"{round.version.taxonomy.name}-{round.version.number}"
    agreement = "agreement-breakdown" if is_earlier else "agreement"
    return RoundFiles(f"taxonomy/{version}.yaml", f"taxonomy/{version}-manual", agreement)


def dataset_card(export: Export, reports: list[Json], license: str, more_files: dict[str, str]) -> str:
    simulated = any(round.origin == Round.Origin.SIMULATED for round in export.rounds)
    header: dict[str, Any] = {
        "pretty_name": export.name + " (simulated votes)" * simulated,
        "license": license or "unknown",
        "task_categories": ["text-classification"],
        "tags": ["dialogue", "dialogue-breakdown"] + ["synthetic"] * simulated,
        "configs": [
            {"config_name": "turns", "default": True, "data_files": [{"split": "train", "path": DATA_FILES["turns"]}]},
            {"config_name": "judgements", "data_files": [{"split": "train", "path": DATA_FILES["parquet"]}]},
        ],
    }
    stages = [
        {
            "round": round,
            "report": report,
            "files": files_of(round, is_earlier=round is not export.round),
            "figures": [
                (name, decimal(report[key]), span(report["intervals"][key])) for key, name in figures_of(report).items()
            ],
        }
        for round, report in zip(export.rounds, reports, strict=True)
    ]
    context = {"export": export, "stages": stages, "simulated": simulated, "data": DATA_FILES, "more": more_files}
    front = yaml.safe_dump(header, allow_unicode=True, sort_keys=False)
    return f"---\n{front}---\n\n{render_to_string('exchange/card.md', context).strip()}\n"
