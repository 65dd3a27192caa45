"""How figures are named and written, on pages, in tables and at the command line alike."""

from typing import Any

from core.tables import UNDEFINED

Json = dict[str, Any]
NAMES = {
    "agreement_rate": "Agreement rate",
    "cohen_kappa": "Cohen's κ",
    "fleiss_kappa": "Fleiss' κ",
    "krippendorff_alpha": "Krippendorff's α",
    "krippendorff_alpha_ordinal": "Ordinal α",
    "gwet_ac1": "Gwet's AC1",
}


def figures_of(report: Json) -> dict[str, str]:
    """The keys and names of the figures that apply to the report's round."""
    names = NAMES | ({"krippendorff_alpha": "α (MASI)"} if report["multiple"] else {})
    return {key: name for key, name in names.items() if report["ordered"] or key != "krippendorff_alpha_ordinal"}


def decimal(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.3f}".replace("-", "−")


def signed(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:+z.3f}".replace("-", "−")


def percent(share: float | None) -> str:
    if share is None:
        return UNDEFINED
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def span(interval: list[float] | None) -> str:
    return f"{decimal(interval[0])} to {decimal(interval[1])}" if interval else UNDEFINED


def amount(count: float, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def whom_intervals_speak_for(annotators_vary: bool) -> str:
    annotators = "other annotators like these" if annotators_vary else "these same annotators"
    return f"The 95% intervals speak for other dialogues like these, judged by {annotators}."


def caption(part: Json) -> str:
    """Of a category or a main category."""
    return f"{part['code']} {part['name']}"
