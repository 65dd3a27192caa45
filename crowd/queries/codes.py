"""Checks the completion codes that workers handed in on their platform against those issued."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from django.db.models import TextChoices

from core.errors import Refusal
from crowd.models import CODE_LETTERS, COMPLETION_CODE_LENGTH, Link, Posting
from crowd.queries.workers import EARNS_REWARD, STATUS, Status
from crowd.work import Work

MOST_CHARACTERS = 1_000_000
_HALF = COMPLETION_CODE_LENGTH // 2
_LIKE_A_CODE = re.compile(f"[{CODE_LETTERS.upper()}]{{{COMPLETION_CODE_LENGTH}}}")


class Verdict(TextChoices):
    VALID = "valid", "Valid"
    SHARED = "shared", "The shared code"
    MISTYPED = "mistyped", "One letter off"
    REPEATED = "repeated", "Already pasted"
    OTHER_WORKER = "other_worker", "Another worker's code"
    REJECTED = "rejected", "Rejected worker"
    UNFINISHED = "unfinished", "Work not done"
    UNKNOWN = "unknown", "Not issued"


class Holder(NamedTuple):
    participant_id: int
    name: str
    worker_id: str
    status: str
    has_finished: bool


class Finding(NamedTuple):
    line: int
    text: str
    verdict: Verdict
    code: str = ""
    holder: Holder | None = None
    dialogues: int | None = None  # the holder's

    @property
    def is_good(self) -> bool:
        return self.verdict in (Verdict.VALID, Verdict.SHARED)


class CodeBook:
    def __init__(self, posting: Posting) -> None:
        issued = posting.participants.exclude(code="").exclude(link__kind=Link.Kind.PROLIFIC)
        rows = issued.values_list("code", "pk", "worker__name", "worker__external_id", STATUS, EARNS_REWARD)  # type: ignore[arg-type]
        self.holders = {code: Holder(*holder) for code, *holder in rows}
        # Of everyone, since it is those who got no code who have a reason to hand in another's.
        self.worker_ids = set(map(_plain, posting.participants.values_list("worker__external_id", flat=True)))
        # One wrong, missing or extra letter leaves a half of the code as it was.
        self.by_half = {half: code for code in self.holders for half in (code[:_HALF], code[-_HALF:])}
        shared = posting.links.exclude(completion_code="").values_list("completion_code", flat=True)
        self.shared = {tuple(_words(_plain(code))): code for code in shared}

    def codes_in(self, line: str) -> Iterator[tuple[Verdict, str]]:
        """Each code on the line, however it is spaced, quoted or surrounded by other columns."""
        words = _words(line)
        run = "".join(words)
        windows = (run[start : start + COMPLETION_CODE_LENGTH] for start in range(len(run)))
        exact = list(dict.fromkeys(window for window in windows if window in self.holders))
        for code in exact:
            yield Verdict.VALID, code
        for word in words:
            if word in self.worker_ids or any(code in word for code in exact):
                continue
            if nearest := self._one_letter_from(word):
                yield Verdict.MISTYPED, nearest
            elif _LIKE_A_CODE.fullmatch(word) and not word.isdigit() and (word,) not in self.shared:
                yield Verdict.UNKNOWN, word
        for parts, code in self.shared.items():
            if "".join(parts) == run or (parts and f" {' '.join(parts)} " in f" {' '.join(words)} "):
                yield Verdict.SHARED, code

    def ids_in(self, line: str) -> set[str]:
        cells = {cell.strip(" \"'") for cell in (*re.split(r"[,;\t]", line), *line.split())}
        return cells & self.worker_ids

    def _one_letter_from(self, word: str) -> str | None:
        for code in (self.by_half.get(word[:_HALF]), self.by_half.get(word[-_HALF:])):
            if code and len(word) <= len(code) + 1 and SequenceMatcher(None, word, code).ratio() >= 0.9:
                return code
        return None


def check_codes(work: Work, pasted: str) -> list[Finding]:
    """At least one finding for each line that isn't blank."""
    if len(pasted) > MOST_CHARACTERS:
        raise Refusal(f"Paste at most {MOST_CHARACTERS:,} characters at a time.")
    book = CodeBook(work.posting)
    findings: list[Finding] = []
    claims = []
    for number, text in enumerate(pasted.splitlines(), 1):
        line = _plain(text)
        if not _words(line):
            continue
        for verdict, code in list(book.codes_in(line)) or [(Verdict.UNKNOWN, "")]:
            if holder := book.holders.get(code):
                named = book.ids_in(line)
                is_own = _plain(holder.worker_id) in named
                if holder.status == Status.REJECTED:
                    verdict = Verdict.REJECTED
                elif named and not is_own:
                    verdict = Verdict.OTHER_WORKER
                elif not holder.has_finished:
                    verdict = Verdict.UNFINISHED
                else:
                    claims.append((not is_own, len(findings)))
            findings.append(Finding(number, text.strip()[:200], verdict, code, holder))
    # A line that names the code's owner comes before any that doesn't, wherever it stands.
    claimed: set[str] = set()
    for _, place in sorted(claims):
        finding = findings[place]
        if finding.code in claimed:
            findings[place] = finding._replace(verdict=Verdict.REPEATED)
        elif finding.verdict == Verdict.VALID:
            claimed.add(finding.code)
    done = work.dialogues_done({finding.holder.participant_id for finding in findings if finding.holder})
    return [it._replace(dialogues=done.get(it.holder.participant_id, 0)) if it.holder else it for it in findings]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper()


def _words(line: str) -> list[str]:
    """Japanese sets no space around a code, so a change of script ends a word too."""
    return re.findall(r"[A-Z0-9]+|[^\W_A-Z0-9]+", line)
