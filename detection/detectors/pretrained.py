"""Cases as a frozen, pretrained language model reads them."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from core.errors import Refusal
from core.progress import Progress
from detection.detectors import model_folder
from detection.detectors.cases import Case
from detection.detectors.neural import best_device

COSINES = 3  # the last columns of an encoding
_CONTEXT_TURNS = 2
_CONTEXT_TOKENS, _REPLY_TOKENS = 64, 128
_LAYERS = (1 / 2, 2 / 3, 5 / 6, 1)  # of the model's depth
_AT_ONCE, _BATCH_TOKENS = 500, 512
_MOST_REMEMBERED = 60_000  # 370 MB with a model of the usual size


class _Seen(NamedTuple):
    """All that a case's encoding depends on."""

    context: tuple[str, ...]
    reply: str
    prompt: str
    last_reply: str

    @classmethod
    def of(cls, case: Case) -> "_Seen":
        context = tuple(line.text for line in case.before[-_CONTEXT_TURNS:])
        return cls(context, case.text, case.prompt, next(iter(case.earlier(system=True)), ""))


class Encodings:
    """Remembers what it has encoded. The model is never trained, so all folds can share this."""

    def __init__(self, model: str) -> None:
        self._known: dict[_Seen, np.ndarray] = {}
        folder = model_folder(model)
        try:
            self._tokenizer, self._network = _load(str(folder or model))
            # A model that takes no text, or only very short ones, fails here and not halfway through.
            self._encode([_Seen((long := "word " * _REPLY_TOKENS,) * _CONTEXT_TURNS, long, "", "")])
        except Exception as error:  # transformers raises many kinds, from its own code and each model's
            cause = str(error).strip().partition("\n")[0][:300]
            place = "The folder" if folder else "There is no folder of that name, and the hub's model"
            raise Refusal(f"Can't use {model!r} as the encoder's model. {place} failed to load: {cause}") from error

    def __call__(self, cases: Sequence[Case], progress: Progress) -> np.ndarray:
        """A row for each case: the reply in its context, and then the COSINES."""
        wanted = [_Seen.of(case) for case in cases]
        missing = [it for it in dict.fromkeys(wanted) if it not in self._known]
        for start in range(0, len(missing), _AT_ONCE):
            progress("Encoding turns", start, len(missing))
            some = missing[start : start + _AT_ONCE]
            self._known.update(zip(some, self._encode(some), strict=True))
        found = np.array([self._known[it] for it in wanted], dtype=np.float32)
        for oldest in list(islice(self._known, max(len(self._known) - _MOST_REMEMBERED, 0))):
            del self._known[oldest]
        return found

    def _encode(self, seen: Sequence[_Seen]) -> np.ndarray:
        in_context = self._averages([(*it.context, it.reply) for it in seen])
        # A model of sentence similarity expects each text alone. Its cosines say whether the topic is kept.
        texts = list(dict.fromkeys(text for it in seen for text in (it.reply, it.prompt, it.last_reply)))
        alone = dict(zip(texts, self._averages([(text,) for text in texts])[:, -1], strict=True))
        cosines = [
            (
                alone[it.reply] @ alone[it.prompt],
                alone[it.reply] @ alone[it.last_reply],
                alone[it.prompt] @ alone[it.last_reply],
            )
            for it in seen
        ]
        return np.hstack([in_context.reshape(len(seen), -1), cosines]).astype(np.float16)

    @torch.inference_mode()
    def _averages(self, passages: Sequence[tuple[str, ...]]) -> np.ndarray:
        """Passages × layers × width: the mean state over each one's last turn, as unit vectors."""
        tokens = [self._tokens(passage) for passage in passages]
        waiting = sorted(range(len(tokens)), key=lambda at: -len(tokens[at][0]))
        found: dict[int, np.ndarray] = {}
        while waiting:
            longest = len(tokens[waiting[0]][0])
            size = math.ceil(_BATCH_TOKENS / longest)
            batch, waiting = waiting[:size], waiting[size:]
            numbers, is_token, is_last = torch.zeros((3, len(batch), longest), dtype=torch.long)
            for row, at in enumerate(batch):
                its, start = tokens[at]
                numbers[row, : len(its)] = torch.tensor(its)
                is_token[row, : len(its)] = is_last[row, start : len(its)] = 1
            numbers, is_token, is_last = (it.to(self._network.device) for it in (numbers, is_token, is_last))
            layers = self._network(input_ids=numbers, attention_mask=is_token, output_hidden_states=True).hidden_states
            sums = [(layers[round(depth * (len(layers) - 1))] * is_last[..., None]).sum(dim=1) for depth in _LAYERS]
            averages = torch.nn.functional.normalize(torch.stack(sums, dim=1), dim=2)
            found.update(zip(batch, averages.cpu().numpy(), strict=True))
        return np.array([found[at] for at in range(len(tokens))])

    def _tokens(self, passage: tuple[str, ...]) -> tuple[list[int], int]:
        """With a separator after each turn, and where the last turn starts. A turn's "</s>" is only text."""
        tokenizer = self._tokenizer
        separator = tokenizer.eos_token_id if tokenizer.sep_token_id is None else tokenizer.sep_token_id
        *context, last = tokenizer(list(passage), add_special_tokens=False, split_special_tokens=True)["input_ids"]
        before = [] if tokenizer.cls_token_id is None else [tokenizer.cls_token_id]
        for turn in context:
            before += [*turn[-_CONTEXT_TOKENS:], separator]
        return [*before, *last[:_REPLY_TOKENS], separator], len(before)


def _load(model: str) -> tuple[Any, Any]:
    """Only weights are read: no code that comes with a model is run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network, report = transformers.AutoModel.from_pretrained(
        model, trust_remote_code=False, attn_implementation="eager", dtype=torch.float32, output_loading_info=True
    )
    # They would be drawn at random. The pooler comes after the layers that are used.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ValueError(f"It has no weights for {missing[0]}.")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("It has no tokenizer.")
    network = (network.get_encoder() if network.config.is_encoder_decoder else network).to(best_device()).eval()
    has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    if network.device.type == "cpu" and has_avx512 and torch.backends.mkldnn.is_available():
        for name, module in list(network.named_modules()):
            if type(module) is torch.nn.Linear:
                network.set_submodule(name, _OneDnnLinear(module))
    return tokenizer, network


class _OneDnnLinear(torch.nn.Module):
    """The same layer through oneDNN. On AMD's processors, PyTorch's usual library takes twice as long."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = layer.weight.detach().to_mkldnn()
        self.bias = None if layer.bias is None else layer.bias.detach().to_mkldnn()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()
