from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from core.setup import ensure_database


class Command(createsuperuser.Command):
    help = "Make an admin with a password of your choice. `hatan user add` generates one instead."

    def execute(self, *args: Any, **options: Any) -> str | None:
        ensure_database()
        return super().execute(*args, **options)
