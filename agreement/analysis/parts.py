"""Agreement in parts of a round: by place in the dialogue, by system, by group of annotators and by question."""

from itertools import combinations

import numpy as np

from agreement.analysis.figures import Measure, defined
from agreement.stats.coefficients import rate_between, ratio
from agreement.stats.pairs import Pairs
from agreement.stats.ratings import ANONYMOUS, Ratings
from agreement.stats.spread import entropy, parting
from agreement.wording import Json
from taxonomy.answers import split_path
from taxonomy.scheme import Scheme

# Each costs a pass over the votes, and groups are compared two by two. Nobody could read more of them.
MOST_SYSTEMS, MOST_GROUPS = 100, 20


def by_position(agreed: Ratings, broke_down: np.ndarray, is_opening: np.ndarray, measure: Measure, whole: Json) -> Json:
    broken = np.flatnonzero(broke_down)
    first = np.zeros(agreed.items, dtype=bool)
    first[broken[np.diff(agreed.dialogue[broken], prepend=-1) != 0]] = True
    return {
        "first_breakdown": measure(agreed.of_items(first)),
        "after_an_error": measure(agreed.of_items(broke_down & ~first)),
        "with_opening": whole,
        "without_opening": measure(agreed.of_items(~is_opening)) if is_opening.any() else whole,
    }


def by_system(counted: Ratings, agreed: Ratings, subsets: list[str], measure: Measure, whole: Json) -> Json:
    """`subsets` is by dialogue."""
    votes = np.bincount(counted.dialogue, counted.voters, len(subsets))
    names, system, left_out = _largest(subsets, votes, MOST_SYSTEMS)
    rows = []
    for index, name in enumerate(names):
        items = system[counted.dialogue] == index
        rows.append(
            {"name": name, "dialogues": int((system == index).sum()), "judgements": int(counted.voters[items].sum())}
            | {"counts": counted.counts[items].sum(axis=0).tolist()}
            | (whole if len(names) == 1 else measure(agreed.of_items(items)))
        )
    return {"systems": rows, "systems_left_out": left_out}


def by_group(agreed: Ratings, groups: list[str], pairs: Pairs, measure: Measure) -> Json:
    """`groups` is by annotator. Anonymous votes are in no group."""
    votes = np.bincount(agreed.annotator[agreed.annotator != ANONYMOUS], minlength=len(groups))
    names, group, left_out = _largest(groups, votes, MOST_GROUPS)
    of_vote = np.append(group, -1)[agreed.annotator]
    members = [agreed.of_votes(of_vote == index) for index in range(len(names))]
    one, other = (
        np.minimum(group[pairs.first], group[pairs.second]),
        np.maximum(group[pairs.first], group[pairs.second]),
    )

    def pairs_of(first: int, second: int) -> Pairs:
        kept = (one == first) & (other == second)
        return Pairs(pairs.first[kept], pairs.second[kept], pairs.kappa[kept])

    within = [
        {"name": name, "annotators": int((group == index).sum())}
        | measure.describe(measure.coefficients(members[index]), pairs_of(index, index))
        for index, name in enumerate(names)
    ]
    between = []
    for first, second in combinations(range(len(names)), 2):
        across, rate = (
            pairs_of(first, second),
            rate_between(members[first].answer_counts, members[second].answer_counts),
        )
        between.append(
            {"names": [names[first], names[second]], "cohen_pairs": len(across.kappa)}
            | defined(
                agreement_rate=(rate, "The two groups labelled no turn in common."),
                cohen_kappa=(across.mean, measure.no_pairs),
            )
        )
    return {"within": within, "between": between, "left_out": left_out}


def _largest(names: list[str], votes: np.ndarray, most: int) -> tuple[list[str], np.ndarray, int]:
    """The `most` names with most votes, in order. Also each entry's place among them or -1, and how many are left."""
    distinct, name = np.unique(np.array(names, dtype=str), return_inverse=True)
    kept = np.sort(np.argsort(-np.bincount(name, votes), kind="stable")[:most])
    place = np.full(len(distinct), -1)
    place[kept] = np.arange(len(kept))
    return distinct[kept].tolist(), place[name], len(distinct) - len(kept)


def by_question(scheme: Scheme, agreed: Ratings, path: np.ndarray, paths: list[str]) -> list[Json]:
    """`path` is by vote, and indexes `paths`."""
    walks, rows = [dict(split_path(path)) for path in paths], []
    for question in scheme.questions:
        choices: dict[str | None, int] = {choice.id: index for index, choice in enumerate(question.choices)}
        chosen = np.array([choices.get(walk.get(question.id), -1) for walk in walks], dtype=np.int64)
        pairs, parted = parting(agreed.item, chosen[path], agreed.items)
        rows.append(
            {"id": question.id, "text": scheme.say(question.text), "pairs": pairs, "parted": parted}
            | defined(share=(float(ratio(parted, pairs)), "No two annotators reached it on the same turn."))
        )
    return rows


def turns_by_entropy(counted: Ratings) -> list[Json]:
    """The first row is the unanimous turns. Each later one is above `from` bits, and up to `to`."""
    bits = entropy(counted.answer_counts[counted.voters >= 2])
    width = 0.25 if bits.max(initial=0) <= 2 else 0.5
    turns = np.bincount(np.ceil((bits / width).round(9)).astype(int))
    return [{"from": max(n - 1, 0) * width, "to": n * width, "turns": count} for n, count in enumerate(turns.tolist())]
