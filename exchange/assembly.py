"""Puts together the dialogues that a file has in parts: rows, exchanges, or one request for each reply."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import accumulate, pairwise
from typing import Any

from msgspec.structs import replace

from core.errors import Refusal
from exchange import limits
from exchange.formats.reading import Reading
from exchange.records import (
    INSTRUCTION,
    MESSAGE,
    SETTLED,
    UNNUMBERED,
    DialogueRecord,
    Form,
    TurnRecord,
    extra_json,
    parsed,
    quoted,
)
from exchange.shelf import Shelf
from exchange.sources import repeated
from exchange.turns import finish, in_order, moment, settle, signature
from exchange.words import PROMPT, SYSTEM, USER, is_personal, keyword, words_in

Parts = list[DialogueRecord]
Owned = list[tuple[TurnRecord, dict[str, Any]]]  # the other fields of each row, with the turn that it ends in
_PARENTS = ("parentid", "parentmessageid", "parentuuid", "parentmessageuuid")
_OF_A_TURN = ("name", "tool_call_id", "citations")


class Assembly:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.rows, self.requests = Shelf(DialogueRecord), Shelf(DialogueRecord)
        self.last: DialogueRecord | None = None
        self.threads: dict[str, str] = {}  # by a response's id

    def add(self, part: DialogueRecord) -> None:
        if part.form == Form.REQUEST:
            return self._add_request(part)
        last = self.last
        if last and part.form == Form.ROWS and _continues(last, part):
            last.turns += part.turns
        else:
            self._shelve()
            self.last = part

    def dialogues(self) -> Iterator[DialogueRecord]:
        self._shelve()
        has_owners = self.rows.count and self.rows.has_shared_keys()
        lone: dict[bool, DialogueRecord] | None = {}  # by speaker, while each dialogue has a single row
        for group in self.rows.groups():
            parts = _within_limits(part for _, part in group)
            is_lone = lone is not None and len(parts) == len(parts[0].turns) == 1
            lone = (lone or {}) | {parts[0].turns[0].speaker == USER: parts[0]} if is_lone else None
            for of_system in _by_system(parts):
                yield self._from_tables(of_system, has_owners=bool(has_owners))
        if lone and len(lone) == 2:
            raise Refusal(
                f"{lone[True].file}: Each row has its own {quoted(lone[True].id_field)}, so that field names messages "
                "and not dialogues. Name the one that does (--map id=FIELD)."
            )
        for group in self.requests.groups():
            yield from _from_requests(part for _, part in group)

    def close(self) -> None:
        self.rows.close()
        self.requests.close()

    def _shelve(self) -> None:
        if part := self.last:
            # A hand-made table may have one id in both widths of Japanese type.
            key = part.id if part.file in self.reading.exports else unicodedata.normalize("NFKC", part.id)
            self.rows.add(part, key.strip() or part.thread or self._key_of_exchange(part), part.file)
        self.last = None

    def _key_of_exchange(self, part: DialogueRecord) -> str:
        """With no id it is a dialogue of its own, unless other rows have other annotators' labels for it."""
        has_annotator = any(vote.annotator for vote in part.turns[-1].votes)
        return f"\n{hash(tuple(map(signature, part.turns)))}" if has_annotator else f"\n\n{self.rows.count}"

    def _add_request(self, part: DialogueRecord) -> None:
        rank = 0.0
        with suppress(ValueError, OverflowError, IndexError):
            rank = moment(part.turns[0].order)
        settle(part, system_is_bot=self.reading.system_is_bot(part.file))
        # Each request of one dialogue starts with the same question and the same first reply.
        answered = (n for n, (a, b) in enumerate(pairwise(part.turns), 2) if (a.speaker, b.speaker) == (USER, SYSTEM))
        opening = next(answered, len(part.turns))
        key = part.thread or self.threads.get(part.follows) or self.threads.get(part.response_id)
        key = key or f"\n{hash((part.context, *map(signature, part.turns[:opening])))}"
        self.threads |= dict.fromkeys(filter(None, (part.response_id, part.follows)), key)
        self.requests.add(part, key, rank=rank + (1 if part.follows else len(part.turns) * 1e-5))

    def _from_tables(self, parts: Parts, *, has_owners: bool) -> DialogueRecord:
        """Several files or sheets may each have the dialogue with their own labels, or each have some of its rows."""
        tables: dict[str, Parts] = defaultdict(list)
        for part in parts:
            tables[part.file].append(part)
        for file, rows in tables.items() if has_owners else ():
            for vote in (
                vote
                for part in rows
                for turn in part.turns
                for vote in turn.votes
                if not vote.annotator and vote.status != SETTLED
            ):
                if owner := self.reading.table_owners.get(file):
                    vote.annotator = owner
                    self.reading.note(f"The labels of {file} were read as those of the annotator {quoted(owner)}.")
        openings = {signature(rows[0].turns[0]) for rows in tables.values()}
        if len(tables) == 1 or (len(openings) > 1 and all(part.turns[0].order for part in parts)):
            return self._from_rows(parts)
        first, *others = sorted(map(self._from_rows, tables.values()), key=lambda it: it.labels_only)
        for other in others:
            _add_table(first, other)
        return first

    def _from_rows(self, parts: Parts) -> DialogueRecord:
        first = parts[0]
        systems = dict.fromkeys(part.subset for part in parts if part.subset)
        if len(systems) > 1:
            self.reading.note(f"Some dialogues, such as {quoted(first.id)}, have replies from several systems.")
        dialogue = replace(first, subset=" + ".join(systems)[: limits.ID_CHARACTERS])
        dialogue.id = min(part.id for part in parts)
        dialogue.is_simulated = any(part.is_simulated for part in parts)
        dialogue.taxonomy = next((part.taxonomy for part in parts if part.taxonomy), "")
        is_counted = first.file in self.reading.counted_orders or "order" in self.reading.map.fields
        owned: Owned = []
        if first.form == Form.EXCHANGE:
            by_turns = {id(part.turns): part for part in _without_copies(parts)}
            rows = in_order(dialogue, [part.turns for part in by_turns.values()], is_counted=is_counted)
            dialogue.turns, dialogue.context = [], by_turns[id(rows[0])].context
            context = dialogue.context
            for part in (by_turns[id(turns)] for turns in rows):
                if part.context and part.context != context:
                    dialogue.turns.append(TurnRecord(part.at, UNNUMBERED, PROMPT, context := part.context))
                dialogue.turns += part.turns
                owned.append((part.turns[-1], parsed(part.extra)))
            dialogue.extra = None
        else:
            dialogue.context = _agreed_context(parts)
            dialogue.extra = next((part.extra for part in parts if part.extra), None)
            dialogue.turns = [turn for part in parts for turn in part.turns]
            if any(turn.index != UNNUMBERED for turn in dialogue.turns):
                dialogue.turns = _by_number(dialogue)
            else:
                rows = in_order(dialogue, [[turn] for turn in dialogue.turns], is_counted=is_counted)
                dialogue.turns = [turn for (turn,) in rows]
            if first.file not in self.reading.exports:
                owned = [(turn, parsed(turn.extra)) for turn in dialogue.turns]
                _check_one_dialogue(dialogue, owned, self.reading)
                _check_one_branch(dialogue, owned, self.reading)
                for turn in dialogue.turns:
                    turn.extra = None
        _share_out(dialogue, owned)
        settle(dialogue, system_is_bot=all(self.reading.system_is_bot(part.file) for part in parts))
        return finish(dialogue)


def _continues(last: DialogueRecord, part: DialogueRecord) -> bool:
    is_same = (last.id, last.thread, last.file, last.subset, last.form) == (
        part.id,
        part.thread,
        part.file,
        part.subset,
        part.form,
    )
    return is_same and len(last.turns) < 500 and not (part.context or part.extra or part.taxonomy or part.is_simulated)


def _within_limits(parts: Iterable[DialogueRecord]) -> Parts:
    """Checked as they come, since a file with one id for all its rows would otherwise be in memory whole."""
    kept, places = [], dict[tuple[str, str], set[object]]()
    for part in parts:
        seen = places.setdefault((part.file, part.subset), set())
        for turn in part.turns:
            is_copy = part.form == Form.EXCHANGE and part.turns[-1].votes
            seen.add(signature(turn) if is_copy else id(turn) if turn.index == UNNUMBERED else turn.index)
            if len(seen) > limits.TURNS:
                name = f" {quoted(part.id)}" if part.id else ""
                remedy = "Split it, or name the field that tells dialogues apart (--map id=FIELD)."
                raise part.refusal(turn, f"The dialogue{name} has more than {limits.TURNS:,} turns. {remedy}")
        kept.append(part)
    return kept


def _by_system(parts: Parts) -> list[Parts]:
    """One id under several systems is several dialogues if each system has the whole of it, from the same start."""
    systems = list(dict.fromkeys(part.subset for part in parts if part.subset))
    if not 1 < len(systems) < 200:
        return [parts]
    split = [[part for part in parts if part.subset in ("", system)] for system in systems]
    turns = [[turn for part in some for turn in part.turns] for some in split]
    asked = [[turn.text for turn in some if turn.speaker == USER] for some in turns]
    if any(turn.speaker == USER for part in parts if not part.subset for turn in part.turns):
        replies = (sum(it.speaker not in (USER, PROMPT) and it.kind == MESSAGE for it in some) for some in turns)
        are_apart = all(count >= len(asked[0]) for count in replies)
    else:
        numbers = [{turn.index for turn in some} - {UNNUMBERED} for some in turns]
        are_apart = bool(set.intersection(*numbers)) or (
            all(asked) and any(len({it[end] for it in asked}) == 1 for end in (0, -1))
        )
    return [[part if part.subset else deepcopy(part) for part in some] for some in split] if are_apart else [parts]


def _without_copies(parts: Parts) -> Parts:
    """A table with a row for each judgement repeats the exchange."""
    kept, by_text = [], dict[tuple[Any, ...], list[DialogueRecord]]()
    for part in parts:
        names = {vote.annotator for vote in part.turns[-1].votes} - {""}
        copies = by_text.setdefault(tuple(map(signature, part.turns)), [])
        others = (it for it in copies if names and names.isdisjoint(vote.annotator for vote in it.turns[-1].votes))
        if first := next(others, None):
            first.turns[-1].votes += part.turns[-1].votes
        else:
            copies.append(part)
            kept.append(part)
    return kept


def _agreed_context(parts: Parts) -> str:
    first, *others = [part for part in parts if part.context] or parts[:1]
    for part in others:
        if part.context != first.context:
            raise Refusal(
                f"{part.where}: The dialogue's context is {quoted(part.context)} here, but {quoted(first.context)} "
                "above. If the column means something else, say that none is the context (--map context=)."
            )
    return first.context


def _by_number(dialogue: DialogueRecord) -> list[TurnRecord]:
    """The rows of one turn, such as one for each annotator, become that turn."""
    turns: dict[int, TurnRecord] = {}
    for turn in dialogue.turns:
        if turn.index == UNNUMBERED:
            raise dialogue.refusal(turn, "The turn number is missing.")
        if (first := turns.setdefault(turn.index, turn)) is turn:
            if not turn.speaker:
                raise dialogue.refusal(turn, "The speaker is missing. Write user, or system (also assistant or bot).")
            continue
        if (turn.speaker or turn.text) and (
            turn.text != first.text or (turn.speaker and (turn.speaker == USER) != (first.speaker == USER))
        ):
            raise dialogue.refusal(
                turn,
                f"Turn {turn.index} of the dialogue {quoted(dialogue.id)} has another speaker or text in {first.at}. "
                "Each utterance needs a turn number of its own. If a question and its answer share one, say that "
                "the column only gives the order (--map order=FIELD).",
            )
        _add_turn(first, turn)
    return sorted(turns.values(), key=lambda turn: turn.index)


def _add_turn(first: TurnRecord, again: TurnRecord) -> None:
    first.votes += again.votes
    if again.extra and again.extra != first.extra:
        first.extra = extra_json(parsed(again.extra) | parsed(first.extra))


def _add_table(first: DialogueRecord, other: DialogueRecord) -> None:
    turns = {turn.index: turn for turn in first.turns}
    for turn in other.turns:
        # Messages name the dialogue's first table, where these rows are not.
        for vote in turn.votes:
            vote.row, vote.place = 0, f"{other.file}, {f'row {vote.row}' if vote.row else turn.at}"
        if (known := turns.get(turn.index)) is None:
            if other.labels_only and not first.labels_only:
                raise other.refusal(turn, f"The dialogue {quoted(first.id)} has no turn {turn.index}.")
            first.turns.append(turn)
        elif other.labels_only or (known.speaker, known.text) == (turn.speaker, turn.text):
            _add_turn(known, turn)
        else:
            raise repeated(first, other)


def _check_one_dialogue(dialogue: DialogueRecord, owned: Owned, reading: Reading) -> None:
    """Messages with no id are one dialogue, unless some field divides them as a dialogue's id would."""
    if dialogue.id or "id" in reading.map.fields:
        return
    for name in owned[-1][1]:
        speakers = defaultdict(set)
        for turn, fields in owned:
            speakers[str(fields.get(name))].add(turn.speaker == USER)
        if (
            len(speakers) > 1
            and sum(len(it) == 2 for it in speakers.values()) * 2 > len(speakers)
            and not _is_order(name, owned)
        ):
            raise Refusal(
                f"{dialogue.file}: No field is known to name each message's dialogue, and {quoted(name)} may. "
                f"Say so (--map id={name}), or that the messages are one dialogue (--map id=)."
            )


def _check_one_branch(dialogue: DialogueRecord, owned: Owned, reading: Reading) -> None:
    """Two replies to one message are alternatives, and reading them as one after the other would be wrong."""
    name = next((it for it in owned[-1][1] if keyword(it) in _PARENTS), "")
    answered: dict[str, TurnRecord] = {}
    for turn, fields in owned if name and not reading.map.role_of(name) else ():
        if (
            turn.kind == MESSAGE
            and fields.get(name)
            and (first := answered.setdefault(str(fields[name]), turn)) is not turn
        ):
            raise dialogue.refusal(
                turn,
                f"It has the same {quoted(name)} as {first.at}, so the dialogue branches. Keep the rows of one branch. "
                f"To read them all in a row, say that the field means nothing (--map field={name}).",
            )


def _is_order(name: str, owned: Owned) -> bool:
    return all(str(fields.get(name)) == turn.order for turn, fields in owned)


def _share_out(dialogue: DialogueRecord, owned: Owned) -> None:
    """A field with one value in the whole dialogue is the dialogue's, so that the corpus can be filtered on it."""
    values = defaultdict(list)
    for _, fields in owned:
        for name, value in fields.items():
            values[name].append(value)
    votes = [vote for turn in dialogue.turns for vote in turn.votes]
    of_voters = defaultdict(list)
    for extra in {vote.extra for vote in votes}:
        for name, value in parsed(extra).items():
            of_voters[name].append(value)

    def is_the_dialogues(name: str, given: list[Any]) -> bool:
        may_be_a_voters = votes and is_personal(name) and "user" not in words_in(name)
        return not may_be_a_voters and name not in _OF_A_TURN and all(it == given[0] for it in given + of_voters[name])

    single = {name: given[0] for name, given in values.items() if is_the_dialogues(name, given)}
    dialogue.extra = extra_json(single | parsed(dialogue.extra))
    moved = {name for name in single if len(values[name]) == len(owned)}
    for turn, fields in owned:
        # An annotator's details stay with their votes alone, and so are erased with them.
        own = {
            key: it
            for key, it in fields.items()
            if key not in moved and not (it in of_voters[key] and is_personal(key))
        }
        if own:
            turn.extra = extra_json(own | parsed(turn.extra))


class _Chain:
    """A dialogue that grows by one request at a time."""

    def __init__(self, part: DialogueRecord, signatures: list[int]) -> None:
        self.dialogue, self.signatures, self.context = replace(part, extra=None), signatures, part.context
        self.owned: Owned = [(part.turns[-1], parsed(part.extra))] if part.turns else []

    def extend(self, part: DialogueRecord, signatures: list[int], known: int) -> None:
        turns = self.dialogue.turns
        if part.context and part.context != self.context:
            turns.append(TurnRecord(part.at, UNNUMBERED, SYSTEM, part.context, INSTRUCTION))
            self.context = part.context
        turns += part.turns[known:]
        self.signatures = self.signatures + signatures[known:]
        self.owned.append((turns[-1], parsed(part.extra)))
        if len(turns) > limits.TURNS:
            raise part.refusal(turns[-1], f"The dialogue has more than {limits.TURNS:,} turns. Split it.")


def _from_requests(parts: Iterable[DialogueRecord]) -> Iterator[DialogueRecord]:
    """Each request repeats the dialogue so far, and a reply must not be labelled once for each of them."""
    chains: list[_Chain] = []
    by_end: dict[int, list[_Chain]] = defaultdict(list)
    by_response: dict[str, _Chain] = {}
    for part in parts:
        signatures = list(map(signature, part.turns))
        prefixes = _running(signatures)
        known = next((n for n in range(len(signatures) - 1, 0, -1) if by_end.get(prefixes[n])), 0)
        if part.follows and chains:
            chain, known = by_response.pop(part.follows, None), 0
        elif known:
            waiting = by_end[prefixes[known]]
            chain = next((it for it in waiting[:50] if it.dialogue.subset == part.subset), waiting[0])
        elif part.thread and chains and chains[-1].signatures[:1] != signatures[:1]:
            # The session goes on, though the request has only its latest turns.
            chain, before = chains[-1], chains[-1].signatures
            known = next((n for n in range(len(signatures) - 1, 0, -1) if before[-n:] == signatures[:n]), 0)
        else:
            chain = None
        if chain:
            by_end[_running(chain.signatures)[-1]].remove(chain)
            chain.extend(part, signatures, known)
        else:
            chains.append(chain := _Chain(part, signatures))
        by_end[_running(chain.signatures)[-1]].append(chain)
        by_response[part.response_id] = chain
    copies: dict[tuple[str, str], int] = defaultdict(int)
    for chain in chains:
        dialogue = chain.dialogue
        _share_out(dialogue, chain.owned)
        copies[dialogue.id, dialogue.subset] += 1
        # A reply that was asked for again, or a question that was edited, starts a branch.
        if dialogue.thread and (copy := copies[dialogue.id, dialogue.subset]) > 1:
            dialogue.id = f"{dialogue.id}#{copy}"
        yield finish(dialogue)


def _running(signatures: list[int]) -> list[int]:
    """By length, a digest of the turns so far."""
    return list(accumulate(signatures, lambda digest, turn: hash((digest, turn)), initial=0))
