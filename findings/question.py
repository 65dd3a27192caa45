"""What a researcher asks of a round's votes."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.models import Round

SYSTEM = "subset"
# The @ keeps these apart from a corpus's own fields, and may be left out where there is no field of that name.
POSITION, BEFORE, ALL = "@position", "@before", "@all"
SLICES = {SYSTEM: "System", POSITION: "Position in the dialogue", BEFORE: "What came before", ALL: "Nothing"}
EVERYTHING = "All turns"  # the name of a group that has no other
NO_PAIRS = "@none"
DEFAULT_MARGIN = 3.0

VOTES, FINAL, MODEL = "votes", "final", "model"
BASES = {VOTES: "people's votes", FINAL: "final labels", MODEL: "the model's labels"}


@dataclass(frozen=True)
class Question:
    round: Round
    by: str = ""  # with none, by system, or by nothing where two rounds are compared
    where: Sequence[str] = ()  # each is FIELD=VALUE
    pair_by: str = ""  # with none, dialogues that open with the same prompt are paired
    against: Round | None = None
    model: str = ""
    margin: float = DEFAULT_MARGIN  # in points

    @property
    def rounds(self) -> list[Round]:
        return [self.round, self.against] if self.against else [self.round]
