"""Real people's and real models' labels."""

import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from findings.stats.answers import NO_TURN, Answers
from findings.stats.corrected import corrected
from tests.findings.rounds import by_name, rates
from tests.support.commands import hatan, hatan_json

LABELS = ["L1", "L2", "L3"]
MODELS = ["gemini_flash", "gemini_pro", "gpt-4o", "gpt-4o-mini", "llama-31", "mistral-v03"]
DRAWS = 1000


@pytest.mark.django_db
def test_abc_evals_rates_are_matched(real_data, tmp_path):
    shutil.unpack_archive(real_data / "abc-eval.zip", tmp_path / "abc")
    hatan("taxonomy", "import", tmp_path / "abc/taxonomy.yaml", "--publish")
    hatan("import", tmp_path / "abc/people.csv", "--name", "abc", "--taxonomy", "abc")
    findings = hatan_json("findings", "abc")
    expected = json.loads((real_data / "reference.json").read_text())["abc_rates"]
    assert by_name(findings).keys() == expected.keys()
    for name, group in by_name(findings).items():
        ours = rates(group) | {"turns": group["turns"]}
        assert {key: ours[key] for key in expected[name]} == pytest.approx(expected[name], abs=1e-6)
    assert "mark it as “no error”" in findings["notes"][0]


def framing(real_data, file):
    with zipfile.ZipFile(real_data / "model-labels.zip") as archive:
        table = pd.read_csv(archive.open(f"framing/{file}.csv")).dropna(subset="label")
    return table.dialogue.str[1:].astype(int).to_numpy(), table.label.map(LABELS.index).to_numpy()


@pytest.mark.parametrize("name", [*MODELS, "useless", "hostile"])
def test_a_tenth_of_framing_and_a_model_cover_the_full_figure(real_data, name):
    random, (turn, answer) = np.random.default_rng(0), framing(real_data, "people")
    turn = np.unique(turn, return_inverse=True)[1]
    turns = np.arange(turn.max() + 1)
    people = Answers(turn, np.full(len(turn), -1), answer, np.eye(3), turns, np.full(len(turns), NO_TURN))
    everything = np.ones(len(turns), dtype=bool)
    if name in MODELS:
        ids, said = framing(real_data, name)
        said = said[np.argsort(ids)]
    else:
        said = random.integers(3, size=len(turns)) if name == "useless" else 2 - (people.shares[:, 2] > 0.5)
    model, full = Answers.one_each(turns, np.eye(3)[said], people), people.rates(everything).value

    held, widths, gains = [], [], []
    for _ in range(DRAWS):
        kept = np.isin(turn, random.choice(turns, len(turns) // 10, replace=False))
        sample = replace(people, turn=turn[kept], annotator=people.annotator[kept], answer=answer[kept])
        found = corrected(sample.rates(everything), sample, model, everything)
        held.append((found.interval[0] <= full) & (full <= found.interval[1]))
        widths.append(np.diff(found.interval, axis=0)[0] / np.diff(found.people.interval, axis=0)[0])
        gains.append(found.gain)
    print(
        name,
        "covers",
        np.mean(held, axis=0),
        "width",
        np.mean(widths, axis=0).round(3),
        "gain",
        np.mean(gains, 0).round(2),
    )
    assert np.mean(held, axis=0).min() >= 0.93
    assert np.max(widths) <= 1.05
    assert name not in MODELS or np.mean(widths, axis=0)[1:].max() < 1
