"""Puts dialogues or turns into groups by their values, and dialogues that answer one prompt into clusters."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

MOST_GROUPS = 24
NO_VALUE = "(none)"
_RANGES = 5
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_NUMBERS = 8  # a field with more different numbers than this is cut into ranges
_PAIRED_ENOUGH = 0.2


def by_value(values: Sequence[Sequence[str]], weights: np.ndarray, *, ranges: bool) -> dict[str, np.ndarray]:
    """By name, which entries are in the group. An entry with several values is in several groups.

    Past MOST_GROUPS, the values that weigh least make one group.
    """
    members: dict[str, list[int]] = defaultdict(list)
    for entry, names in enumerate(values):
        for name in names or [""]:
            members[name].append(entry)
    missing = members.pop("", [])
    if ranges and all(map(_DAY.match, members)):
        members = _by_period(members)
    numbers = _as_numbers(list(members))
    if ranges and numbers is not None and len(numbers) > _MOST_NUMBERS:
        each = np.repeat(numbers, [len(entries) for entries in members.values()])
        entry_of = np.concatenate(list(members.values()))
        members = {name: entry_of[inside].tolist() for name, inside in by_range(each, each).items()}
    else:
        members = {name: members[name] for name in sorted(members, key=str.casefold if numbers is None else float)}
    if len(members) > MOST_GROUPS:
        small = sorted(members, key=lambda name: -weights[members[name]].sum())[MOST_GROUPS - 1 :]
        members[f"({len(small):,} other values)"] = [entry for name in small for entry in members.pop(name)]
    if missing:
        members.setdefault(NO_VALUE, []).extend(missing)
    return {name: np.bincount(entries, minlength=len(values)) > 0 for name, entries in members.items()}


def by_range(numbers: np.ndarray, typical: np.ndarray) -> dict[str, np.ndarray]:
    """A few ranges, each with about as many of the `typical` numbers."""
    if not len(typical):
        return {}
    starts = np.unique(typical)
    if len(starts) > _RANGES:
        starts = np.unique(np.sort(typical)[np.arange(_RANGES) * len(typical) // _RANGES])
    groups = {}
    for start, end in pairwise([-np.inf, *starts[1:], np.inf]):
        inside = (numbers >= start) & (numbers < end)
        ends = dict.fromkeys(f"{it:.15g}" for it in (numbers[inside].min(), numbers[inside].max()))
        groups[" to ".join(ends)] = inside
    return groups


def shared_prompts(prompts: Sequence[str], systems: Sequence[Hashable]) -> list[str]:
    """Each dialogue's prompt where it looks like one of a test set that several systems answered, and otherwise "".

    Such a prompt comes once for each system. "Hello" comes many times, and a few others meet by chance.
    """
    repeats = Counter(zip(prompts, systems, strict=True))
    common = {prompt for (prompt, _), count in repeats.items() if count > 1}
    answered = Counter(prompt for prompt, _ in repeats)
    found = [prompt if answered[prompt] > 1 and prompt not in common else "" for prompt in prompts]
    return found if sum(map(bool, found)) >= _PAIRED_ENOUGH * len(found) else [""] * len(found)


def clusters(dialogue_ids: Sequence[int], prompts: Sequence[str]) -> dict[int, int]:
    """By dialogue id, a number that it shares with the dialogues that have its prompt."""
    numbers: dict[Hashable, int] = {}
    return {
        id: numbers.setdefault(prompt or id, len(numbers)) for id, prompt in zip(dialogue_ids, prompts, strict=True)
    }


def _by_period(members: dict[str, list[int]]) -> dict[str, list[int]]:
    """Times by their day, month or year: the shortest that makes few enough groups."""
    for length in (len("2000-01-01"), len("2000-01"), len("2000")):
        periods: dict[str, list[int]] = defaultdict(list)
        for time, entries in members.items():
            periods[time[:length]] += entries
        if len(periods) <= MOST_GROUPS:
            break
    return periods


def _as_numbers(names: list[str]) -> np.ndarray | None:
    try:
        numbers = np.array([float(name) for name in names])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
