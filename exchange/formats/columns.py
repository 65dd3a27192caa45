"""What the columns of a table mean."""

import re
from dataclasses import dataclass, field
from itertools import islice

from core.errors import Refusal
from exchange import limits
from exchange.mapping import (
    LABELS,
    OTHER,
    PROMPT_IDS,
    QUESTIONS,
    REPLIES,
    ROLES,
    SESSIONS,
    SPEAKERS_OWN,
    TIMES,
    FieldMap,
    Found,
    Unmapped,
    example,
)
from exchange.records import quoted
from exchange.words import ROLE_OF, USER, Labels, is_placeholder, keyword, words_in

# Each role's headers, the surest first: of "dialogue_id" and "id", the first is the dialogue.
_HEADERS = {
    "id": f"{' '.join(SESSIONS)} dialogue_no dialogue_number dialogue dialog conversation conv chat session thread "
    f"対話ID 対話番号 会話ID 対話 id {' '.join(PROMPT_IDS)}",
    "turn": "turn turn_index turn_number turn_no turn_num turn_idx turn_id utterance_index utterance_number "
    "message_index ターン ターン番号 発話番号",
    "role": "speaker role from sender who author speaker_role 話者 発話者",
    "content": "text utterance content message utterance_text message_text value sentence 発話 発話内容 テキスト",
    "user": " ".join(QUESTIONS),
    "reply": " ".join(REPLIES),
    "annotator": "annotator annotator_id annotator_name rater rater_id worker worker_id coder coder_id judge labeler "
    "labeller アノテータ アノテーター 評価者 作業者",
    "label": "label labels breakdown breakdown_label category categories error_category error_type annotation "
    "judgement judgment rating code answer ラベル 破綻ラベル 類型 評価",
    "group": "annotator_group group worker_group グループ",
    "subset": "subset system system_name model model_name bot システム",
    "context": "context system_prompt",
    "comment": "comment comments note notes コメント 備考",
    "order": f"{' '.join(TIMES)} seq sequence position message_id",
    "milliseconds": "milliseconds",
    "calls": "calls tool_calls function_call",
    "reasoning": "reasoning reasoning_content",
}
_OURS = "status excluded_reason flow_path vote tool taxonomy origin dialogue_extra turn_extra vote_extra refusal"
_EXPORTS_OWN = ("kind", "markdown", "prompts", "settled", "majority")
MEANINGS = {name: [keyword(it) for it in headers.split()] for name, headers in _HEADERS.items()}
MEANINGS |= {name: [keyword(name)] for name in (*_OURS.split(), *_EXPORTS_OWN)}

_ESSENTIAL = {
    it: name
    for name in ("user", "reply", "id", "turn", "role", "content", "annotator", "label")
    for it in MEANINGS[name]
}
# Worked out from the votes, by Hatan's export or by hand. They are never an annotator's own.
_DERIVED = re.compile(
    r"majority|consensus|final|gold(en)?|settled|adjudicat\w*|(dis)?agree(d|ment)?|decided|mode|resol(ved|ution)|"
    r"median|mean|average|total|result|winner|truth|reference|(majority|final|gold)(label|vote)|\w*多数決\w*|正解\w*"
)
_MEASURE = re.compile(
    r"len(gth)?|tokens?|words?|chars?|count|score|rating|stars|latency|seconds|ms|cost|reward|rank|step"
)
_EXPORT_ONLY = re.compile(
    r"(breakdown)?(round|origin|target|threshold|voters|votes.*|excludedvotes|majority|decidedby|settled|"
    r"final|finalsource|verdict|discussion)"
)
_NUMBERED = re.compile(
    r"(label|annotator|rater|coder|worker|judge|ラベル|評価者)[\W_]*([\W_]\w+|\d+|[a-z])|\w+[\W_]label", re.I
)


def header_score(row: list[str], given: FieldMap) -> int:
    """How many of the essential columns a row names."""
    cells = [cell[:100] for cell in row[: limits.COLUMNS] if cell]
    named = given.role_of if given.fields else lambda cell: None
    return len({named(cell) or _ESSENTIAL.get(keyword(cell)) for cell in cells} - {None})


def is_derived(name: str) -> bool:
    return any(map(_DERIVED.fullmatch, words_in(name)))


@dataclass
class Columns:
    headers: list[str]
    at: dict[str, int] = field(default_factory=dict)  # by role
    joins: dict[str, list[int]] = field(default_factory=dict)  # by role, where it has several columns
    others: list[int] = field(default_factory=list)
    annotators: list[int] = field(default_factory=list)  # those that each hold one annotator's labels
    unknown_labels: list[int] = field(default_factory=list)  # others that look like labels of another taxonomy
    is_export: bool = False

    @property
    def has_judgement_rows(self) -> bool:
        return "annotator" in self.at and "label" in self.at

    @property
    def has_exchanges(self) -> bool:
        return "user" in self.at and "reply" in self.at

    @property
    def labels_only(self) -> bool:
        """With turn numbers and no text, it is a table of labels for dialogues that are stored."""
        return "turn" in self.at and not {"role", "content", "user"} & self.at.keys()

    def check(self, given: FieldMap) -> None:
        needed = ["id"] if self.labels_only else [] if self.has_exchanges else ["id", "role", "content"]
        for role, name in (("id", "dialogue"), ("role", "speaker"), ("content", "text")):
            if role in needed and role not in self.at and not (role == "id" and role in given.fields):
                raise Unmapped(f"There is no {name} column.")

    def find_labels(self, rows: list[list[str]], wanted: list[str], given: FieldMap, labels: Labels) -> None:
        """Among the other columns: those that the user names, or else those that mostly hold labels."""
        rows = [row + [""] * (len(self.headers) - len(row)) for row in rows]
        self._find_prompts(rows, given)
        speaker = self.at.get("role")
        asked = [speaker is not None and ROLE_OF.get(keyword(row[speaker][:50])) == USER for row in rows]
        cells = _Cells(
            [row for row, it in zip(rows, asked, strict=True) if it],
            [row for row, it in zip(rows, asked, strict=True) if not it],
            labels,
        )
        named = [it for it in self.others if keyword(self.headers[it]) in map(keyword, [*wanted, *given.many[LABELS]])]
        free = [it for it in self.others if it not in named and not given.role_of(self.headers[it])]
        free = [it for it in free if it != self.at.get("order") and not wanted and not self.has_judgement_rows]
        found = [it for it in free if self._holds_labels(it, cells)]
        first = self.at.get("annotator")
        if first is not None and "label" not in self.at and "annotator" not in given.fields and not wanted:
            # In "Annotator, Annotator 2" the first column holds labels too. But people may be called B, or 1 and 2.
            are_numbered = any(_NUMBERED.fullmatch(self.headers[it][:200]) for it in found)
            if cells.share_known(first) > (0.5 if are_numbered else 0.99) and (are_numbered or not cells.are_numeric):
                found.append(self.at.pop("annotator"))
        found = sorted(named + found)
        self.others = [it for it in self.others if it not in found]
        if len(found) == 1 and "annotator" in self.at:
            self.at["label"] = found[0]
        else:
            self.annotators = found
        if not found and "label" not in self.at:
            self.unknown_labels = [it for it in free if self._could_be_a_name(it) and cells.are_like_labels(it)]

    def _find_prompts(self, rows: list[list[str]], given: FieldMap) -> None:
        """A column named "system" holds the system's name, or else its prompt."""
        column = self.at.get("subset")
        if column is None or keyword(self.headers[column]) != "system" or given.fields.keys() & {"subset", "context"}:
            return
        if "context" not in self.at and any(re.search(r"[.!。]$|( \S+){5}", it) for it in _filled(rows, column)):
            self.at["context"] = self.at.pop("subset")

    def _holds_labels(self, column: int, cells: "_Cells") -> bool:
        header, share = self.headers[column], cells.share_known(column)
        if is_derived(header) or share <= 0.5:
            return False
        if _NUMBERED.fullmatch(header[:200]):
            return True
        # Beside a label column, or under numeric codes, other things look like labels too easily.
        if "label" in self.at:
            return False
        return not cells.are_numeric or (self._could_be_a_name(column) and cells.are_like_labels(column))

    def _could_be_a_name(self, column: int) -> bool:
        return not is_derived(self.headers[column]) and not any(map(_MEASURE.fullmatch, words_in(self.headers[column])))

    def found(self, rows: list[list[str]]) -> list[Found]:
        roles = dict.fromkeys(self.others, OTHER) | dict.fromkeys(self.annotators, LABELS)
        roles |= {
            it: role for role, column in self.at.items() for it in self.joins.get(role, [column]) if role in ROLES
        }
        shown = []
        for column, header in enumerate(self.headers[:200]):
            cells = dict.fromkeys(
                example(row[column]) for row in rows[:30] if len(row) > column and row[column].strip()
            )
            if header:
                shown.append(Found(header, roles.get(column, ""), " | ".join(list(cells)[:3])))
        return shown

    @property
    def notes(self) -> list[str]:
        kinds = (
            ("Each of these columns was read as one annotator's labels", self.annotators),
            ("These columns were kept as other fields, not read as labels", self.others),
        )
        notes = [f"{how}: {self._listed(which)}." for how, which in kinds if which]
        if self.unknown_labels:
            notes.append(
                f"These columns may hold the labels of another taxonomy: {self._listed(self.unknown_labels)}. "
                "To import them as labels, name it (--taxonomy)."
            )
        return notes

    def _listed(self, columns: list[int]) -> str:
        return ", ".join(self.headers[it][:60] for it in columns[:20])


@dataclass
class _Cells:
    """The first rows of a table, to judge its columns by."""

    asked: list[list[str]]  # the user's
    replied: list[list[str]]
    labels: Labels

    @property
    def are_numeric(self) -> bool:
        return any(code.isdigit() for code in self.labels.scheme.codes)

    def share_known(self, column: int) -> float:
        known = [len(cell) < 200 and self.labels.knows(cell) for cell in _filled(self.replied, column)]
        return sum(known) / max(len(known), 1)

    def are_like_labels(self, column: int) -> bool:
        """A few short values, which only replies have."""
        given = _filled(self.replied, column)
        is_few = len(set(given)) <= 40 and all(
            re.fullmatch(r"\w{1,3}(\.0)?( ?[+,;] ?\w{1,3})*", it) for it in given[:20]
        )
        return bool(given) and is_few and bool(self.asked or len(given) > 1) and not _filled(self.asked, column)


def _filled(rows: list[list[str]], column: int) -> list[str]:
    return list(islice((cell for row in rows if (cell := row[column].strip()) and not is_placeholder(cell)), 200))


def read_header(row: list[str], label_columns: list[str], given: FieldMap) -> Columns:
    """A column that the user has named gets no other role."""
    headers = [cell.strip() for cell in row]
    if len(headers) > limits.COLUMNS:
        raise Refusal(f"It has more than {limits.COLUMNS:,} columns.")
    seen = set()
    for header in filter(None, headers):
        if header.casefold() in seen:
            raise Refusal(f"Two columns are named {quoted(header)}. Rename or remove one.")
        seen.add(header.casefold())
    keys = [keyword(header[:200]) for header in headers]
    is_export = {"dialogue", "turn", "speaker", "text"} <= set(headers) and (
        {"annotator", "label"} <= set(headers) or "turn_extra" in headers
    )
    columns = Columns(headers, is_export=is_export)

    def position(name: str) -> int:
        if name not in headers and (not keyword(name) or keyword(name) not in keys):
            listed = ", ".join(quoted(header) for header in headers[:30] if header)
            raise Refusal(f"There is no column {quoted(name)}. The columns are {listed}.")
        return headers.index(name) if name in headers else keys.index(keyword(name))

    taken = {position(name) for name in (*label_columns, *given.many[LABELS], *given.many[OTHER])}
    for role, name in given.fields.items():
        if name:
            places = [position(name)] if name in headers else [position(part.strip()) for part in name.split("+")]
            columns.at[role] = places[0]
            taken.update(places)
            if len(places) > 1:
                columns.joins[role] = places
    free = {key: place for place, key in reversed(list(enumerate(keys))) if place not in taken}
    _find_exchange(columns, free, given)
    for role, spellings in MEANINGS.items():
        is_other = role in ("user", "reply") or (role in _EXPORTS_OWN and "turn_extra" not in headers)
        if columns.has_exchanges and role in ("role", "content", "calls", "refusal", "tool"):
            continue
        if role not in given.fields and not is_other and (key := next((it for it in spellings if it in free), None)):
            columns.at[role] = free.pop(key)
    if "order" not in given.fields and {"date", "time"} <= set(keys) and keys[columns.at.get("order", 0)] == "time":
        columns.joins["order"] = [keys.index("date"), keys.index("time")]
    # The fields that make up an id, and the times, are worth filtering on.
    kept = {it for role, places in columns.joins.items() if role in ("id", "subset", "order") for it in places}
    used = {
        it for role, place in columns.at.items() if role != "order" for it in columns.joins.get(role, [place])
    } - kept
    columns.others = [
        place
        for place, key in enumerate(keys)
        if headers[place] and place not in used and not (columns.is_export and _EXPORT_ONLY.fullmatch(key))
    ]
    return columns


def _find_exchange(columns: Columns, free: dict[str, int], given: FieldMap) -> None:
    """A table with no speakers may have a question and its answer in each row."""
    if not columns.at.keys() & {"user", "reply"}:
        has = [
            role in columns.at or (role not in given.fields and free.keys() & MEANINGS[role])
            for role in ("role", "content")
        ]
        if all(has) or columns.at.keys() & {"role", "content"}:
            return
    questions = [key for key in (*MEANINGS["user"][:-3], *MEANINGS["content"], *MEANINGS["user"][-3:]) if key in free]
    replies = [key for key in MEANINGS["reply"] if key in free] or [key for key in SPEAKERS_OWN if key in free][:1]
    if not ("user" in columns.at or questions) or not ("reply" in columns.at or replies):
        return
    if "reply" not in columns.at:
        if len(replies) > 1:
            first, second = (columns.headers[free[key]] for key in replies[:2])
            raise Refusal(
                f"Both {quoted(first)} and {quoted(second)} could be the reply. Name one (--map reply={first})."
            )
        columns.at["reply"] = free.pop(replies[0])
    if "user" not in columns.at:
        columns.at["user"] = free.pop(questions[0])
        if questions[0] == "instruction" and "input" in free:
            columns.joins["user"] = [columns.at["user"], free.pop("input")]
