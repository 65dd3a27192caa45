"""Notes are people's answers, so an account that also labels must not be swayed by them unnoticed."""

from annotation.actions.corrections import record_seen
from annotation.queries.team import Account, dialogues_to_label
from core.bulk import in_chunks
from notes.queries import IDS_PER_QUERY, NoteRow


def show_notes(viewer: Account, notes: list[NoteRow]) -> list[NoteRow]:
    """Leaves out those on dialogues that the viewer has yet to label, and records that they saw the others."""
    hidden = set(dialogues_to_label(viewer))
    for chunk in in_chunks({note.dialogue_id for note in notes} - hidden, IDS_PER_QUERY):
        record_seen(viewer, chunk)
    return [note for note in notes if note.dialogue_id not in hidden]
