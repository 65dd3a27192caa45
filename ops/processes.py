"""Runs Hatan's processes as children, starts one again if it dies, and takes them all down at the end."""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from core.errors import Refusal

WEB = "web"


def add_address_arguments(parser: CommandParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine can reach")


def listen(host: str, port: int) -> socket.socket:
    """Opens the port, and makes it the site's address unless HATAN_URL gives one."""
    if host not in settings.LOOPBACK and not settings.PUBLIC_URL:
        raise Refusal(
            "To serve other machines, set HATAN_URL to the address that they use, such as https://example.org"
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise Refusal(f"Can't listen on port {port} of {host}: {error}. Choose another with --port.") from error
    if not settings.PUBLIC_URL:
        os.environ["HATAN_URL"] = settings.SITE_URL = (
            f"http://{'[::1]' if ':' in host else host}:{listener.getsockname()[1]}"
        )
    return listener


def serve(listener: socket.socket) -> None:
    """With Redis, the Celery workers are processes of their own. Without it they are started here."""
    connection.close()
    commands = {WEB: ["-m", "ops.web", str(listener.fileno())]}
    if not settings.REDIS_URL:
        commands |= celery_commands("jobs", "chats")
    supervise(commands, listener.fileno())


def supervise(commands: Mapping[str, Sequence[str]], fd: int | None = None) -> None:
    """`commands` are arguments to Python, by name. The web server gets `fd`. Returns on SIGTERM or Ctrl-C."""
    if os.geteuid() == 0:
        print("Hatan is running as root. Give it a user of its own before others can reach it.", file=sys.stderr)
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    home = settings.PACKAGE_DIR.parent
    search_path = os.pathsep.join(filter(None, [str(home), os.environ.get("PYTHONPATH")]))

    def start(name: str) -> subprocess.Popen[bytes]:
        # Each child ends when this pipe closes, which also happens if this process is killed.
        return subprocess.Popen(
            [sys.executable, "-P", *commands[name]],
            stdin=subprocess.PIPE,
            cwd=home,  # Celery puts its working folder on the import path, where a user's corpus.py would be run
            env={**os.environ, "PYTHONPATH": search_path, "HATAN_DATA_DIR": str(settings.DATA_DIR)},
            pass_fds=[fd] if name == WEB and fd is not None else [],
            process_group=0,  # so that Ctrl-C reaches only this process
        )

    children = {name: start(name) for name in commands}
    try:
        while not stopping.wait(1):
            for name, child in children.items():
                if child.poll() is None:
                    continue
                if name == WEB and child.returncode > 0:
                    raise Refusal("The web server stopped. Its messages are above.")
                print(f"The {name} process ended with status {child.returncode}; starting it again.", file=sys.stderr)
                children[name] = start(name)
    finally:
        for child in children.values():
            child.communicate()


def celery_commands(*roles: str) -> dict[str, list[str]]:
    return {role: ["-m", "jobs.worker", role] for role in roles}
