"""A round's report as a release has it."""

from agreement.models import Report
from agreement.report import Reading
from agreement.wording import Json
from exchange.exports import Export
from exchange.queries import dialogues_of, pseudonyms


class PublicReading(Reading):
    """Annotators have the pseudonyms of the data files, and only the release's own dialogues are listed."""

    def __init__(self, report: Report, export: Export) -> None:
        super().__init__(report, export.threshold)
        self.export, self.names = export, pseudonyms(report.round)

    def annotators(self) -> list[Json]:
        return self._renamed(super().annotators())

    def excluded(self) -> list[Json]:
        return self._renamed(super().excluded())

    def all_turns(self) -> list[Json]:
        released = set(dialogues_of(self.export).values_list("source_id", flat=True))
        return [turn for turn in super().all_turns() if turn["dialogue"] in released]

    def _renamed(self, rows: list[Json]) -> list[Json]:
        return [row | {"name": self.names.get(row["id"], row["name"])} for row in rows]
