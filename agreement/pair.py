"""Two annotators' table and κ."""

import numpy as np

from agreement.advice import caveat
from agreement.analysis.figures import defined
from agreement.report import Reading
from agreement.stats.coefficients import ratio
from agreement.stats.pairs import kappa_and_error
from agreement.wording import Json
from annotation.models import Judgement
from core.errors import Refusal
from crowd.models import Participant


def pair_report(reading: Reading, first: Participant, second: Participant) -> Json:
    """On the turns that both labelled, among the votes that the report's agreement is computed on."""
    if first == second:
        raise Refusal("Choose two different annotators.")
    last = dict(zip(reading.arrays.target_ids.tolist(), reading.arrays.last_agreed.tolist(), strict=True))
    firsts, seconds = (_answers(participant, last) for participant in (first, second))
    shared = [(label, seconds[target]) for target, label in firsts.items() if target in seconds]
    labels = reading.codes + sorted({label for both in shared for label in both} - set(reading.codes))
    table = np.zeros((len(labels), len(labels)), dtype=int)
    for row, column in shared:
        table[labels.index(row), labels.index(column)] += 1

    ordered = reading.report.headline["ordered"]
    kappa, error, weighted = kappa_and_error(table)
    nothing = "They have no counted answers on the same turn."
    reason = "Both only ever gave one and the same answer." if shared else nothing
    return {
        "names": [first.worker.name, second.worker.name],
        "items": len(shared),
        "ordered": ordered,
        "caveat": caveat(reading.brief()),
        "labels": labels,
        "table": table.tolist(),
    } | defined(
        agreement_rate=(float(ratio(table.trace(), len(shared))), nothing),
        cohen_kappa=(kappa, reason),
        standard_error=(error, reason if np.isnan(kappa) else "They always agree, or one never varies."),
        weighted_kappa=(weighted, reason) if ordered else (np.nan, "The categories have no order."),
    )


def _answers(participant: Participant, last: dict[int, int]) -> dict[int, str]:
    counted = participant.judgements.filter(status=Judgement.Status.COUNTED)
    return {
        target: label for pk, target, label in counted.values_list("pk", "target", "label") if pk <= last.get(target, 0)
    }
