from django.apps import AppConfig


class CollectionConfig(AppConfig):
    name = "collection"

    def ready(self) -> None:
        from chat.signals import finding_uses
        from collection.queries import uses_of_system

        finding_uses.connect(uses_of_system)
