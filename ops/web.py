"""The web server process, gunicorn, on a socket that `hatan serve` opened: `python -m ops.web FD`."""

import gc
import os
import select
import signal
import sys
import threading
from importlib import import_module
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.workers.gthread import ThreadWorker

from ops.transfers import WebThreads

# What most pages of results need. Loaded before the fork, it takes 0.2 s once instead of in each process's first view.
_ARRAYS = ("numpy", "scipy.special", "scipy.sparse")
# These take too long for the start, and a site that only workers visit never needs them.
_STATISTICS = ("statsmodels.stats.inter_rater", "statsmodels.stats.multitest")


class WebProcess(ThreadWorker):
    """Once any of them has served an admin page, each loads `_STATISTICS` in the background."""

    admin_seen = os.pipe()  # made before the fork, and never read, so that one byte tells every process

    def init_process(self) -> None:
        self.has_seen_admin = False
        threading.Thread(target=self._load_statistics, daemon=True).start()
        super().init_process()

    def handle_request(self, request: Any, connection: Any) -> Any:
        keep_alive = super().handle_request(request, connection)
        if not self.has_seen_admin and "/admin/" in request.path:
            self.has_seen_admin = True
            os.write(self.admin_seen[1], b".")
        return keep_alive

    def _load_statistics(self) -> None:
        select.select([self.admin_seen[0]], [], [])
        for name in _STATISTICS:
            import_module(name)

    def get_thread_pool(self) -> WebThreads:
        return WebThreads(self.cfg.threads)


class WebServer(BaseApplication):
    def __init__(self, fd: int) -> None:
        self.fd = fd
        super().__init__()

    def load_config(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        for name, value in {
            "bind": f"fd://{self.fd}",
            "workers": int(os.environ.get("HATAN_WEB_PROCESSES") or min(max(cores, 2), 8)),
            "worker_class": WebProcess,
            "threads": int(os.environ.get("HATAN_WEB_THREADS") or 4),
            "worker_connections": 2000,
            "keepalive": 75,
            "graceful_timeout": 5,
            "preload_app": True,
            "loglevel": "warning",
            "control_socket_disable": True,
        }.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from django.core.wsgi import get_wsgi_application
        from django.urls import reverse

        gc.disable()  # as in hatan/__main__.py
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hatan.settings")
        application = get_wsgi_application()
        reverse("healthz")  # loads every view once, before the fork, instead of in each process's first request
        for name in _ARRAYS:
            import_module(name)
        gc.freeze()
        gc.enable()
        return application


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    WebServer(int(sys.argv[1])).run()
