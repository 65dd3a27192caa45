import pytest

from annotation.models import Assignment, Judgement
from tests.support.study import ApiWorker, make_round

JUDGEMENTS, ASSIGNMENTS = "/admin/annotation/judgement/", "/admin/annotation/assignment/"


@pytest.fixture
def worker(db):
    ApiWorker(make_round("other", dialogues=1), "bob").finish()
    worker = ApiWorker(make_round(), "ann")
    worker.finish(lambda turn: {"labels": ["B"], "comment": f"odd {turn['text']}"})
    return worker


def found(client, path, **query):
    return len(client.get(path, query).context["cl"].result_list)


def test_the_lists_are_searched_and_filtered(researcher, worker, django_assert_max_num_queries):
    name = worker.participant.worker.name
    with django_assert_max_num_queries(18):
        assert found(researcher, JUDGEMENTS) == 8
    assert [found(researcher, JUDGEMENTS, q=q) for q in (name, "d000", "ODD line 2", "ann")] == [6, 4, 3, 0]
    assert [found(researcher, ASSIGNMENTS, q=q) for q in ("", name, "d001")] == [4, 3, 1]
    assert [found(researcher, path, round="other") for path in (JUDGEMENTS, ASSIGNMENTS)] == [2, 1]


def test_nobody_changes_a_row_and_readers_see_none(admin_client, reader, worker):
    for path, row in ((JUDGEMENTS, Judgement.objects.last()), (ASSIGNMENTS, Assignment.objects.last())):
        assert "d00" in admin_client.get(f"{path}{row.pk}/change/").text
        for action, status in ((f"{row.pk}/change/", 403), (f"{row.pk}/delete/", 404), ("add/", 404)):
            assert admin_client.post(path + action, {"label": "NB", "post": "yes"}).status_code == status
        assert reader.get(path).status_code == reader.get(f"{path}{row.pk}/change/").status_code == 403


def test_a_researcher_who_labels_sees_no_answer_on_a_dialogue_still_to_label(researcher, worker):
    researcher.post(f"/admin/rounds/{worker.participant.posting.round.pk}/label/")
    assert found(researcher, JUDGEMENTS) == 2
