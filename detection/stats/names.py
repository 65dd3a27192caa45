"""What the measures are called. It imports nothing, so that pages and the API's schema can list them."""

from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    undefined_when: str = ""


MEASURES = {
    "accuracy": Measure("Accuracy"),
    "precision_b": Measure("Precision of B", "The run labels no turn B."),
    "recall_b": Measure("Recall of B", "No turn has the final label B."),
    "f1_b": Measure("F1 of B", "No turn is B, by the run or by its final label."),
    "precision_pb_b": Measure("Precision of PB+B", "The run labels no turn PB or B."),
    "recall_pb_b": Measure("Recall of PB+B", "No turn is a breakdown by its votes or its settled label."),
    "f1_pb_b": Measure("F1 of PB+B", "No turn is a breakdown, by the run, its votes or its settled label."),
    "jsd": Measure("JS divergence"),
    "jsd_nb_vs_rest": Measure("JS divergence, NB against the rest"),
    "jsd_b_vs_rest": Measure("JS divergence, B against the rest"),
    "mse": Measure("Mean squared error"),
    "mse_nb_vs_rest": Measure("Mean squared error, NB against the rest"),
    "mse_b_vs_rest": Measure("Mean squared error, B against the rest"),
}
