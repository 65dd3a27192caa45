"""Which objects of world.py stand behind the parameters of a URL."""

import re

from tests.support.audiences import app_says
from tests.support.study import answers_for


def path_arguments(world, name, route):
    """Real objects for the parameters of a route such as `admin/rounds/<int:round_id>/`."""
    round = world.breakdown if name.startswith("detection:") or "release" in name else world.round
    posting = (world.collection if "v1/collections/" in route else round).posting
    link = posting.links.filter(kind="prolific" if "approvals" in route else "link").first()
    participant = posting.participants.filter(worker__source="link").earliest("id")
    names = {
        "corpora": world.corpus.name, "rounds": round.name, "collections": world.collection.name,
        "systems": "bot", "taxonomies": "errors@draft" if name == "taxonomy:api_publish" else "errors",
    }  # fmt: skip
    known = {
        "name": next((it for kind, it in names.items() if f"v1/{kind}/" in route), None),
        "batch": world.batch.name,
        "source_id": world.dialogue.source_id,
        "file": "confusion.csv",
        "code": world.link.code,
        "assignment_id": world.assignment["id"],
        "chat_id": world.chat.pk,
        "collection_id": world.collection.pk,
        "corpus_id": world.corpus.pk,
        "dialogue_id": world.dialogue.pk,
        "link_id": link.pk,
        "exercise_id": world.exercise.pk,
        "job_id": (world.upload_job if "/import/" in route else world.failed_job).pk,
        "participant_id": participant.pk,
        "worker_id": participant.pk,
        "payout_id": posting.payouts.values_list("pk", flat=True).first(),
        "posting_id": world.round.posting_id,
        "review_id": world.review.pk,
        "round_id": round.pk,
        "run_id": world.run.pk,
        "system_id": world.collection.systems.get().pk,
        "target_id": world.target.pk,
        "taxonomy_id": world.version.taxonomy_id,
        "token_id": world.token.pk,
        "user_id": world.account.pk,
        "version_id": world.draft.pk,
    } | app_says("path_arguments", world, name)
    return {key: known[key] for key in re.findall(r"<\w+:(\w+)>", route)}


def query_arguments(world, name):
    """For the URLs that do nothing without a query. A page's POST sends it as the form too."""
    first, second = world.round.posting.participants.filter(judgements__status="counted").distinct()[:2]
    needed = {
        "agreement:cell agreement:api_cell": {"row": "1", "column": "2"},
        "agreement:pair agreement:api_pair": {"first": first.worker.name, "second": second.worker.name},
        "agreement:compare agreement:api_comparison": {"before": world.flow_round.name},
        "crowd:revoke": {"link": world.link.pk},
        "crowd:payout": {"payout": world.round.posting.payouts.get().pk},
    }
    return app_says("query_arguments", world, name) or next(
        (query for names, query in needed.items() if name in names.split()), {}
    )


def json_body(world, name):
    """For the workers' calls, which check the body before the token."""
    return app_says("json_body", world, name) or {
        "annotation:submit": {"answers": answers_for(world.assignment, "1")},
        "annotation:skip": {"reason": "broken"},
        "annotation:correct": {"answers": []},
        "crowd:consent": {"agree": True},
        "crowd:questions": {"answers": {}},
        "collection:work_message": {"position": 2, "text": "Hello"},
    }.get(name)
