from pathlib import Path
from typing import Any

from django.apps import AppConfig

from exchange.signals import release_basis, release_files


class FindingsConfig(AppConfig):
    name = "findings"

    def ready(self) -> None:
        release_files.connect(add_to_release)
        release_basis.connect(basis_of_release)


def add_to_release(round: Any, folder: Path, **signal: Any) -> dict[str, str]:
    from findings.output.files import write_for_release

    return write_for_release(round, folder)


def basis_of_release(round: Any, **signal: Any) -> str:
    from findings.queries import basis_of

    return basis_of(round)
