"""What the readers of one import share: what the user said, and what they have found so far."""

from copy import copy

from core.errors import Refusal
from exchange.mapping import FieldMap, Found
from exchange.options import Options
from exchange.records import quoted
from exchange.words import ASSISTANT, ROLE_OF, SYSTEM, Labels, keyword, role_of

_OF_DIALOGUES = ("messages", "id", "subset", "context", "user", "reply")


class Reading:
    def __init__(self, options: Options, labels: Labels) -> None:
        self.options, self.labels = options, labels
        self.map, self.speakers = FieldMap(options.map), parse_speakers(options.speakers)
        self.maps_messages = any(entry.partition("=")[0] not in _OF_DIALOGUES for entry in self.map.entries)
        self.notes: list[str] = []
        self.fields: list[Found] = []  # of the first file that has any to choose from, or of the one that is refused
        self.file = ""  # that is being read
        self.with_assistant: set[str] = set()  # the files in which the role system is a prompt
        self.with_system_replies: set[str] = set()
        self.exports: set[str] = set()  # the tables that Hatan wrote
        self.table_owners: dict[str, str] = {}  # by table: whose its labels are, if several tables hold one dialogue
        self.counted_orders: set[str] = set()  # the files in which even a small number gives a row's place
        self.chat_logs = False  # a table has a language model's replies
        self.other_label = ""  # the first on a message that is not of the taxonomy, with its place
        self.has_message_labels = False

    def role(self, word: str) -> str:
        role = (self.speakers and self.speakers.get(keyword(word[:100]))) or role_of(word)
        if role == ASSISTANT:
            self.with_assistant.add(self.file)
        return role

    def system_is_bot(self, file: str) -> bool:
        """Known only once the whole file has been read."""
        return file not in self.with_assistant and file in self.with_system_replies

    @property
    def unmapped(self) -> "Reading":
        """For messages that have the usual names whatever the file's are, since a reader or an API made them."""
        if not self.maps_messages:
            return self
        reading = copy(self)
        reading.map, reading.maps_messages = FieldMap(), False
        return reading

    def note(self, text: str) -> None:
        if text not in self.notes and len(self.notes) < 50:
            self.notes.append(text)


def parse_speakers(text: str) -> dict[str, str]:
    speakers = {}
    for entry in filter(str.strip, text.split(",")):
        word, _, role = entry.rpartition("=")
        if not keyword(word) or keyword(role) not in (*ROLE_OF, "prompt"):
            raise Refusal(f"{quoted(entry)} is not WORD=user, WORD=assistant, WORD=tool or WORD=prompt (--speakers).")
        known = ROLE_OF.get(keyword(role), "prompt")
        speakers[keyword(word)] = ASSISTANT if known == SYSTEM else known
    return speakers
