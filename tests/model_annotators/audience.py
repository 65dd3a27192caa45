from chat.models import System
from model_annotators.actions import runs
from model_annotators.models import ModelAnnotator, ModelLabel
from tests.access.world import marked
from tests.support import audiences as who

NAMES = {
    who.READERS: "round detail status download api_models api_comparison api_model api_check api_labels",
    who.RESEARCHERS: "new import run act api_estimate api_trial api_import api_pause api_reveal",
}


def furnish(world):
    """Its system is never called."""
    planned = runs.plan_run(world.round, "judge", System.objects.get(name="bot"), instructions=marked("instructions"))
    world.model = runs.claim_run(planned)
    turns = list(world.round.tasks.values_list("targets__turn", flat=True))
    label = world.round.version.scheme.codes[-1]
    ModelLabel.objects.create(annotator=planned, turn_id=turns.pop(), failure="invalid", error=marked("reply"))
    ModelLabel.objects.bulk_create(
        ModelLabel(annotator=planned, turn_id=turn, label=label, reason=marked("reason")) for turn in turns
    )
    stopped = {"state": "failed", "runner": "", "error": marked("stop"), "revealed_at": planned.created_at}
    ModelAnnotator.objects.update(labelled=len(turns), failed=1, **stopped)


def path_arguments(world, name):
    return {"model_id": world.model.pk, "model": world.model.name}
