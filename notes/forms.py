from typing import TYPE_CHECKING, Any

from django import forms

from core.fields import NAME_LENGTH
from taxonomy.models import BREAKDOWN, Version

if TYPE_CHECKING:
    from notes.grouping import Grouping


class DraftForm(forms.Form):
    groups = forms.TypedMultipleChoiceField(
        coerce=int,
        error_messages={
            "required": "Tick at least one group.",
            "invalid_choice": "The groups have changed since you opened this page. Check them and try again.",
        },
    )
    name = forms.CharField(max_length=NAME_LENGTH, required=False)
    add_to = forms.TypedChoiceField(label="Taxonomy", coerce=int, required=False)

    def __init__(self, grouping: "Grouping", data: Any, suggested_name: str) -> None:
        ids = [id for id, summary in grouping.summaries.items() if summary.notes]
        super().__init__(data, initial={"groups": ids, "name": suggested_name})
        fields: dict[str, Any] = self.fields
        fields["groups"].choices = [(id, id) for id in ids]
        fields["add_to"].choices = [(version.pk, str(version)) for version in _versions_to_add_to()]


def _versions_to_add_to() -> list[Version]:
    """Each draft, and the latest version of each taxonomy that has none."""
    drafts = list(Version.objects.drafts().defer("content"))
    drafted = {draft.taxonomy_id for draft in drafts}
    latest: dict[int, Version] = {}
    for version in Version.objects.published().defer("content").exclude(taxonomy__in=drafted):
        latest.setdefault(version.taxonomy_id, version)
    return [version for version in [*drafts, *latest.values()] if version.taxonomy.name != BREAKDOWN]
