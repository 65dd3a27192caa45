"""Commands run in the test's own process. `Site` runs them as a user would."""

import io
import json

from django.core.management import call_command


def hatan(*args):
    """Returns what the command prints."""
    printed = io.StringIO()
    call_command(*map(str, args), stdout=printed, stderr=io.StringIO())
    return printed.getvalue()


def hatan_json(*args):
    return json.loads(hatan(*args, "--json"))
