from typing import Any

from django.apps import AppConfig

from crowd.signals import workers_changed


class NotesConfig(AppConfig):
    name = "notes"

    def ready(self) -> None:
        workers_changed.connect(forget_erased)


def forget_erased(posting_ids: list[int], erased: bool, **signal: Any) -> None:
    from notes.actions.reading import forget_erased_notes

    if erased:
        forget_erased_notes(posting_ids)
