"""Models with labels, for any test."""

from annotation.models import Target
from model_annotators.models import ModelAnnotator, ModelLabel


def store_labels(round, name, labels, **fields):
    """As if imported. `labels` is by turn id, and an empty one is a failure."""
    own = set(Target.objects.filter(task__round=round).values_list("turn", flat=True))
    labelled = sum(map(bool, labels.values()))
    counts = {"turns": len(labels), "labelled": labelled, "failed": len(labels) - labelled}
    usual = {"state": "done", "is_imported": True, "whole_corpus": bool(labels.keys() - own)}
    annotator = ModelAnnotator.objects.create(round=round, name=name, **counts | usual | fields)
    ModelLabel.objects.bulk_create(
        ModelLabel(annotator=annotator, turn_id=turn, label=label, failure="" if label else "invalid")
        for turn, label in labels.items()
    )
    return annotator
