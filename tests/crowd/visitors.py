"""Workers who come in by any kind of link, through the worker API."""

from datetime import timedelta

from django.test import Client

from access.models import digest_of
from crowd.models import Participant
from crowd.queries.workers import participant_in, people_of
from tests.crowd.fake_prolific import ids_of
from tests.support.study import ApiWorker

DEVICE, OTHER_DEVICE = "the first browser's secret", "another browser's secret"


def knock(link, worker="", **body):
    body = {"code": link.code, "worker": worker} | body
    return Client().post("/api/v1/work/join/", body, content_type="application/json")


def from_prolific(number):
    ids = ids_of(number)
    return {"worker": ids["PROLIFIC_PID"], "study": ids["STUDY_ID"], "session": ids["SESSION_ID"]}


class Visitor(ApiWorker):
    def __init__(self, link, worker="", **body):
        joined = knock(link, worker, **body)
        assert joined.status_code == 200, joined.content
        self.token, self.is_trusted = joined.json()["token"], joined.json()["trusted"]
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})
        self.participant = Participant.objects.get(tickets__digest=digest_of(self.token))

    def consent(self, agree=True, **body):
        return self.post("consent/", {"agree": agree, **body}).json()

    def skip(self):
        return self.post(f"assignments/{self.take()['id']}/skip/").json()

    def label(self, dialogues, label="NB"):
        for _ in range(dialogues):
            assert self.submit(self.take(), label).status_code == 200

    def row(self):
        return Participant.objects.get(pk=self.participant.pk)

    def person(self, work):
        return people_of(work, [participant_in(work.posting, self.participant.pk)])[0]

    def took(self, minutes):
        """Moves their work into the past, as though it had taken this long."""
        row, span = self.row(), timedelta(minutes=minutes)
        Participant.objects.filter(pk=row.pk).update(joined_at=row.finished_at - span)
        for assignment in (assignments := list(row.assignments.all())):
            assignment.leased_at = assignment.finished_at - span / len(assignments)
            assignment.save()
