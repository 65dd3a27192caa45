"""The web server process, gunicorn, on a socket that `hatan serve` opened: `python -m ops.web FD`."""

import gc
import os
import signal
import sys
import threading
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.workers.gthread import ThreadWorker

from ops.transfers import WebThreads


class WebProcess(ThreadWorker):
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

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hatan.settings")
        application = get_wsgi_application()
        reverse("healthz")  # loads every view once, before the fork, instead of in each process's first request
        gc.freeze()
        return application


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    WebServer(int(sys.argv[1])).run()
