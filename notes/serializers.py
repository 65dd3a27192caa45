from typing import Any

from rest_framework import serializers

from access.policy import LARGEST_ID, PageQuery
from access.serializers import Input
from notes.layout import DEFINITION_LENGTH, GRAINS, NAME_LENGTH
from notes.queries import NoteRow


def _id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=LARGEST_ID, **options)


class NoteAddressSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    dialogue = serializers.CharField()
    turn = serializers.IntegerField()
    annotator = serializers.CharField(allow_null=True, help_text="Null for an anonymous vote.")


class NoteSerializer(NoteAddressSerializer):
    """Its context has the round's `layout`."""

    text = serializers.CharField()
    group = serializers.SerializerMethodField()
    placed = serializers.SerializerMethodField(help_text="A person put it in its group.")

    def get_fields(self) -> dict[str, Any]:
        # Declared here, since a serializer has a `label` of its own.
        return super().get_fields() | {"label": serializers.CharField(allow_null=True)}

    def get_group(self, note: NoteRow) -> int | None:
        return self.context["layout"].seats.get(note.id)

    def get_placed(self, note: NoteRow) -> bool:
        return note.id in self.context["layout"].placed


class CategoryNoteSerializer(NoteAddressSerializer):
    round = serializers.CharField()
    text = serializers.CharField()


class CategoryNotesSerializer(serializers.Serializer):
    notes = CategoryNoteSerializer(many=True, help_text="Those that still count, the most typical first.")


class NotePageSerializer(serializers.Serializer):
    next = serializers.CharField(allow_null=True, help_text="The next page's URL, or null on the last.")
    results = NoteSerializer(many=True)


class NoteGroupSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="summary.group.id")
    name = serializers.CharField(source="summary.group.name", help_text="Empty until it is named.")
    definition = serializers.CharField(source="summary.group.definition")
    name_by = serializers.CharField(source="summary.group.name_by", help_text="The model that wrote it, or empty.")
    definition_by = serializers.CharField(source="summary.group.definition_by")
    words = serializers.ListField(source="summary.words", child=serializers.CharField(), help_text="Its telling words.")
    placed = serializers.IntegerField(source="summary.placed", help_text="How many of its notes a person placed.")
    notes = NoteAddressSerializer(many=True, help_text="The most typical first.")


class NoteCurveSerializer(serializers.Serializer):
    notes = serializers.IntegerField()
    found_at = serializers.ListField(
        child=serializers.IntegerField(), help_text="How many notes had come in when each group got its third."
    )
    found_lately = serializers.IntegerField(help_text="The groups that the last quarter of the notes brought.")


class NoteBoardSerializer(serializers.Serializer):
    revision = serializers.IntegerField(source="board.revision")
    grain = serializers.IntegerField(source="grouping.layout.grain")
    seed = serializers.IntegerField(source="grouping.layout.seed")
    groups = NoteGroupSerializer(many=True)
    waiting = serializers.ListField(
        source="grouping.waiting", child=serializers.IntegerField(), help_text="The notes that are in no group."
    )
    curve = NoteCurveSerializer(source="grouping.curve")


class NoteSuggestionSerializer(serializers.Serializer):
    note = serializers.IntegerField()
    group = serializers.IntegerField()
    second = serializers.IntegerField(help_text="The next best group.")
    margin = serializers.FloatField(help_text="How far the best is ahead. The lower, the less certain.")


class NoteSuggestionsSerializer(serializers.Serializer):
    suggestions = NoteSuggestionSerializer(many=True, help_text="For each note not placed, the least certain first.")


class NoteChangeSerializer(serializers.Serializer):
    message = serializers.CharField()
    group = serializers.IntegerField(allow_null=True, help_text="The group that the change made or was about.")


class NoteFilter(Input):
    search = serializers.CharField(required=False, allow_blank=True, max_length=200, help_text="Words that it has.")
    group = _id(required=False)

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"label": serializers.CharField(required=False, allow_blank=True)}


class NoteQuery(NoteFilter, PageQuery):
    pass


class GroupingRequest(Input):
    grain = serializers.IntegerField(
        required=False, min_value=GRAINS[0], max_value=GRAINS[-1], help_text="Higher gives finer groups. Usually 0."
    )
    seed = serializers.IntegerField(required=False, min_value=0, max_value=2**32 - 1)


class BoardSeen(Input):
    seen = _id(required=False, help_text="The `revision` that you read. The change is refused if it has moved on.")


class Regrouping(GroupingRequest, BoardSeen):
    pass


class ChosenNotes(Input):
    notes = serializers.ListField(child=_id(), max_length=100_000)


class NotePlacing(ChosenNotes):
    group = _id(required=False)
    name = serializers.CharField(
        required=False, max_length=NAME_LENGTH, help_text="Instead of `group`. A group is made if none has this name."
    )


class GroupDescription(Input):
    name = serializers.CharField(required=False, allow_blank=True, max_length=NAME_LENGTH)
    definition = serializers.CharField(required=False, allow_blank=True, max_length=DEFINITION_LENGTH)


class ChosenGroupDescription(GroupDescription):
    group = _id()


class ChosenGroup(BoardSeen):
    group = _id()


class GroupMerging(BoardSeen):
    groups = serializers.ListField(child=_id(), min_length=1, max_length=200)
    into = _id(help_text="The group that stays.")


class NamingRequest(Input):
    system = serializers.CharField(help_text="The chat system to ask.")


class DraftRequest(Input):
    name = serializers.CharField(required=False, help_text="Of a new taxonomy.")
    add_to = serializers.CharField(
        required=False, help_text="Instead of `name`: a version, such as `bu` or `bu@draft`."
    )
    groups = serializers.ListField(child=_id(), required=False, max_length=200, help_text="All, unless given.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("name" in given) == ("add_to" in given):
            raise serializers.ValidationError("Give either `name` or `add_to`.")
        return given
