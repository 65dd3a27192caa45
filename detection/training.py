"""Trains a built-in detector on a round, and makes a run with it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np
from django.db.models import QuerySet
from msgspec.structs import replace

from annotation.models import Round, Target
from core.progress import Progress, no_progress
from corpus.models import Corpus, Dialogue, Turn
from detection.detectors import model_folder, new_detector
from detection.detectors.base import Detector, ReadsUnlabelled, sample_of
from detection.detectors.cases import Case
from detection.queries.reference import Reference, Script, load_scripts
from detection.run_format import RunFiles, Training, write_file
from detection.stats.resampling import folds_of

FOLDS = 5
MOST_UNLABELLED = 5000  # dialogues
_DIALOGUES_AT_ONCE = 200

Wanted = Callable[[Case], bool]


def detect(
    train: Round,
    on: Corpus | Round,
    name: str,
    *,
    model: str = "",
    openings: bool = True,
    progress: Progress = no_progress,
) -> RunFiles:
    """Predicts every system turn of a corpus, or the targets of a round."""
    detector = new_detector(name, model)
    progress("Reading the votes")
    reference = Reference(train)
    dialogues = Dialogue.objects.filter(tasks__round=on) if isinstance(on, Round) else on.dialogues.all()
    predicted = (script for scripts in _in_chunks(dialogues) for script in scripts)
    unlabelled = _without(_unlabelled(detector, reference), predicted)
    progress(f"Training {name} on {len(reference.votes):,} turns")
    detector.progress = _within(f"Training {name}", progress)
    _fit(detector, reference.cases, reference.votes, unlabelled)
    detector.progress = no_progress

    training = _training(name, detector, train)
    seen = {script.source_id: script.fingerprint for script in [*reference.voted_scripts, *unlabelled]}
    wanted = _targets_of(on) if isinstance(on, Round) else _turns_of(on, reference, openings)
    total = dialogues.count()
    run: RunFiles = {}
    for scripts in _in_chunks(dialogues):
        progress("Predicting dialogues", len(run), total)
        run |= _predict(detector, scripts, wanted, training, seen)
    return run


def cross_validate(round: Round, name: str, *, model: str = "", progress: Progress = no_progress) -> RunFiles:
    """Predicts the targets in each of the round's dialogues with a detector that was trained on the other folds."""
    detector = new_detector(name, model)
    progress("Reading the votes")
    reference = Reference(round)
    folds = folds_of(reference.fingerprints, FOLDS)
    fold_of = dict(zip(reference.fingerprints.tolist(), folds.tolist(), strict=True))
    scripts = defaultdict(list)
    for script in reference.scripts.values():
        # One with no votes yet is predicted too, so that the run can still be scored when it gets some.
        scripts[fold_of.get(script.fingerprint, 0)].append(script)

    wanted, unlabelled = _targets_of(round), _unlabelled(detector, reference)
    run: RunFiles = {}
    for fold in range(len(scripts)):
        progress(f"Training {name}, fold by fold", fold, len(scripts))
        rows = np.flatnonzero(folds != fold)
        detector = detector.afresh()
        detector.progress = _within(f"Training {name}, fold {fold + 1} of {len(scripts)}", progress)
        cases = [reference.cases[row] for row in rows]
        _fit(detector, cases, reference.votes[rows], _without(unlabelled, scripts[fold]))
        training = replace(_training(name, detector, round), folds=len(scripts))
        run |= _predict(detector, scripts[fold], wanted, training, {})
    return run


def _unlabelled(detector: Detector, reference: Reference) -> list[Script]:
    """The dialogues of the round's corpus that have no votes in it, for a detector that can use them."""
    if not isinstance(detector, ReadsUnlabelled):
        return []
    voted = {script.pk for script in reference.voted_scripts}
    pks = [pk for pk in reference.round.corpus.dialogues.order_by("pk").values_list("pk", flat=True) if pk not in voted]
    chosen = [pks[at] for at in sample_of(len(pks), MOST_UNLABELLED)]
    return list(load_scripts(Dialogue.objects.filter(pk__in=chosen)).values())


def _without(unlabelled: list[Script], predicted: Iterable[Script]) -> list[Script]:
    """Any predicted dialogue may be scored one day, so neither it nor a copy of it is learnt from."""
    texts = {script.fingerprint for script in predicted} if unlabelled else set()
    return [script for script in unlabelled if script.fingerprint not in texts]


def _fit(detector: Detector, cases: list[Case], votes: np.ndarray, unlabelled: list[Script]) -> None:
    if isinstance(detector, ReadsUnlabelled):
        detector.unlabelled = [case for script in unlabelled for case in script.cases.values()]
    detector.fit(cases, votes)


def _within(stage: str, progress: Progress) -> Progress:
    def report(step: str, done: int = 0, total: int = 0) -> None:
        progress(f"{stage}. {step}", done, total)

    return report


def _in_chunks(dialogues: QuerySet[Dialogue]) -> Iterator[Collection[Script]]:
    pks = list(dialogues.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(pks), _DIALOGUES_AT_ONCE):
        yield load_scripts(Dialogue.objects.filter(pk__in=pks[start : start + _DIALOGUES_AT_ONCE])).values()


def _training(name: str, detector: Detector, round: Round) -> Training:
    is_simulated = round.origin == Round.Origin.SIMULATED
    folder = model_folder(detector.model)  # only its name is noted: run files are passed on, and a path is private
    return Training(name, round.name, simulated_votes=is_simulated, model=folder.name if folder else detector.model)


def _targets_of(round: Round) -> Wanted:
    places = set(Target.objects.filter(task__round=round).values_list("task__dialogue", "turn__index"))
    return lambda case: (case.dialogue, case.number) in places


def _turns_of(corpus: Corpus, train: Reference, openings: bool) -> Wanted:
    """Bare tool calls only where the detector has learnt some, or where a round on the corpus asks about them."""
    asked = Target.objects.filter(task__round__corpus=corpus, turn__kind=Turn.Kind.CALL)
    calls = any(case.is_call for case in train.cases) or asked.exists()
    return lambda case: (openings or not case.is_opening) and (calls or not case.is_call)


def _predict(
    detector: Detector, scripts: Collection[Script], wanted: Wanted, training: Training, seen: dict[str, str]
) -> RunFiles:
    """`seen` has the fingerprints of the training dialogues, by their ids."""
    texts = set(seen.values())

    def note(script: Script) -> Training:
        return replace(training, seen=sorted({script.fingerprint, seen.get(script.source_id, "")} & texts))

    by_dialogue: dict[int, dict[int, list[float]]] = defaultdict(dict)
    if cases := [case for script in scripts for case in script.cases.values() if wanted(case)]:
        for case, distribution in zip(cases, detector.predict(cases).tolist(), strict=True):
            by_dialogue[case.dialogue][case.number] = distribution
    return {it.source_id: write_file(it.source_id, by_dialogue[it.pk], note(it)) for it in scripts}
