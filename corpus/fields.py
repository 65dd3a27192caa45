"""A dialogue's other fields, such as a reward or a date, and conditions on them such as `reward=0`."""

import json
import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from core.errors import Refusal

MOST_CONDITIONS = 50
LONGEST_CONDITION = 500
CONDITION_HELP = "FIELD=VALUE, such as reward=0. Also != < <= > and >=. Give it again for more."
_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|=|<|>)(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Condition(NamedTuple):
    field: str
    sign: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    def holds(self, fields: Mapping[str, Any]) -> bool:
        """On a list, it is enough that one item fits. A missing field is an empty one."""
        found = fields.get(self.field)
        texts = [field_text(item) for item in (found if isinstance(found, list) and found else [found])]
        pairs = [_comparable(text, self.value) for text in texts]
        if self.sign in _ORDERS:
            is_number = bool(_NUMBER.fullmatch(self.value))
            return any(
                it != "" and isinstance(it, Decimal) == is_number and _ORDERS[self.sign](it, to) for it, to in pairs
            )
        return any(it == to for it, to in pairs) == (self.sign == "=")


def parse_conditions(texts: Iterable[str]) -> list[Condition]:
    conditions: list[Condition] = []
    for text in dict.fromkeys(filter(None, map(str.strip, texts))):
        if len(text) > LONGEST_CONDITION or len(conditions) == MOST_CONDITIONS:
            raise Refusal(f"Give up to {MOST_CONDITIONS} conditions, each of up to {LONGEST_CONDITION} characters.")
        if not (parts := _CONDITION.fullmatch(text)):
            raise Refusal(f"{text!r} is not a condition. Write FIELD=VALUE, such as reward=0, or use != < <= > or >=.")
        conditions.append(Condition(parts[1].strip(), parts[2].replace("==", "="), parts[3].strip()))
    return conditions


def meets(fields: Mapping[str, Any], conditions: Sequence[Condition]) -> bool:
    """All must hold, but of several `=` on one field, one is enough."""
    choices: dict[str, bool] = defaultdict(bool)
    for condition in conditions:
        if condition.sign == "=":
            choices[condition.field] |= condition.holds(fields)
        elif not condition.holds(fields):
            return False
    return all(choices.values())


def flat_fields(extra: Any, prefix: str = "") -> dict[str, Any]:
    """`Dialogue.extra`, with a dotted name for each field of a nested object."""
    fields: dict[str, Any] = {}
    for name, value in extra.items() if isinstance(extra, dict) else ():
        if isinstance(value, dict):
            fields |= flat_fields(value, f"{prefix}{name}.")
        else:
            fields[prefix + name] = value
    return fields


def field_order(name: str) -> tuple[int, str]:
    """A sort key that puts the top-level fields, such as `reward`, before those deep inside an object."""
    return name.count("."), name


def field_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if value is None or isinstance(value, str):
        return (value or "").strip()
    return json.dumps(value, ensure_ascii=False)


def is_filterable(name: str, value: Any) -> bool:
    """Whether `name=value` is a condition that a person would write, and that reads back as it was meant."""
    condition = Condition(name, "=", field_text(value))
    is_short = 0 < len(condition.value) <= 60 and len(name) <= 200 and not isinstance(value, list | dict)
    return is_short and bool(name.strip()) and parse_conditions([str(condition)]) == [condition]


def _comparable(text: str, wanted: str) -> tuple[Any, Any]:
    """Numbers as numbers, a time as its day where a day is asked for, and true and false in any case."""
    if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(wanted):
        return Decimal(text), Decimal(wanted)
    if _DAY.fullmatch(wanted) and (day := _DAY.match(text)):
        return day[0], wanted
    if wanted.lower() in ("true", "false"):
        return text.lower(), wanted.lower()
    return text, wanted
