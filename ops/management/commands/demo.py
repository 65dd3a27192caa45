from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import CommandParser

from access.actions import add_account, reset_password
from access.addresses import site_is_local
from access.models import Role
from core.command import HatanCommand
from core.errors import Refusal
from core.tables import aligned
from corpus.models import Corpus
from crowd.queries.links import main_link
from ops import processes
from ops.demo import study
from ops.demo.logs import compose_logs, save_logs

ACCOUNT = "demo"


class Command(HatanCommand):
    help = "Serve a sample study on this machine, and print a login and worker links."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument(
            "--save-logs", type=Path, metavar="FILE", help="only write the invented assistant's logs, as JSON Lines"
        )

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.needs_site = not options.get("save_logs")
        return super().execute(*args, **options)

    def site(self, action: str) -> Any:
        if not self.needs_site:
            return nullcontext()
        if not site_is_local():
            raise Refusal(
                f"The demo is for this machine only, but HATAN_URL is {settings.SITE_URL}. Use `hatan serve`."
            )
        return super().site(action)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["save_logs"]:
            return self._save_logs(options["save_logs"])
        listener = processes.listen("127.0.0.1", options["port"])
        notes = []
        if not Corpus.with_hidden.exists():
            self.stderr.write("Building the sample study…", style_func=str)
            study.build_study()
        if study.is_built():
            notes.append("The sample's dialogues are model-written. Its votes, notes and model labels are simulated.")
        else:
            # Simulated rounds could never be deleted, and would show in the study's history.
            notes.append("This site holds a study of your own, so the sample was not added.")
            notes.append("To see the sample, set HATAN_DATA_DIR to a new folder.")
        login, note = _login()
        links = [
            (f"Worker link ({round})", link.url)
            for round in study.rounds_to_try()
            if (link := main_link(round.posting))
        ]
        # Without `reverse`, which would import every view and delay the start by half a second.
        pages = [("All rounds", f"{settings.SITE_URL}/admin/")]
        if round := study.findings_round():
            pages.insert(0, ("Findings", f"{settings.SITE_URL}/admin/rounds/{round.pk}/findings/"))
        self.stdout.write("\n" + aligned([*pages, *login, *links]) + "\n\n")
        self.stdout.write("\n".join([*notes, note, f"The data is in {settings.DATA_DIR}. Stop with Ctrl+C."]))
        self.stdout.flush()
        processes.serve(listener)

    def _save_logs(self, path: Path) -> None:
        logs = compose_logs()
        try:
            save_logs(logs, path)
        except FileExistsError:
            raise Refusal(f"{path} exists already. Choose another name.") from None
        self.stdout.write(f"Wrote {len(logs)} model-written dialogues to {path}.")


def _login() -> tuple[list[tuple[str, str]], str]:
    """The rows to print, and what was done to the accounts."""
    user = User.objects.filter(username=ACCOUNT).first()
    is_another_site = not study.is_built() and User.objects.exclude(username=ACCOUNT).exists()
    if is_another_site or (user and not user.is_active):
        return [], "No account was added or changed. Sign in with your own."
    if user:
        password, note = reset_password(user), f"The account {ACCOUNT} was given a new password."
    else:
        password, note = add_account(ACCOUNT, Role.ADMIN)[1], f"The admin account {ACCOUNT} was added."
    return [("Username", ACCOUNT), ("Password", password)], note
