"""From a round's notes to the taxonomy that grew from them, and back."""

from annotation.models import Round
from notes.models import Origin
from taxonomy.models import Version


def asks_why(round: Round) -> bool:
    """Whether its notes are what it is for."""
    return round.notes == Round.Notes.ONLY or (round.notes == Round.Notes.REQUIRED and round.version.is_breakdown)


def grown_version(round: Round) -> Version | None:
    """The newest version that has a category made from the round's notes: a published one, or else a draft."""
    keys = set(Origin.objects.filter(round=round).values_list("key", flat=True))
    if not keys:
        return None
    grown = [it for it in Version.objects.select_related("taxonomy").order_by("-pk") if keys & _note_keys(it)]
    return min(grown, key=lambda it: it.is_draft, default=None)


def rounds_behind(version: Version) -> list[int]:
    """The ids of the rounds whose notes the version's categories were made from."""
    return list(Origin.objects.filter(key__in=_note_keys(version)).values_list("round", flat=True))


def _note_keys(version: Version) -> set[str]:
    return {key for category in version.scheme.categories for key in category.from_notes}
