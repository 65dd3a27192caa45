"""How rates and differences are written."""

from findings.results import Difference, Rate


def percent(share: float) -> str:
    return f"{share:z.1%}"


def points(difference: float) -> str:
    return f"{100 * difference:+z.1f}".replace("-", "−")


def between(interval: list[float]) -> str:
    return f"{100 * interval[0]:z.1f}–{percent(interval[1])}"


def with_interval(rate: Rate) -> str:
    return f"{percent(rate.rate)} ({between(rate.interval)})"


def points_between(interval: list[float]) -> str:
    return " to ".join(map(points, interval))


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def verdict(difference: Difference) -> str:
    if not difference.is_clear:
        return "Can't tell yet"
    return "Higher" if difference.difference > 0 else "Lower"


def listed(names: list[str], most: int | None = None) -> str:
    if most and len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
