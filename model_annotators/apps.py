from typing import Any

from django.apps import AppConfig


class ModelAnnotatorsConfig(AppConfig):
    name = "model_annotators"

    def ready(self) -> None:
        from chat.signals import finding_uses
        from exchange.signals import release_basis, release_files
        from jobs.signals import housekeeping
        from model_annotators import exports

        finding_uses.connect(uses_of_system)
        housekeeping.connect(discard_leftovers)
        release_files.connect(exports.write_release_files)
        release_basis.connect(exports.release_basis)


def uses_of_system(**signal: Any) -> Any:
    from model_annotators import queries

    return queries.uses_of_system(signal["system"])


def discard_leftovers(**signal: Any) -> None:
    from model_annotators.actions import labels

    labels.discard_leftovers()
