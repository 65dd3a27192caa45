"""Which note is in which group, as it is stored, and the changes that a researcher makes to it by hand."""

from collections.abc import Collection
from typing import Any, Self

import msgspec
from msgspec import Struct, field

from core.errors import NotFound, Refusal
from taxonomy.checks import printable

NAME_LENGTH, DEFINITION_LENGTH, MOST_GROUPS = 100, 2000, 150
GRAINS = range(-2, 3)


class Group(Struct, kw_only=True, omit_defaults=True):
    id: int
    name: str = ""
    definition: str = ""
    name_by: str = ""  # the model that wrote it, until a person changes it
    definition_by: str = ""
    written_from: list[int] = field(default_factory=list)  # the notes that the model was sent
    is_shaped: bool = False  # by a merge or a split

    @property
    def is_kept(self) -> bool:
        """Grouping again leaves its notes where they are."""
        return bool(self.name or self.definition or self.is_shaped)


class Layout(Struct, kw_only=True):
    groups: list[Group] = field(default_factory=list)
    seats: dict[int, int] = field(default_factory=dict)  # each note's group; an excluded note keeps its own
    placed: set[int] = field(default_factory=set)  # the notes that a person put where they are
    grain: int = 0
    seed: int = 0
    spread: float = 1.0  # at which the groups were found, and at which new notes join them
    last_id: int = 0

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Self:
        return msgspec.convert(stored, cls, str_keys=True)

    def stored(self) -> dict[str, Any]:
        return msgspec.to_builtins(self, str_keys=True, order="deterministic")

    def group(self, id: int) -> Group:
        for group in self.groups:
            if group.id == id:
                return group
        raise NotFound(f"There is no group {id}. It may have been merged or grouped again.")

    def named(self, name: str) -> Group | None:
        wanted = clean_name(name).casefold()
        return next((group for group in self.groups if group.name and group.name.casefold() == wanted), None)

    def add_group(self, after: Group | None = None) -> Group:
        if len(self.groups) >= MOST_GROUPS:
            raise Refusal(f"There can be up to {MOST_GROUPS} groups. Merge some first.")
        self.last_id += 1
        group = Group(id=self.last_id)
        self.groups.insert(self.groups.index(after) + 1 if after else len(self.groups), group)
        return group

    def place(self, notes: Collection[int], group: Group) -> None:
        self.seats |= dict.fromkeys(notes, group.id)
        self.placed.update(notes)

    def describe(self, group: Group, name: str | None = None, definition: str | None = None, by: str = "") -> None:
        """None leaves a text as it is. `by` names the model that wrote them."""
        if name is not None and (name := clean_name(name)) != group.name:
            if self.named(name) not in (None, group):
                raise Refusal(f"There is already a group named “{name}”. Merge the two, or choose another name.")
            group.name, group.name_by = name, by
        if definition is not None and (definition := clean_definition(definition)) != group.definition:
            group.definition, group.definition_by = definition, by

    def merge(self, groups: Collection[Group], into: Group) -> None:
        """`into` keeps its name and definition, or takes the first that the others have."""
        others = {group.id: group for group in groups if group is not into}
        if not others:
            raise Refusal("Choose at least two groups to merge.")
        for other in others.values():
            if not into.name:
                into.name, into.name_by = other.name, other.name_by
            if not into.definition:
                into.definition, into.definition_by = other.definition, other.definition_by
            into.written_from += other.written_from
        into.is_shaped = True
        self.seats = {note: into.id if seat in others else seat for note, seat in self.seats.items()}
        self.groups = [group for group in self.groups if group.id not in others]

    def remove(self, group: Group) -> None:
        """Its notes are then in no group."""
        self.forget([note for note, seat in self.seats.items() if seat == group.id])
        self.groups.remove(group)

    def forget(self, notes: Collection[int]) -> None:
        for note in notes:
            self.seats.pop(note, None)
        self.placed.difference_update(notes)

    def drop_empty_groups(self) -> None:
        used = set(self.seats.values())
        self.groups = [group for group in self.groups if group.id in used or group.name]

    def way_back(self, earlier: "Layout") -> dict[str, Any]:
        """What `go_back` needs to restore `earlier`. Of the notes it holds only those that differ."""
        notes = {note for note, _ in self.seats.items() ^ earlier.seats.items()} | (self.placed ^ earlier.placed)
        seats = {note: earlier.seats[note] for note in notes if note in earlier.seats}
        part = msgspec.structs.replace(earlier, seats=seats, placed=earlier.placed & notes)
        return {"notes": sorted(notes), "layout": part.stored()}

    def go_back(self, way: dict[str, Any]) -> "Layout":
        part, notes = Layout.load(way["layout"]), set(way["notes"])
        part.seats |= {note: seat for note, seat in self.seats.items() if note not in notes}
        part.placed |= self.placed - notes
        part.last_id = self.last_id  # so that a page left open never takes a new group for an old one
        return part


def clean_name(name: str) -> str:
    if len(name := " ".join(printable(name).split())) > NAME_LENGTH:
        raise Refusal(f"A group's name holds up to {NAME_LENGTH} characters.")
    return name


def clean_definition(definition: str) -> str:
    if len(definition := printable(definition).replace("\r\n", "\n").strip()) > DEFINITION_LENGTH:
        raise Refusal(f"A group's definition holds up to {DEFINITION_LENGTH:,} characters.")
    return definition
