from typing import Any

from django.db import connection

from core.command import HatanCommand
from ops.processes import celery_commands, supervise


class Command(HatanCommand):
    help = "Run the Celery workers. Any number of machines may."
    roles = ["jobs", "chats"]

    def handle(self, *args: Any, **options: Any) -> None:
        connection.close()
        supervise(celery_commands(*self.roles))
