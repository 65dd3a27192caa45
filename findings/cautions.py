"""What a reader of findings must know, and when a model's labels can't be used."""

from collections.abc import Iterator

import numpy as np

from agreement.advice import SIMULATED
from agreement.wording import amount
from annotation.models import Round
from core.errors import Refusal
from findings.material import Material
from findings.output.wording import listed, percent
from findings.question import BEFORE, SYSTEM
from findings.results import Findings
from findings.stats.stages import TwoStages
from findings.study import Part, Study

_FEW_DIALOGUES = 10
_SHARED_PANEL = 0.5  # of the votes
_UNEQUAL_PANELS, _UNEQUAL_SAMPLES = 1.25, 1.1


def cautions(findings: Findings, study: Study, compared: list[tuple[Part, Part]]) -> Iterator[str]:
    """These go along with every table and figure."""
    question = findings.question
    rounds = [stage.round for material in study.materials for stage in material.reading.stages]
    if any(round.origin == Round.Origin.SIMULATED for round in rounds):
        yield SIMULATED
    yield from (f"{round} is still open." for round in dict.fromkeys(rounds) if round.state == Round.State.OPEN)
    if not findings.is_random:
        yield "The dialogues were not chosen at random, so the rates describe only those dialogues."
    if question.where:
        yield f"Only dialogues with {listed(list(question.where))}."
    if question.model:
        yield f"The rates are corrected: from people's labels on a sample and the labels of the model {question.model}."
        if any(round.origin == Round.Origin.IMPORTED for round in rounds):
            yield "People's labels were imported, and are assumed to be on a random sample."
    if _have_other_panels(compared):
        yield (
            "Some of the compared groups were mostly judged by different annotators, too few to allow for. A "
            "difference between them may be one of strictness."
        )
    panels = [group.panel for group in findings.groups]
    if findings.columns.has_source and panels and max(panels) > _UNEQUAL_PANELS * min(panels):
        yield (
            f"The groups had from {min(panels):.1f} to {max(panels):.1f} votes per turn in the breakdown round. That "
            "changes how much is “not categorised”, so a category's rates are not fully comparable."
        )


def _have_other_panels(compared: list[tuple[Part, Part]]) -> bool:
    parts = {part.name: part for pair in compared for part in pair if not part.material.by_votes.own.is_crowd}
    loads = {name: part.material.by_votes.own.loads(part.turns) for name, part in parts.items()}
    return any(
        sum(min(share, loads[other.name].get(who, 0)) for who, share in loads[one.name].items()) < _SHARED_PANEL
        for one, other in compared
        if loads.get(one.name) and loads.get(other.name)
    )


def notes(findings: Findings, study: Study) -> Iterator[str]:
    for material in study.materials:
        yield from _on_the_votes(findings, material)
    measured = {group.name for group in findings.groups}
    if study.by != BEFORE and measured and (empty := [part.name for part in study.parts if part.name not in measured]):
        yield f"Left out, since people have judged none of their turns: {listed(empty, most=6)}."
    if few := [it.name for it in findings.groups if (it.judged_dialogues or it.dialogues) < _FEW_DIALOGUES]:
        yield f"With fewer than {_FEW_DIALOGUES} judged dialogues, intervals are rough: {listed(few, most=6)}."
    if len(shown := findings.shown()) < len(findings.columns.shown()):
        yield f"The rounds are compared on the {len(shown)} rates that have the same code and name in both."
    if study.by == BEFORE:
        yield "A turn counts in each group as far as the judged turn before it got that group's votes."
        if len(set(study.materials[0].reading.systems.values())) > 1:
            yield "Systems are pooled, so one system's typical errors seem to follow each other. Try one at a time."


def _on_the_votes(findings: Findings, material: Material) -> Iterator[str]:
    round, stages, scheme = material.reading.round, material.by_votes, material.columns.scheme
    for stage in material.reading.stages:
        if stage.first_votes:
            first = amount(stage.first_votes, "vote")
            yield f"{stage.round} stops early, which would bias rates, so they use the first {first} of each dialogue."
    if isinstance(stages, TwoStages):
        targets, judged = int(stages.is_target.sum()), int(stages.own.judged.sum())
        if judged < targets:
            yield f"{judged:,} of the {targets:,} turns that broke down are judged in {round}, and stand for all."
    elif not material.columns.headline and (alone := [it for it in scheme.categories if it.stands_alone]):
        yield (
            f"If “{scheme.say(alone[0].name)}” means that nothing went wrong, mark it as “no error” in the taxonomy. "
            "Rounds on that version then have an overall error rate."
        )
    shows_sequels = findings.by == BEFORE or any(group.recovery for group in findings.groups)
    if shows_sequels and (lone := stages.answers.lone_sequels):
        yield (
            f"On {amount(lone, 'turn')} of {round}, the turn before was judged only by the same person. Strict people "
            "call both broken, so errors seem to follow each other more than they do."
        )
    if material.reading.model:
        if missing := int((~material.by_model.judged).sum()):
            yield f"The model gave no label to {amount(missing, 'turn')}. Those still count in the corpus."
        if material.judged.all():
            yield "People judged every turn, so there is nothing for the model to add."


def too_few_model_labels(part: Part) -> Refusal:
    material = part.material
    rest = part.turns & ~material.judged
    share = percent(float(material.by_model.judged[rest].mean()))
    return Refusal(
        f"In {part.name}, the model labelled only {share} of the {amount(int(rest.sum()), 'turn')} that people did "
        "not. To correct rates, it must label the whole corpus."
    )


def check_sample(study: Study, parts: list[Part]) -> None:
    """A batch has equal shares of each system, so it is a random sample only within one, unless they are equal."""
    material = study.materials[0]
    if study.by == SYSTEM or not any(stage.round.batch_id for stage in material.reading.stages):
        return
    system = np.unique(list(material.reading.systems.values()), return_inverse=True)[1]
    sampled = np.bincount(material.dialogue, material.judged, len(system)) > 0
    shares = np.bincount(system, sampled) / np.bincount(system)
    is_mixed = any(len(np.unique(system[material.dialogue[part.turns]])) > 1 for part in parts)
    if is_mixed and shares.max() > _UNEQUAL_SAMPLES * shares.min():
        raise Refusal(
            "People labelled a batch, which has more of some systems than the corpus has. So rates can be corrected "
            "only within a system: group by system, or keep only one."
        )
