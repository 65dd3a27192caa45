"""The figures of statsmodels and krippendorff on DBDC3, through the real import and the real command."""

import json

import pytest
from django.core.management import call_command

from tests.support.commands import hatan_json


@pytest.mark.parametrize("case", ["en-dev", "iris", "yi-mixed-panels", "ja-dcm", "cic-anonymous"])
def test_the_reference_figures_are_matched(db, real_data, case):
    cases = json.loads((real_data / "reference.json").read_text())["reports"]
    assert len(cases) == 5
    expected = cases[case]
    call_command("import", str(real_data / expected.pop("file")), "--name", case, "--only", expected.pop("only"))
    report = hatan_json("report", case)
    for key, value in expected.items():
        assert report[key] == (pytest.approx(value, abs=1e-9) if isinstance(value, float) else value), key
    low, high = report["intervals"]["fleiss_kappa"]
    assert low < report["fleiss_kappa"] < high
    assert len(report["turns"]) == expected["items"]
