"""Trains a built-in detector on a round, and makes a run with it."""

from collections import defaultdict
from collections.abc import Callable, Collection

import numpy as np
from msgspec.structs import replace

from annotation.models import Round, Target
from core.progress import Progress, no_progress
from corpus.models import Corpus, Dialogue
from detection.detectors import new_detector
from detection.detectors.base import Detector
from detection.detectors.cases import Case
from detection.queries.reference import Reference, Script, load_scripts
from detection.run_format import RunFiles, Training, write_file
from detection.stats.resampling import folds_of

FOLDS = 5
_DIALOGUES_AT_ONCE = 200

Wanted = Callable[[Case], bool]


def detect(
    train: Round, on: Corpus | Round, name: str, *, openings: bool = True, progress: Progress = no_progress
) -> RunFiles:
    """Predicts every system turn of a corpus, or the targets of a round."""
    detector = new_detector(name)
    progress("Reading the votes")
    reference = Reference(train)
    progress(f"Training {name} on {len(reference.votes):,} turns")
    detector.fit(reference.cases, reference.votes)

    training = _training(name, train)
    by_id = {script.source_id: script.fingerprint for script in reference.voted_scripts}
    texts = set(by_id.values())

    def note(script: Script) -> Training:
        return replace(training, seen=sorted({script.fingerprint, by_id.get(script.source_id, "")} & texts))

    wanted: Wanted = _targets_of(on) if isinstance(on, Round) else lambda case: openings or not case.is_opening
    dialogues = Dialogue.objects.filter(tasks__round=on) if isinstance(on, Round) else on.dialogues
    pks = list(dialogues.order_by("pk").values_list("pk", flat=True))
    run: RunFiles = {}
    for start in range(0, len(pks), _DIALOGUES_AT_ONCE):
        progress("Predicting dialogues", start, len(pks))
        scripts = load_scripts(Dialogue.objects.filter(pk__in=pks[start : start + _DIALOGUES_AT_ONCE]))
        run |= _predict(detector, scripts.values(), wanted, note)
    return run


def cross_validate(round: Round, name: str, progress: Progress = no_progress) -> RunFiles:
    """Predicts the targets in each of the round's dialogues with a detector that was trained on the other folds."""
    progress("Reading the votes")
    reference = Reference(round)
    folds = folds_of(reference.fingerprints, FOLDS)
    fold_of = dict(zip(reference.fingerprints.tolist(), folds.tolist(), strict=True))
    scripts = defaultdict(list)
    for script in reference.scripts.values():
        # One with no votes yet is predicted too, so that the run can still be scored when it gets some.
        scripts[fold_of.get(script.fingerprint, 0)].append(script)

    training, wanted = replace(_training(name, round), folds=len(scripts)), _targets_of(round)
    run: RunFiles = {}
    for fold in range(len(scripts)):
        progress(f"Training {name}, fold by fold", fold, len(scripts))
        rows = np.flatnonzero(folds != fold)
        detector = new_detector(name)
        detector.fit([reference.cases[row] for row in rows], reference.votes[rows])
        run |= _predict(detector, scripts[fold], wanted, lambda script: training)
    return run


def _training(detector: str, round: Round) -> Training:
    return Training(detector, round.name, simulated_votes=round.origin == Round.Origin.SIMULATED)


def _targets_of(round: Round) -> Wanted:
    places = set(Target.objects.filter(task__round=round).values_list("task__dialogue", "turn__index"))
    return lambda case: (case.dialogue, case.number) in places


def _predict(
    detector: Detector, scripts: Collection[Script], wanted: Wanted, note: Callable[[Script], Training]
) -> RunFiles:
    by_dialogue: dict[int, dict[int, list[float]]] = defaultdict(dict)
    if cases := [case for script in scripts for case in script.cases.values() if wanted(case)]:
        for case, distribution in zip(cases, detector.predict(cases).tolist(), strict=True):
            by_dialogue[case.dialogue][case.number] = distribution
    return {it.source_id: write_file(it.source_id, by_dialogue[it.pk], note(it)) for it in scripts}
