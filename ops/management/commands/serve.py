from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from core.command import HatanCommand
from ops import processes


class Command(HatanCommand):
    help = "Serve the site. Without REDIS_URL, this also runs the background jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        processes.add_address_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        listener = processes.listen(options["host"], options["port"])
        self.stdout.write(f"Hatan is at {settings.SITE_URL}/ with its data in {settings.DATA_DIR}")
        if not User.objects.exists():
            self.stdout.write("Nobody can sign in yet. Make an account with: hatan user add NAME --role admin")
        self.stdout.flush()
        processes.serve(listener)
