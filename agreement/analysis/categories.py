"""Figures by category and by main category, and what merging two of them would do."""

from dataclasses import replace

import numpy as np

from agreement.analysis.figures import NO_SECOND_VOTE, NO_VOTES, Measure, defined, number
from agreement.stats.coefficients import ALPHA, FLEISS, kappa_by_category, ratio
from agreement.stats.confusion import confusion, merges
from agreement.stats.ratings import Ratings
from agreement.wording import Json
from taxonomy.scheme import Category, Group, Scheme


def headline_key(scheme: Scheme) -> str:
    return ALPHA if scheme.multiple else FLEISS


def by_category(scheme: Scheme, parts: list[Category | Group], counted: Ratings, agreed: Ratings, lead: Json) -> Json:
    """`counted` are all counted votes, `agreed` those that agreement is computed on, and `lead` its figures."""
    matrix = confusion(agreed).round(9)
    matrix = matrix if scheme.multiple else matrix.astype(int)
    return {
        "categories": _categories(scheme, parts, counted, agreed),
        "confusion": matrix.tolist(),
        "merges": _ranked_merges(parts, agreed, matrix, headline_key(scheme), lead),
    }


def main_categories(scheme: Scheme) -> tuple[list[Category | Group], np.ndarray]:
    """Also which of them each category is under. One that is under none stands as a main category itself."""
    grouped = {category.group for category in scheme.categories}
    parts: list[Category | Group] = [group for group in scheme.groups if group.code in grouped]
    place = {group.code: index for index, group in enumerate(parts)}
    into = []
    for category in scheme.categories:
        into.append(len(parts) if category.group is None else place[category.group])
        if category.group is None:
            parts.append(category)
    return parts, np.array(into)


def by_main_category(scheme: Scheme, counted: Ratings, agreed: Ratings, measure: Measure) -> Json | None:
    if not any(category.group for category in scheme.categories):
        return None
    parts, into = main_categories(scheme)
    counted, agreed = counted.merged(into), agreed.merged(into)
    figures = replace(measure, ordered=False)(agreed)
    return figures | by_category(scheme, parts, counted, agreed, figures)


def others_share(scheme: Scheme, ratings: Ratings) -> float:
    """The share of answers that have a category marked as Others."""
    has_other = ratings.members @ np.array([category.is_other for category in scheme.categories])
    return float(ratio(has_other[ratings.answer].sum(), len(ratings.answer)))


def holds_error(scheme: Scheme, members: np.ndarray) -> np.ndarray:
    """By answer, whether it has a category that is not marked as no error."""
    return members @ np.array([not category.no_error for category in scheme.categories])


def has_error(scheme: Scheme, ratings: Ratings) -> np.ndarray:
    """By item, whether at least half of its answers name an error. Where no category means none, every item has."""
    if not any(category.no_error for category in scheme.categories):
        return np.ones(ratings.items, dtype=bool)
    errors = ratings.answer_counts @ holds_error(scheme, ratings.members)
    return (errors > 0) & (2 * errors >= ratings.voters)


def _categories(scheme: Scheme, parts: list[Category | Group], counted: Ratings, agreed: Ratings) -> list[Json]:
    counts, compared = counted.counts.sum(axis=0), agreed.counts[agreed.voters >= 2]
    rows = []
    for part, count, kappa, chosen in zip(parts, counts, kappa_by_category(agreed), compared.sum(axis=0), strict=True):
        reason = "Everyone chose it on every turn." if chosen else "Nobody chose it on a turn with two answers."
        rows.append(
            {"code": part.code, "name": scheme.say(part.name), "count": int(count)}
            | {"is_other": isinstance(part, Category) and part.is_other}
            | defined(
                share=(float(ratio(count, len(counted.item))), NO_VOTES),
                fleiss_kappa=(kappa, reason if len(compared) else NO_SECOND_VOTE),
            )
        )
    return rows


def _ranked_merges(
    parts: list[Category | Group], agreed: Ratings, matrix: np.ndarray, key: str, lead: Json
) -> list[Json]:
    """By their gain in the figure `key`. One that would leave a single category has no κ, and is left out."""
    rows = []
    for kept, dropped, kappa, alpha in merges(agreed):
        figures = {FLEISS: number(kappa), ALPHA: number(alpha)}
        after = figures[key]
        if after is not None and lead[key] is not None:
            rows.append(
                {"codes": [parts[kept].code, parts[dropped].code], "gain": after - lead[key]}
                | {"confused_pairs": matrix[kept, dropped].item(), **figures}
                | {"can_merge": type(parts[kept]) is type(parts[dropped])}
            )
    return sorted(rows, key=lambda row: -row["gain"])
