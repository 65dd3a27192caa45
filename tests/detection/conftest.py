import pytest

from tests.detection import study
from tests.support.commands import hatan


@pytest.fixture
def documents():
    return study.dialogues()


@pytest.fixture
def round(db, tmp_path, documents):
    return study.imported(tmp_path, "study", documents)


@pytest.fixture
def two_runs(round, documents, tmp_path):
    for name, predict in (("alarmist", study.always_b), ("perfect", study.perfect)):
        path = study.write_zip(tmp_path / f"{name}.zip", study.run_files(documents, predict))
        hatan("score", round.name, path, "--save", name)
