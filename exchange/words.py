"""The ways in which people write speakers, numbers and labels."""

import re
import unicodedata
from functools import lru_cache

from core.errors import Refusal
from exchange.records import quoted
from taxonomy.answers import stored_label
from taxonomy.models import Version

# The roles of a file's messages. SYSTEM is the bot, unless the file also has an ASSISTANT: then it is a PROMPT.
USER, SYSTEM, ASSISTANT, PROMPT, TOOL, TOOL_CALL = "user", "system", "assistant", "prompt", "tool", "call"
DBDC_MARKS = {"NB": "O", "PB": "T", "B": "X"}

_ROLES = {
    USER: "user u usr human customer client person prompter visitor ユーザ ユーザー 人間",
    SYSTEM: "system s sys システム",
    ASSISTANT: "assistant bot chatbot agent ai model llm gpt chatgpt claude gemini bard bing ボット アシスタント",
    PROMPT: "developer systemprompt instruction",
    TOOL: "tool function functionresponse toolresponse toolresult observation ipython",
    TOOL_CALL: "functioncall toolcall",
}
ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_PLACEHOLDERS = {"-", "--", "---", "–", "—", "ー", "−", ".", "/", "n/a", "n.a.", "na", "#n/a", "nan", "null"}
_PERSONAL = re.compile(
    r" (\w*mail\w*|ip\w{0,7}|address|phone|tel|(?<!model )(?<!system )name|(user|first|last|full|sur|nick)name|pid|"
    r"(user|speaker|account|participant) ?(id|uuid|agent)?|annotator\w*|rater|coder|judge|worker\w*|prolific\w*|"
    r"birth\w*|age|gender|\w*(メール|氏名|名前|住所|電話|評価者|作業者)\w*) "
)
_BREAKDOWN_MARKS = {"NB": "O○◯〇⚪", "PB": "T△▲", "B": "X×✕✖✗☓❌"}


def folded(text: str) -> str:
    """Without case, width, spaces or invisible marks."""
    return re.sub(r"[\s\u200b\ufe0f\ufeff]+", "", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=4096)
def keyword(text: str) -> str:
    """A column's or key's name, reduced so that "Dialogue ID" and "dialogue_id" are the same."""
    return re.sub(r"[\W_]+", "", folded(text))


def words_in(name: str) -> list[str]:
    """Those of "goldLabel" or "gold_label 2", so that "Goldberg" is not taken for "gold"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).casefold())


@lru_cache(maxsize=4096)
def is_personal(field: str) -> bool:
    """Whether a field's name suggests that it tells who someone is."""
    return bool(_PERSONAL.search(f" {' '.join(words_in(field))} "))


def role_of(word: str) -> str:
    if role := ROLE_OF.get(keyword(word[:100])):
        return role
    if not word.strip():
        raise Refusal("The speaker is missing. Write user, or system (also assistant or bot).")
    raise Refusal(
        f"The speaker {quoted(word)} is not known. Write user, or system (also assistant or bot), "
        f"or say who it is (--speakers {word.strip()[:40]}=assistant)."
    )


def is_placeholder(cell: str) -> bool:
    """What people and data frames put in a cell that has no value."""
    return len(cell) < 9 and folded(cell) in _PLACEHOLDERS


def whole_number(value: object, what: str, most: int) -> int:
    """Spreadsheets and data frames write 3 as 3.0 or 3.00E+00. 3.000 might be three thousand, so it is refused."""
    written = folded(str(value))
    if not written:
        raise Refusal(f"The {what} is missing.")
    if re.fullmatch(r"\+?\d{1,12}([.,]0{1,2}|(\.\d{1,17})?e\+?\d\d?)?", written):
        number = float(written.replace(",", "."))
        if number.is_integer() and number <= most:
            return int(number)
    raise Refusal(f"The {what} {quoted(value)} is not a whole number from 0 to {most:,}.")


class Labels(dict[str, str]):
    """Maps a label as written to its stored form, or raises a refusal."""

    def __init__(self, version: Version) -> None:
        self.version, self.scheme = version, version.scheme
        self.codes: dict[str, set[str]] = {}
        for category in self.scheme.categories:
            marks = _BREAKDOWN_MARKS.get(category.code, "") if version.is_breakdown else ""
            names = category.name.values()
            for spelling in (*marks, *names, *(f"{category.code}{name}" for name in names)):
                self.codes.setdefault(keyword(spelling) or folded(spelling), set()).add(category.code)
        for code in self.scheme.codes:
            self.codes[folded(code)] = {code}

    def __missing__(self, written: str) -> str:
        parts = [written] if self._meanings(written) else re.split(r"[+,;|/、，＋\n]", written)
        codes = dict.fromkeys(self._code(part) for part in parts if part.strip() or len(parts) == 1)
        self[written] = stored_label(self.scheme, list(codes))
        return self[written]

    def knows(self, written: str) -> bool:
        try:
            return bool(self[written])
        except Refusal:
            return False

    def _meanings(self, written: str) -> set[str]:
        if written in self.scheme.codes:
            return {written}
        plain = re.sub(r"^(\d+)\.0+$", r"\1", folded(written))
        # Only a name may differ in its punctuation: "1+2" is not "12", and "B?" is not "B".
        named = self.codes.get(keyword(written), set()) if len(keyword(written)) > 4 else set()
        return self.codes.get(plain) or named

    def _code(self, written: str) -> str:
        meanings = self._meanings(written)
        if len(meanings) > 1:
            raise Refusal(f"{quoted(written)} is the name of {' and '.join(sorted(meanings))}. Write the code.")
        if not meanings:
            raise Refusal(
                f"{quoted(written)} is not a label of {self.version}, which has {', '.join(self.scheme.codes)}. "
                "Correct it, or name the right taxonomy (--taxonomy)."
            )
        return next(iter(meanings))
