"""The challenge's run format: one `<dialogue-id>.labels.json` per dialogue, in any folders."""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from core.errors import Refusal
from exchange import limits
from exchange.formats.dbdc import file_stem
from exchange.formats.json_files import Placed, located
from exchange.records import quoted
from exchange.sources import list_files
from exchange.words import DBDC_MARKS, folded, whole_number

SUFFIX = ".labels.json"
MOST_BYTES = 100 * limits.MB
TOLERANCE = 0.02  # three probabilities rounded to two decimals may be 0.015 from 1
MARKS = list(DBDC_MARKS.values())
_LABEL_OF = {word.lower(): label for label, pair in enumerate(DBDC_MARKS.items()) for word in pair}
_TRAINING_KEY = "hatan-training"


class Training(msgspec.Struct, rename="kebab", omit_defaults=True):
    """What a built-in detector was trained on. Each file has it, under a key that other scorers don't read."""

    detector: str
    round: str
    simulated_votes: bool = False
    folds: int = 0  # of the cross-validation that made the run
    seen: list[str] = []  # fingerprints of the training dialogues that have this dialogue's text or id
    model: str = ""  # the pretrained one that it builds on

    def __str__(self) -> str:
        how = f"cross-validated in {self.folds} folds on" if self.folds else "trained on"
        votes = " (simulated votes)" if self.simulated_votes else ""
        return f"{how} {self.round}{votes}{self.model and f', with {self.model}'}"


@dataclass(frozen=True)
class RunFile:
    path: str
    content: bytes
    dialogue_id: str
    labels: dict[int, Any]  # by turn index, as written. Only those that are scored must make sense.
    training: Training | None

    def prediction(self, turn: int) -> tuple[int, list[float]]:
        """The label, and the probabilities as they are written."""
        try:
            return _prediction(self.labels.get(turn))
        except Refusal as refusal:
            raise Placed(f"{self.path}, turn {turn}: {refusal}") from refusal


RunFiles = dict[str, RunFile]  # by dialogue id


def read_run(path: Path, only: str = "") -> RunFiles:
    """From a zip, a folder or one file. `only` is a pattern for the paths inside."""
    with list_files(path) as found:
        ending = ".json" if path.is_file() and path.suffix.lower() == ".json" else SUFFIX
        named = [it for it in found if it.path.lower().endswith(ending)]
        sources = [it for it in named if fnmatchcase(it.path, only or "*")]
        if not sources:
            matching = (
                f" that matches {only!r}. Paths inside are like {named[0].path}"
                if named
                else ". A run is a zip or a folder of those"
            )
            raise Refusal(f"{path.name} holds no file named <dialogue-id>{SUFFIX}{matching}.")
        if sum(source.size for source in sources) > MOST_BYTES:
            raise Refusal(f"{path.name} holds more than {MOST_BYTES // limits.MB} MB of predictions.")
        contents = []
        for source in sources:
            with source.binary() as stream:
                contents.append((source.path, stream.read()))
    return _parse_all(contents)


def unpack(archive: bytes) -> RunFiles:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return _parse_all((name, opened.read(name)) for name in opened.namelist())


def pack(run: RunFiles) -> bytes:
    """A flat zip, which is the same for the same run."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in run.values():
            entry = zipfile.ZipInfo(file_stem(file.dialogue_id) + SUFFIX)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def write_file(dialogue_id: str, distributions: Mapping[int, list[float]], training: Training) -> RunFile:
    """`distributions` is by turn index. The label is the likeliest."""
    labels = {turn: [_written(probabilities)] for turn, probabilities in distributions.items()}
    turns = [{"turn-index": turn, "labels": written} for turn, written in labels.items()]
    content = msgspec.json.encode({"dialogue-id": dialogue_id, "turns": turns, _TRAINING_KEY: training})
    return RunFile(file_stem(dialogue_id) + SUFFIX, content, dialogue_id, labels, training)


def _written(probabilities: list[float]) -> dict[str, Any]:
    likeliest = probabilities.index(max(probabilities))
    rounded = [round(probability, 6) for probability in probabilities]
    rounded[likeliest] = round(rounded[likeliest] + 1 - sum(rounded), 6)
    return {"breakdown": MARKS[likeliest]} | {f"prob-{mark}": it for mark, it in zip(MARKS, rounded, strict=True)}


def _parse_all(contents: Iterable[tuple[str, bytes]]) -> RunFiles:
    run: RunFiles = {}
    for path, content in contents:
        with located(path):
            file = _parse(path, content)
        first = run.setdefault(file.dialogue_id, file)
        if first is not file and first.content != content:
            raise Refusal(
                f"{first.path} and {path} both predict the dialogue {quoted(file.dialogue_id)}. "
                "Give one run at a time, or choose its files with a pattern."
            )
    return run


def _parse(path: str, content: bytes) -> RunFile:
    try:
        # Unlike msgspec, it reads the NaN that Python writes, so that the refusal can name the turn.
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not valid JSON in UTF-8: {error}.") from error
    if not isinstance(document, dict) or not isinstance(document.get("turns"), list):
        raise Refusal('It should be an object with a "dialogue-id" and a list of "turns".')
    dialogue_id = document.get("dialogue-id", PurePosixPath(path).name[: -len(SUFFIX)])
    if type(dialogue_id) not in (str, int) or not 0 < len(str(dialogue_id).strip()) <= limits.ID_CHARACTERS:
        raise Refusal(f'The "dialogue-id" {quoted(dialogue_id)} should be the id of a dialogue.')
    labels = {}
    for number, turn in enumerate(document["turns"], 1):
        if not isinstance(turn, dict) or "turn-index" not in turn:
            raise Refusal(f'Entry {number} of "turns" should be an object with a "turn-index".')
        index = turn["turn-index"]
        index = index if type(index) is int else whole_number(index, "turn-index", limits.TURN_NUMBER)
        if index in labels:
            raise Refusal(f"Turn {index} is there twice.")
        labels[index] = turn.get("labels")
    try:
        training = msgspec.convert(document.get(_TRAINING_KEY), Training | None)
    except msgspec.ValidationError as error:
        raise Refusal(f'"{_TRAINING_KEY}" is not as Hatan wrote it: {error}.') from error
    # JSON can spell half a character, which no zip entry's name can hold.
    return RunFile(path, content, str(dialogue_id).strip().encode(errors="replace").decode(), labels, training)


def _prediction(labels: Any) -> tuple[int, list[float]]:
    if not labels:
        raise Refusal("There is no prediction for this turn, which has votes.")
    written = labels[0] if isinstance(labels, list) else labels  # the organizers' scorer reads only the first, too
    if not isinstance(written, dict):
        raise Refusal('"labels" should be a list with one object in it.')
    mark = written.get("breakdown")
    label = MARKS.index(mark) if mark in MARKS else _LABEL_OF.get(folded(str(mark)))
    if label is None:
        raise Refusal(f'"breakdown" should be O, T or X, not {quoted(mark)}.')
    probabilities = [_probability(written, f"prob-{mark}") for mark in MARKS]
    if abs(sum(probabilities) - 1) > TOLERANCE:
        raise Refusal(f"The probabilities add up to {sum(probabilities):g}, not 1, so they are no distribution.")
    return label, probabilities


def _probability(written: dict[str, Any], key: str) -> float:
    if key not in written:
        raise Refusal(f'"{key}" is missing.')
    with suppress(TypeError, ValueError, OverflowError):
        # 1 - 0.9 - 0.1 is a hair below zero.
        if not isinstance(written[key], bool) and -1e-6 <= (value := float(written[key])) <= 1 + 1e-6:
            return max(value, 0.0)
    raise Refusal(f'"{key}" should be a number from 0 to 1, such as 0.25, not {quoted(written[key])}.')
