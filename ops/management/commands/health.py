from contextlib import nullcontext
from typing import Any

import httpx
from django.core.management.base import CommandParser

from core.command import HatanCommand
from core.errors import Refusal
from jobs import pulse

ROLES = {"worker": ["jobs", "chats"], "beat": ["beat"]}


class Command(HatanCommand):
    help = "Exit with status 0 if that process on this machine is doing its work."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("process", choices=["web", *ROLES])
        parser.add_argument("--port", type=int, default=8000, help="the web server's; default: 8000")

    def site(self, action: str) -> Any:
        """A health check changes nothing."""
        return nullcontext()

    def handle(self, *args: Any, **options: Any) -> None:
        if options["process"] == "web":
            try:
                httpx.get(f"http://127.0.0.1:{options['port']}/healthz", trust_env=False).raise_for_status()
            except httpx.HTTPError as error:
                raise Refusal(f"The web server is not healthy: {error}") from error
        for role in ROLES.get(options["process"], []):
            if not pulse.is_alive(role):
                raise Refusal(f"The {role} process has shown no sign of life for {pulse.STALE_SECONDS} seconds.")
        self.stdout.write("ok")
