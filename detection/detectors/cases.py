"""All that a detector is given about a turn. A case holds no later turn, so no detector can look ahead."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

REMEMBERED_LINES = 40
READ_CHARACTERS = 1000


class Line(NamedTuple):
    number: int  # the turn's index
    is_system: bool
    text: str
    is_call: bool = False  # it only calls tools, and `text` is the calls


class Exchange(NamedTuple):
    prompt: str  # the user's latest turn
    reply: str


@dataclass(frozen=True, slots=True)
class Case:
    """One system turn, and the dialogue before it."""

    dialogue: int
    number: int
    text: str
    before: tuple[Line, ...]
    is_call: bool = False

    def earlier(self, *, system: bool) -> list[str]:
        """What one speaker has said, the latest first."""
        return [line.text for line in reversed(self.before) if line.is_system == system]

    @property
    def prompt(self) -> str:
        """The user's latest turn."""
        return next((line.text for line in reversed(self.before) if not line.is_system), "")

    @property
    def is_opening(self) -> bool:
        return all(line.is_system for line in self.before)

    def exchanges(self, most: int) -> list[Exchange]:
        """The system's last turns in order, ending with this one."""
        earlier, prompt = [], ""
        for line in self.before:
            if line.is_system:
                earlier.append(Exchange(prompt, line.text))
            else:
                prompt = line.text
        return [*earlier, Exchange(prompt, self.text)][-most:]


def cases_of(dialogue: int, lines: Sequence[Line]) -> Iterator[Case]:
    """A case for each system turn, opening turns included. What came before is what the user saw, without calls."""
    before: deque[Line] = deque(maxlen=REMEMBERED_LINES)
    for line in lines:
        text = line.text[:READ_CHARACTERS]
        if line.is_system:
            yield Case(dialogue, line.number, text, tuple(before), line.is_call)
        if not line.is_call:
            before.append(line._replace(text=text))
