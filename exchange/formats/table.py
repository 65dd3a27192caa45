"""Tables with a row for each turn, each judgement or each exchange, or with a dialogue in each row."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import PurePosixPath

from core.errors import Refusal
from core.tables import unescape_cell
from exchange import limits
from exchange.formats import own, parquet
from exchange.formats.columns import Columns, header_score, is_derived, read_header
from exchange.formats.delimited import HEADER_WITHIN
from exchange.formats.json_files import Fields, decode, located, unwrapped
from exchange.formats.messages import is_message, joined, read_message
from exchange.formats.objects import read_objects
from exchange.formats.parts import split_thinking
from exchange.formats.reading import Reading
from exchange.formats.rows import Table, tables_in
from exchange.mapping import Unmapped, advice
from exchange.records import (
    INSTRUCTION,
    KINDS,
    RESULT,
    UNNUMBERED,
    DialogueRecord,
    Form,
    TurnRecord,
    Vote,
    extra_json,
    parsed,
    quoted,
)
from exchange.sources import Source
from exchange.words import (
    ASSISTANT,
    PROMPT,
    SYSTEM,
    TOOL,
    TOOL_CALL,
    USER,
    folded,
    is_personal,
    is_placeholder,
    keyword,
    whole_number,
)
from taxonomy.answers import LABEL_SEPARATOR

_ROWS_TO_JUDGE_BY, _CHARACTERS_TO_JUDGE_BY = 100_000, 20_000_000
_TURN_CELLS = ("id", "turn", "role", "content", "subset", "context", "dialogue_extra", "turn_extra")
_VOTE_CELLS = ("annotator", "label", "comment", "status", "flow_path", "milliseconds", "group", "excluded_reason")
_MODEL_WORDS = ("assistant", "model", "ai", "gpt", "llm")  # whose replies are Markdown


def read(source: Source, reading: Reading) -> Iterator[DialogueRecord]:
    if source.suffix == ".parquet" and parquet.is_nested(source):
        yield from read_objects(((f"row {n}", "$", record) for n, record in parquet.records(source)), source, reading)
        return
    tables = tables_in(source, lambda row: header_score(row, reading.map), reading.notes)
    if not tables:
        raise Refusal(f"{source.path} is empty.")
    for table in _chosen(source, tables, reading):
        reading.file = table.name
        reading.table_owners[table.name] = table.sheet or str(PurePosixPath(source.path).with_suffix(""))
        yield from _read_table(table, source, reading)


def _chosen(source: Source, tables: list[Table], reading: Reading) -> list[Table]:
    wanted, known = reading.options.sheet, [table for table in tables if table.is_known]
    if not tables[0].sheet or (len(known) < 2 and wanted in ("", "*")):
        return known or [max(tables, key=lambda table: len(table.header))]
    if named := [table for table in tables if folded(table.sheet) == folded(wanted)]:
        return named
    sheets = [(table, list(table.rows)) for table in known]
    if wanted == "*" or (not wanted and all(_is_one_persons(table, rows, reading) for table, rows in sheets)):
        reading.note(f"These sheets were read together: {', '.join(table.sheet for table in known)}.")
        return [table._replace(rows=iter(rows)) for table, rows in sheets]
    names = ", ".join(quoted(table.sheet) for table in known or tables)
    raise Refusal(f"{source.path} has tables on the sheets {names}. Name one (--sheet), or * for them all.")


def _is_one_persons(table: Table, rows: list[tuple[int, list[str]]], reading: Reading) -> bool:
    """Whether a sheet is one of a set with a sheet for each annotator, and not a draft or a summary of another."""
    with located(table.name, f"row {table.header_row}"):
        columns = read_header(table.header, [], reading.map)
    columns.find_labels([row for _, row in rows], [], reading.map, reading.labels)
    column = columns.at.get("annotator")
    names = {row[column].strip() for _, row in rows if column is not None and len(row) > column} - {""}
    return not is_derived(table.sheet) and len(names) + len(columns.annotators) <= 1


def _read_table(table: Table, source: Source, reading: Reading) -> Iterator[DialogueRecord]:
    top, size = [], 0
    for number, row in islice(table.rows, _ROWS_TO_JUDGE_BY):
        top.append((number, row))
        if (size := size + sum(map(len, row)) + 60 * len(row)) > _CHARACTERS_TO_JUDGE_BY:
            break
    rows, sample = chain(top, table.rows), [row for _, row in top]
    if _holds_dialogues(table, sample, reading):
        names = [name.strip() for name in table.header]
        records = (
            (f"row {n}", "$", {name: it for name, it in zip(names, row, strict=False) if name and it})
            for n, row in rows
        )
        yield from read_objects((record for record in records if record[2]), source, reading)
        return
    wanted = [it.strip() for it in reading.options.label_columns.split(",") if it.strip()]
    with located(table.name, f"row {table.header_row}" * bool(table.header_row)):
        columns = _columns(table, sample, wanted, reading)
    reader = _Rows(table.name, columns, reading, is_escaped=columns.is_export and source.suffix != ".parquet")
    for number, row in rows:
        try:
            if done := reader.add(number, row):
                yield done
        except Refusal as refusal:
            reading.fields = columns.found(sample)
            raise Refusal(f"{table.name}, row {number}: {refusal}") from refusal
    if reader.part:
        yield reader.part
    for note in columns.notes:
        reading.note(note)


def _columns(table: Table, sample: list[list[str]], wanted: list[str], reading: Reading) -> Columns:
    try:
        columns = read_header(table.header, wanted, reading.map)
    except Refusal:
        reading.fields = Columns([cell.strip() for cell in table.header], others=list(range(len(table.header)))).found(
            sample
        )
        raise
    columns.find_labels(sample, wanted, reading.map, reading.labels)
    found = columns.found(sample)
    reading.fields = reading.fields or ([] if "turn_extra" in columns.headers else found)
    try:
        columns.check(reading.map)
    except Unmapped as unmapped:
        reading.fields = found
        where = "" if table.is_known else f" None of the first {HEADER_WITHIN} rows has the usual names."
        raise Refusal(f"{unmapped}{where} {advice(found, reading.map)}") from unmapped
    return columns


def _holds_dialogues(table: Table, sample: list[list[str]], reading: Reading) -> bool:
    """Whether its cells hold lists of messages, or requests and responses, as JSON text."""
    named, header = reading.map.fields, [cell.strip() for cell in table.header]
    if named.get("messages") or any(
        name.partition(".")[0] in header and name not in header and "+" not in name for name in named.values() if name
    ):
        return True
    if {keyword(cell[:100]) for cell in header} & {"role", "speaker", "turnextra"} or named.get("role") in header:
        return False
    for value in (unwrapped(cell) for row in sample[:20] for cell in row):
        if isinstance(value, dict) and value.keys() & {"messages", "contents", "choices", "candidates"}:
            return True
        if (
            isinstance(value, list)
            and value
            and (is_message(value[0]) or (isinstance(value[0], dict) and not table.is_known))
        ):
            return True
    return False


class _Rows:
    """Turns each run of one dialogue's rows into a part of it."""

    def __init__(self, file: str, columns: Columns, reading: Reading, *, is_escaped: bool) -> None:
        self.file, self.columns, self.reading, self.is_escaped = file, columns, reading, is_escaped
        self.width = len(columns.headers)
        self.part: DialogueRecord | None = None
        self.last_cells: tuple[str, ...] = ()
        self.last_ballot = ""
        self.sole_annotators: dict[str, str] = {}  # by dialogue, where turns have no numbers
        self.votes = 0
        # `add` puts an empty cell at the end of each row for the columns that the table lacks, and then joined ones.
        at = columns.at | {role: self.width + 1 + number for number, role in enumerate(columns.joins)}

        def cells(*roles: str) -> Callable[[list[str]], tuple[str, ...]]:
            return itemgetter(*(at.get(role, self.width) for role in roles))

        self.turn_cells, self.vote_cells = cells(*_TURN_CELLS), cells(*_VOTE_CELLS)
        self.detail_cells = cells("tool", "kind", "calls", "reasoning", "refusal")
        self.exchange_cells = cells("user", "reply", "order")
        self.export_cells = cells("vote", "vote_extra", "taxonomy", "origin")
        self.looks, self.verdict = cells("markdown", "prompts"), cells("settled", "majority")
        self.is_numbered, self.has_exchanges = "turn" in columns.at, columns.has_exchanges
        reading.with_system_replies.add(file)
        if "turn_extra" in columns.headers:
            reading.exports.add(file)
        if self.has_exchanges and self.is_numbered:
            reading.counted_orders.add(file)

    def add(self, number: int, row: list[str]) -> DialogueRecord | None:
        """Returns the part before, once a row starts another."""
        if max(number, self.votes) > limits.ROWS:
            raise Refusal(f"The table has over {limits.ROWS:,} rows or labels. Import it in parts.")
        if len(row) != self.width:
            if "".join(row[self.width :]).strip():
                raise Refusal("It has more cells than the header. Put quotation marks around text that has a comma.")
            row = row[: self.width] + [""] * (self.width - len(row))
        if self.is_escaped and "\0'" in "\0" + "\0".join(row):
            row = list(map(unescape_cell, row))
        row = [*row, ""]
        for role, places in self.columns.joins.items():
            row.append(joined(role, [row[place] for place in places]))
        cells, before = self.turn_cells(row), self.part
        if not (cells[1] and cells == self.last_cells) or self.has_exchanges:
            if not "".join(row).strip() or [cell.strip() for cell in row[: self.width]] == self.columns.headers:
                return None
            self.last_cells, self.last_ballot = cells, ""
            self._add_turns(number, row, cells)
        assert self.part
        self._add_votes(number, row, self.part, self.part.turns[-1])
        return before if before is not self.part else None

    def _add_turns(self, number: int, row: list[str], cells: tuple[str, ...]) -> None:
        """Merged cells are saved once and then empty, so an empty dialogue or turn is that of the row above."""
        source_id, index, speaker, text, subset, context, dialogue_extra, turn_extra = cells
        question, reply, order = self.exchange_cells(row)
        source_id, index, speaker, subset, part = (
            source_id.strip(),
            index.strip(),
            speaker.strip(),
            subset.strip(),
            self.part,
        )
        if not source_id and "id" in self.columns.at:
            if not part:
                raise Refusal("It has no dialogue id.")
            source_id = part.id
        if len(source_id) < 9 and _is_no_id(source_id) and self.file not in self.reading.exports:
            raise Refusal(f"It has {quoted(source_id)} in place of a dialogue id.")
        is_same = part is not None and part.id == source_id
        if is_same and not (index or speaker or (text + question + reply).strip()) and "annotator" in self.columns.at:
            return
        at, context = f"row {number}", context if context.strip() else ""
        if (
            not (part and is_same)
            or self.has_exchanges
            or subset != part.subset
            or len(part.turns) >= 500
            or (context and context != part.context)
        ):
            markdown, prompts = (folded(cell) == "true" for cell in self.looks(row))
            self.part = part = DialogueRecord(
                self.file, at, source_id, [], subset, context, form=Form.EXCHANGE if self.has_exchanges else Form.ROWS,
                id_field=self.columns.headers[self.columns.at["id"]] if "id" in self.columns.at else "",
                is_markdown=markdown or self.has_exchanges, has_prompts=prompts, labels_only=self.columns.labels_only,
            )  # fmt: skip
            part.thread = "" if source_id or self.has_exchanges else self.file
        part.extra = part.extra or _json_cell(dialogue_extra)
        if self.has_exchanges:
            if not (question + reply).strip():
                raise Refusal("It has neither a question nor an answer.")
            reply, thought = split_thinking(reply)
            self.reading.with_assistant.add(self.file)
            part.has_prompts = keyword(self.columns.headers[self.columns.at.get("context", 0)]) in (
                "systemprompt",
                "system",
            )
            part.turns.append(TurnRecord(at, UNNUMBERED, USER, question, order=index or order))
            part.turns.append(
                TurnRecord(at, UNNUMBERED, ASSISTANT, reply, reasoning=thought or self.detail_cells(row)[3])
            )
            return
        position = whole_number(index, "turn number", limits.TURN_NUMBER) if self.is_numbered else UNNUMBERED
        turn = TurnRecord(
            at, position, SYSTEM if part.labels_only else "", text, extra=_json_cell(turn_extra), order=order
        )
        # A further row of a numbered turn needs no speaker.
        if not part.labels_only and (speaker or not self.is_numbered):
            self._describe(turn, speaker, row)
            if keyword(speaker) in _MODEL_WORDS and self.file not in self.reading.exports:
                self.reading.chat_logs = True
        part.turns.append(turn)

    def _describe(self, turn: TurnRecord, speaker: str, row: list[str]) -> None:
        tool, kind, calls, reasoning, refusal = self.detail_cells(row)
        turn.speaker = self.reading.role(speaker)
        if self.file in self.reading.exports:
            turn.reasoning, turn.calls = reasoning, decode(calls) if calls else []
            if not own.are_calls(turn.calls):
                raise Refusal(f"{quoted(calls)} is not a list of calls, each with an id, a name and arguments.")
            if kind in KINDS:
                turn.kind = kind
            elif folded(tool) == "true":
                turn.speaker = TOOL_CALL
            turn.votes = own.settled_in(dict(zip(("settled", "majority"), self.verdict(row), strict=True)))
            own.with_kind(turn)
        elif (
            turn.speaker in (TOOL, TOOL_CALL)
            or calls
            or reasoning
            or refusal
            or turn.text[:1] == "["
            or "<th" in turn.text[:50]
            or "</think" in turn.text
        ):
            beside = {"tool_calls": unwrapped(calls), "reasoning": reasoning, "refusal": refusal}
            message = {"role": speaker, "content": turn.text} | {name: it for name, it in beside.items() if it}
            if read := read_message(message, "$", "", self.reading.unmapped):
                turn.speaker, turn.kind, turn.text = read.speaker, read.kind, read.text
                turn.calls, turn.reasoning, turn.extra = read.calls, read.reasoning, read.extra
        elif folded(tool) == "true":
            turn.kind = RESULT

    def _add_votes(self, number: int, row: list[str], part: DialogueRecord, turn: TurnRecord) -> None:
        annotator, label, comment, status, path, milliseconds, group, reason = self.vote_cells(row)
        ballot, vote_extra, taxonomy, origin = self.export_cells(row)
        annotator, label, columns = (
            annotator.strip() or self.reading.options.annotator,
            self._label(label, turn),
            self.columns,
        )
        headers = columns.headers
        others = {headers[it]: row[it] for it in columns.others if row[it].strip()} if columns.others else {}
        if columns.is_export:
            part.taxonomy = part.taxonomy or taxonomy.strip()
        if origin and keyword(origin) == "simulated":
            part.is_simulated = True
        for column in columns.annotators:
            if cell := self._label(row[column], turn):
                self.votes += 1
                turn.votes.append(Vote(headers[column], cell, row=number))
        is_note = not label and self._is_note(comment, annotator, turn)
        if not label and not is_note and comment.strip():
            name = headers[columns.at["comment"]]
            turn.extra = extra_json(parsed(turn.extra) | {name: _with_earlier(comment, name, turn)})
        if others:
            others = self._keep_others(others, part, turn, has_label=bool(label), is_note=is_note, annotator=annotator)
        if not label and not is_note:
            return
        if columns.annotators and not annotator and label:
            annotator = headers[columns.at["label"]]
        is_unnumbered = not self.is_numbered and not self.has_exchanges
        if annotator and is_unnumbered and self.sole_annotators.setdefault(part.id, annotator) != annotator:
            raise Refusal("Several annotators have rows in this dialogue, so the table needs a turn column.")
        if label and ballot and not annotator and ballot == self.last_ballot and columns.is_export:
            # The further labels of one anonymous answer.
            turn.votes[-1].label += LABEL_SEPARATOR + label
            return
        self.last_ballot = ballot
        extra = extra_json(others | parsed(_json_cell(vote_extra))) if others or vote_extra else None
        time = whole_number(milliseconds, "time", limits.MILLISECONDS) if milliseconds.strip() else None
        turn.votes.append(
            Vote(
                annotator, label, comment, extra, status.strip() or "counted", path, time, group.strip(), reason, number
            )
        )

    def _is_note(self, comment: str, annotator: str, turn: TurnRecord) -> bool:
        if not comment.strip() or is_placeholder(comment):
            return False
        is_reply = turn.speaker not in (USER, TOOL, PROMPT) and turn.kind not in (RESULT, INSTRUCTION)
        return is_reply and bool(annotator or "annotator" in self.columns.at or "comment" in self.reading.map.fields)

    def _keep_others(
        self,
        others: dict[str, str],
        part: DialogueRecord,
        turn: TurnRecord,
        *,
        has_label: bool,
        is_note: bool,
        annotator: str,
    ) -> dict[str, str]:
        """Gives the row's other fields to its turn, but for those that it returns for the row's vote."""
        if has_label and annotator and "annotator" in self.columns.at:
            return others
        personal = {name: it for name, it in others.items() if is_personal(name)} if has_label or is_note else {}
        if is_note and personal:
            self.reading.note(f"A note with no label has no fields of its own, so it lost its {', '.join(personal)}.")
        owner = part if self.has_exchanges else turn
        owner.extra = extra_json(
            {name: it for name, it in others.items() if name not in personal} | parsed(owner.extra)
        )
        return personal

    def _label(self, cell: str, turn: TurnRecord) -> str:
        """Empty for "-", "n/a" and the like, unless the taxonomy has such a label."""
        cell = cell.strip()
        if not cell or (cell in self.reading.labels and turn.speaker != USER):
            return cell
        if turn.speaker == USER:
            return "" if is_placeholder(cell) or folded(cell) == "none" else cell
        return "" if is_placeholder(cell) and not self.reading.labels.knows(cell) else cell


@lru_cache(maxsize=1000)
def _is_no_id(cell: str) -> bool:
    return is_placeholder(cell) or bool(re.fullmatch(r"#[A-Z/0]+[!?]", cell))


def _with_earlier(comment: str, name: str, turn: TurnRecord) -> str:
    earlier = str(parsed(turn.extra).get(name, ""))
    return earlier if comment in earlier else f"{earlier}\n{comment}".lstrip("\n")


def _json_cell(cell: str) -> str | None:
    return Fields(decode(cell), "the other fields").extra() if cell.strip() else None
