"""Tables with one row per turn or one per judgement."""

from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter

from core.errors import Refusal
from core.tables import unescape_cell
from exchange import limits
from exchange.formats.columns import Columns, header_score, read_header
from exchange.formats.delimited import HEADER_WITHIN, Rows, delimited_rows
from exchange.formats.json_files import Fields, decode, located
from exchange.formats.workbook import workbook_sheets
from exchange.records import DialogueRecord, Options, TurnRecord, Vote, extra_json, parsed, quoted
from exchange.sources import Source
from exchange.words import SYSTEM, TOOL, Labels, folded, keyword, speaker_of, whole_number
from taxonomy.answers import LABEL_SEPARATOR

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_ROWS_TO_JUDGE_BY = 100_000
_NO_HEADER = f"none of its first {HEADER_WITHIN} rows names the columns dialogue, speaker and text"
_TURN_CELLS = ("dialogue", "turn", "speaker", "text", "subset", "context", "tool", "dialogue_extra", "turn_extra")
_VOTE_CELLS = ("annotator", "label", "comment", "status", "flow_path", "milliseconds", "group", "excluded_reason")


def read(source: Source, options: Options, labels: Labels, notes: list[str]) -> Iterator[DialogueRecord]:
    if source.suffix == ".xlsx":
        name, rows = _chosen_sheet(source, options.sheet, notes)
    elif found := _from_header(delimited_rows(source, header_score)):
        name, rows = source.path, found
    else:
        raise Refusal(f"{source.path} is not a table of dialogues: {_NO_HEADER}.")
    number, header = next(rows)
    wanted = [it.strip() for it in options.label_columns.split(",") if it.strip()]
    with located(name, f"row {number}"):
        columns = read_header(header, wanted)
    top = list(islice(rows, 0 if columns.has_judgement_rows else _ROWS_TO_JUDGE_BY))
    columns.find_labels([row for _, row in top], wanted, labels)
    table = _Table(name, columns)
    for number, row in chain(top, rows):
        try:
            table.add(number, row)
        except Refusal as refusal:
            raise Refusal(f"{name}, row {number}: {refusal}") from refusal
    notes += columns.notes
    yield from table.dialogues.values()


def _from_header(rows: Rows) -> Rows | None:
    """The rows from the best header on, since a title may name a column or two."""
    top = list(islice(rows, HEADER_WITHIN))
    scores = [header_score(row) for _, row in top]
    return chain(top[scores.index(max(scores)) :], rows) if max(scores, default=0) >= 2 else None


def _chosen_sheet(source: Source, wanted: str, notes: list[str]) -> tuple[str, Rows]:
    tables = {name: table for name, rows in workbook_sheets(source, notes) if (table := _from_header(rows))}
    if not tables:
        raise Refusal(f"{source.path} has no sheet with a table of dialogues: in each, {_NO_HEADER}.")
    chosen = [name for name in tables if not wanted or folded(name) == folded(wanted)]
    if len(chosen) != 1:
        raise Refusal(f"{source.path} has tables on the sheets {', '.join(map(quoted, tables))}. Name one (--sheet).")
    return f"{source.path}, sheet {quoted(chosen[0])}", tables[chosen[0]]


class _Table:
    """Gathers rows, in any order, into dialogues."""

    def __init__(self, file: str, columns: Columns) -> None:
        self.file, self.columns, self.width = file, columns, len(columns.headers)
        self.dialogues: dict[str, DialogueRecord] = {}
        self.turns: dict[tuple[str, int], TurnRecord] = {}
        self.wide_votes = 0
        self.sole_annotators: dict[str, str] = {}  # by dialogue, where turns have no numbers
        self.last: tuple[tuple[str, ...], DialogueRecord, TurnRecord] | None = None
        self.last_ballot = ""
        # A column that the table lacks reads the empty cell that `add` puts at the end of each row.
        self.turn_cells, self.vote_cells, self.export_cells = (
            itemgetter(*(columns.at.get(name, self.width) for name in names))
            for names in (_TURN_CELLS, _VOTE_CELLS, ("vote", "vote_extra", "taxonomy", "origin"))
        )

    def add(self, number: int, row: list[str]) -> None:
        if max(number, self.wide_votes) > limits.ROWS:
            raise Refusal(f"The table has over {limits.ROWS:,} rows or labels. Import it in parts.")
        if len(row) != self.width:
            if "".join(row[self.width :]).strip():
                raise Refusal("It has more cells than the header. Put quotation marks around text that has a comma.")
            row = row[: self.width] + [""] * (self.width - len(row))
        if self.columns.is_export and "\0'" in "\0" + "\0".join(row):
            row = list(map(unescape_cell, row))
        row.append("")
        cells = self.turn_cells(row)
        if self.last and cells[1] and cells == self.last[0]:
            _, dialogue, turn = self.last
        elif not "".join(row).strip() or [cell.strip() for cell in row[:-1]] == self.columns.headers:
            return
        else:
            dialogue, turn = self._turn(number, cells)
            self.last, self.last_ballot = (cells, dialogue, turn), ""
        self._add_votes(number, row, dialogue, turn)

    def _turn(self, number: int, cells: tuple[str, ...]) -> tuple[DialogueRecord, TurnRecord]:
        """Merged cells are saved once and then empty, so an empty dialogue or turn is that of the row above."""
        source_id, index, speaker, text, subset, context, tool, dialogue_extra, turn_extra = cells
        source_id, index, speaker = source_id.strip(), index.strip(), speaker.strip()
        if not source_id and not self.last:
            raise Refusal("It has no dialogue id.")
        source_id = source_id or self.last[1].id  # type: ignore[index]
        if not (dialogue := self.dialogues.get(source_id)):
            labels_only = "text" not in self.columns.at
            dialogue = DialogueRecord(self.file, f"row {number}", source_id, [], labels_only=labels_only)
            self.dialogues[source_id] = dialogue
        dialogue.subset = _agreed("subset", dialogue.subset, subset.strip())
        dialogue.context = _agreed("context", dialogue.context, context if context.strip() else "")
        dialogue.extra = dialogue.extra or _json_cell(dialogue_extra)
        is_blank = not (index or speaker or text.strip())
        if is_blank and "annotator" in self.columns.at and self.last and self.last[1] is dialogue:
            return dialogue, self.last[2]

        numbered = "turn" in self.columns.at
        position = whole_number(index, "turn number", limits.TURN_NUMBER) if numbered else len(dialogue.turns)
        if turn := self.turns.get((source_id, position)):
            who = speaker_of(speaker) if speaker else turn.speaker
            if (speaker or text) and (text != turn.text or (SYSTEM if who == TOOL else who) != turn.speaker):
                raise Refusal(
                    f"Turn {position} of the dialogue {quoted(source_id)} has another speaker or text in {turn.at}. "
                    "Each utterance needs a turn number of its own."
                )
        else:
            who = SYSTEM if dialogue.labels_only else speaker_of(speaker)
            is_tool = who == TOOL or folded(tool) == "true"
            turn = TurnRecord(f"row {number}", position, SYSTEM if is_tool else who, text, is_tool)
            self.turns[source_id, position] = turn
            dialogue.turns.append(turn)
            if len(dialogue.turns) > limits.TURNS:
                raise Refusal(f"The dialogue {quoted(source_id)} has more than {limits.TURNS:,} turns. Split it.")
        turn.extra = turn.extra or _json_cell(turn_extra)
        return dialogue, turn

    def _add_votes(self, number: int, row: list[str], dialogue: DialogueRecord, turn: TurnRecord) -> None:
        annotator, label, comment, status, path, milliseconds, group, reason = self.vote_cells(row)
        ballot, vote_extra, taxonomy, origin = self.export_cells(row)
        annotator, label = annotator.strip(), label.strip()
        headers = self.columns.headers
        others = {headers[it]: row[it] for it in self.columns.others if row[it].strip()} if self.columns.others else {}
        if self.columns.is_export:
            dialogue.taxonomy = dialogue.taxonomy or taxonomy.strip()
        if origin and keyword(origin) == "simulated":
            dialogue.is_simulated = True
        for column in self.columns.annotators:
            if row[column].strip():
                self.wide_votes += 1
                turn.votes.append(Vote(headers[column], row[column].strip(), row=number))
        if not label and comment.strip():
            others[headers[self.columns.at["comment"]]] = comment
        if others and not (label and annotator):
            turn.extra, others = extra_json(others | parsed(turn.extra)), {}
        if not label:
            return
        if self.columns.annotators and not annotator:
            annotator = headers[self.columns.at["label"]]
        if (
            annotator
            and "turn" not in self.columns.at
            and self.sole_annotators.setdefault(dialogue.id, annotator) != annotator
        ):
            raise Refusal("Several annotators have rows in this dialogue, so the table needs a turn column.")
        if ballot and not annotator and ballot == self.last_ballot and self.columns.is_export:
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


def _agreed(what: str, before: str, now: str) -> str:
    if before and now and before != now:
        raise Refusal(
            f"The dialogue's {what} is {quoted(now)} here, but {quoted(before)} above. "
            "If the column means something else, rename it."
        )
    return before or now


def _json_cell(cell: str) -> str | None:
    return Fields(decode(cell), "the other fields").extra() if cell.strip() else None
