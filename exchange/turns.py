"""From a log's messages to a dialogue's turns: their order, their speakers and their numbers."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from typing import Any

import msgspec

from exchange.records import (
    INSTRUCTION,
    MESSAGE,
    RESULT,
    UNNUMBERED,
    DialogueRecord,
    Form,
    TurnRecord,
    extra_json,
    parsed,
    quoted,
)
from exchange.words import PROMPT, SYSTEM, USER

_DAY = 24 * 3600
_EPOCH_FROM = 1e8  # a smaller number under "time" may be a duration


def signature(turn: TurnRecord) -> int:
    """What two copies of one message share. Later requests leave out its reasoning."""
    calls = [(call["name"], call["arguments"]) for call in turn.calls]
    return hash((turn.speaker == USER, turn.text.strip(), msgspec.json.encode(calls, order="sorted") if calls else b""))


def settle(dialogue: DialogueRecord, *, system_is_bot: bool) -> None:
    """The opening prompts become the context, and each other message a turn of the user or the system."""
    prompts, turns = [dialogue.context], list[TurnRecord]()
    for turn in dialogue.turns:
        if turn.speaker == PROMPT or (turn.speaker == SYSTEM and turn.kind == MESSAGE and not system_is_bot):
            if labelled := [vote for vote in turn.votes if vote.label]:
                cause = "It has a label, but the role system is a prompt here, and only replies take labels. "
                raise dialogue.refusal(
                    turn, f"{cause}If it is the bot, say so (--speakers system=assistant).", *labelled
                )
            if not turns:
                prompts.append(turn.text)
                continue
            turn.kind = INSTRUCTION
        if turn.speaker != USER:
            turn.speaker = SYSTEM
            if turns and turns[-1].reasoning and turn.kind not in (RESULT, INSTRUCTION) and _only_thinks(turns[-1]):
                turn.reasoning = "\n\n".join(filter(None, [turns.pop().reasoning, turn.reasoning]))
        turns.append(turn)
    dialogue.context = "\n\n".join(dict.fromkeys(filter(None, prompts)))
    dialogue.turns = turns


def _only_thinks(turn: TurnRecord) -> bool:
    """Some logs give the reasoning as an entry of its own, before the reply or the call that it led to."""
    return not (turn.text or turn.calls or turn.votes) and turn.index == UNNUMBERED and turn.speaker == SYSTEM


def finish(dialogue: DialogueRecord) -> DialogueRecord:
    """Numbers the settled turns, and joins results to their calls."""
    calls: dict[str, dict[str, Any]] = {}
    for position, turn in enumerate(dialogue.turns):
        turn.index, turn.order = position if turn.index == UNNUMBERED else turn.index, ""
        if turn.speaker == USER and turn.calls:
            # The user spoke in the message that brought these results.
            for result in turn.calls:
                calls.get(result["id"], result)["result"] = result.get("result", "")
            turn.calls = [result for result in turn.calls if result["id"] not in calls]
        elif turn.calls:
            calls |= {call["id"]: call for call in turn.calls if call["id"]}
        elif turn.kind == RESULT and calls:
            fields = parsed(turn.extra)
            if not fields.get("name") and (call := calls.get(str(fields.get("tool_call_id")))):
                turn.extra = extra_json(fields | {"name": call["name"]})
    dialogue.form = Form.FINISHED
    return dialogue


def in_order(
    dialogue: DialogueRecord, groups: list[list[TurnRecord]], *, is_counted: bool = False, may_sort: bool = True
) -> list[list[TurnRecord]]:
    """Puts rows in the order of their times. Each group is a row's turns. `is_counted`: small numbers are places."""
    if len(groups) < 2 or not any(group[0].order.strip() for group in groups):
        return groups
    backwards = groups[::-1]
    written = [group[0].order.strip() for group in groups]
    readings = _readings(written)
    if not readings:
        if _flow(backwards) > _flow(groups) and groups[-1][-1].speaker == USER:
            cause = f"The time {quoted(written[0])} can't be read, and the dialogue looks as if it ran backwards. "
            raise dialogue.refusal(groups[0][0], f"{cause}Name the field that orders it, or none (--map order=FIELD).")
        return groups
    steps = [[later - earlier for earlier, later in pairwise(values)] for values in readings]
    if any(min(it) >= 0 < max(it) for it in steps):
        return groups
    values, is_falling = next(
        ((values, True) for values, it in zip(readings, steps, strict=True) if max(it) <= 0), (readings[0], False)
    )
    if not (is_counted or max(values) >= _EPOCH_FROM) or min(values) == max(values):
        opens_with_user = _flow(backwards)[0] > _flow(groups)[0]
        return (
            backwards if is_falling and opens_with_user and groups[-1][0].speaker in (USER, SYSTEM, PROMPT) else groups
        )
    orders = [sorted(range(len(groups)), key=it.__getitem__) for it in ([values] if is_falling else readings)]
    if orders[0] != orders[-1] and may_sort:
        cause = f"In times like {quoted(written[0])}, the day can't be told from the month. Write them as 2026-05-31."
        raise dialogue.refusal(groups[0][0], cause)
    by_time = [groups[place] for place in orders[0]]
    # Rows with one time may have been listed either way round.
    return max(backwards, by_time, key=_flow) if is_falling else by_time if may_sort else groups


def _flow(groups: list[list[TurnRecord]]) -> tuple[bool, int]:
    """How like a dialogue it is: the user speaks first, and is answered."""
    roles = [turn.speaker for group in groups for turn in group]
    spoken = [role for role in roles if role != PROMPT and (role != SYSTEM or "assistant" not in roles)]
    return spoken[:1] == [USER], sum(first == USER != second for first, second in pairwise(spoken))


def _readings(written: list[str]) -> list[list[float]]:
    """The times as numbers. There are two readings where the day may come before or after the month."""
    if exact := _filled(written, moment) or _filled(written, _clock):
        return [exact]
    typed = (_filled(written, partial(_typed, day_first=day_first)) for day_first in (False, True))
    return list(filter(None, typed))


def _filled(written: list[str], read: Callable[[str], float]) -> list[float] | None:
    """A row with no time has that of the row before it."""
    with suppress(ValueError, OverflowError):
        values = [read(next(filter(None, written)))]
        for text in written:
            value = read(text) if text else values[-1]
            if read is _clock:  # it may pass midnight
                value = values[-1] + (value - values[-1] + _DAY / 2) % _DAY - _DAY / 2
            values.append(value)
        return values[1:]
    return None


def moment(text: str) -> float:
    """A number, or a time that starts with its year."""
    if re.fullmatch(r"\d+(\.\d*)?(e\+?\d+)?", text, re.IGNORECASE):
        return float(text)
    return _seconds(datetime.fromisoformat(text))


def _clock(text: str) -> float:
    if not (found := re.fullmatch(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?", text)):
        raise ValueError(text)
    return 2 * _EPOCH_FROM + int(found[1]) * 3600 + int(found[2]) * 60 + float(found[3] or 0)


def _typed(text: str, *, day_first: bool) -> float:
    from dateutil import parser

    text = re.sub("[年月]", "/", text[:100]).replace("日", " ")
    if not re.search(r"\d[-/:]\d|\d\.\d+\.\d|[a-zA-Z]{3} +\d", text):
        raise ValueError(text)
    return _seconds(parser.parse(text, dayfirst=day_first and not re.match(r"\d{4}", text), ignoretz=True))


def _seconds(time: datetime) -> float:
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
