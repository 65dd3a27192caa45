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


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a two-layer BERT with random weights, which reads letter by letter."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = sorted(set(str([study.TOPICS, study.PHRASES]).lower() + "0123456789"))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    folder = tmp_path_factory.mktemp("models") / "tiny"
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    return folder
