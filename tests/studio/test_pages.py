import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.models import Round
from corpus import queries as corpus_queries
from corpus.actions import split_corpus
from corpus.models import Corpus, Turn
from corpus.queries import Search, find_dialogues
from crowd.queries.links import main_link
from jobs.actions import enqueue
from jobs.models import Job
from notes.actions.drafts import draft_taxonomy
from taxonomy.actions import publish_version
from taxonomy.models import Version
from tests.notes.rounds import grouped_round
from tests.studio.helpers import finished_round, treat_as_large
from tests.support.study import ApiWorker, make_corpus, make_round, run_jobs

pytestmark = pytest.mark.django_db
MARKUP = "<img src=x onerror=alert(1)>"


def at(name, *args):
    return reverse(f"studio:{name}", args=args)


def values(holder, taxonomy="breakdown", **more):
    turns = f"{holder._meta.model_name}:{holder.pk}"
    version = Version.objects.named(taxonomy).pk
    return {"turns": turns, "version": version, "annotators": 2, "language": "en", "lease_minutes": 30} | more


def test_the_dashboard_leads_a_newcomer_to_the_first_round(researcher):
    assert "Import dialogues" in researcher.get("/admin/").text
    make_corpus()
    assert "Start a breakdown round" in researcher.get("/admin/").text


def test_the_dashboard_gives_each_round_its_agreement_and_next_action(researcher):
    def by_turn(turn):
        return "B" if turn["index"] == 2 else "NB"

    make_round("draft", open_now=False)
    make_round("idle")
    finished_round("lone", labels=[by_turn, by_turn])
    finished_round("errors", taxonomy="bu@1", source=finished_round("continued"), labels=["3"])
    run_jobs()
    page = researcher.get("/admin/")
    rows = {row["round"].name: row for row in page.context["rows"]}
    assert [(name, row["action"].text) for name, row in rows.items()] == [
        ("idle", "Hand out the link"),
        ("draft", "Check and open"),
        ("errors", "Next round with bu@2"),
        ("continued", "See the findings"),
        ("lone", "Label the errors"),
    ]
    assert rows["lone"]["headline"].value == 1
    assert ">undefined<" in page.text


def test_the_dashboard_shows_a_job_that_waits_or_failed(researcher):
    enqueue("split_corpus", "Split it", {"corpus_id": 0, "batches_before": 0})
    assert "Split it" in researcher.get("/admin/").text
    run_jobs()
    assert "has been deleted" in researcher.get("/admin/").text


def test_a_round_needs_no_name_and_opens_only_when_asked(researcher):
    corpus = make_corpus()
    researcher.post(at("new_round"), values(corpus))
    page = researcher.post(at("new_round"), values(corpus, open=""), follow=True)
    assert list(Round.objects.values_list("name", "state")) == [("breakdown-2", "open"), ("breakdown-1", "draft")]
    assert main_link(page.context["round"].posting).url in page.text
    assert "used before, in breakdown-1" in page.text


@pytest.mark.parametrize(
    "fault",
    [{"fixed_panel": "on", "dialogues_per_worker": 3}, {"stop_early": "nan"}, {"batch": 10**30}, {"previous": 10**30},
     {"barred": "x"}, {"barred": 10**30}, {"lease_minutes": 10**30}, {"turns": "corpus:0"}, {"version": "\0"}],
)  # fmt: skip
def test_a_refused_form_keeps_what_was_typed(researcher, fault):
    page = researcher.post(at("new_round"), values(make_corpus(), name="my pilot") | fault)
    assert page.status_code == 400
    assert 'value="my pilot"' in page.text and 'role="alert"' in page.text
    assert not Round.with_hidden.exists()


def test_the_form_says_what_it_would_make_without_making_it(researcher):
    corpus = make_corpus(dialogues=4)
    batch, _ = split_corpus(corpus, 2)
    first = finished_round(corpus=corpus, batch=batch)
    said = researcher.get(at("forecast"), values(corpus, batch=batch.pk, previous=first.pk)).text
    assert "<strong>4 turns</strong> in 2 dialogues, which makes 8 judgements" in said
    assert "Batch A was used before" in said and "The workers of first may join again" in said
    assert "already a round" in researcher.get(at("forecast"), values(corpus, name="first")).text
    assert Round.with_hidden.count() == 1


def test_an_error_taxonomy_starts_from_the_latest_breakdowns(researcher):
    source = finished_round(language="ja")
    form = researcher.get(at("new_round"), {"version": Version.objects.named("td").pk, "corpus": "²"}).context["form"]
    assert (form["turns"].value(), form["language"].value()) == (f"round:{source.pk}", "ja")


def test_a_big_round_is_made_by_a_job(researcher, monkeypatch):
    treat_as_large(monkeypatch, above=2)
    reply = researcher.post(at("new_round"), values(make_corpus()))
    assert reply.url == Job.objects.get().get_absolute_url()
    run_jobs()
    assert at("round", Round.objects.get().pk) in researcher.get(reply.url).text


def test_the_places_of_a_big_round_are_changed_by_a_job(researcher, monkeypatch):
    treat_as_large(monkeypatch, above=2)
    round = make_round(annotators=3)
    page = at("round_settings", round.pk)
    settings = {"name": "renamed", "annotators": 3, "language": "en", "lease_minutes": 5}
    assert researcher.post(page, settings).url == at("round", round.pk)
    assert "only go up" in researcher.post(page, settings | {"annotators": 2}).text

    reply = researcher.post(page, settings | {"annotators": 4, "language": "ja"})
    assert reply.url == Job.objects.get().get_absolute_url()
    researcher.post(page, settings | {"language": "ja", "lease_minutes": 7})
    run_jobs()
    round = Round.objects.named("renamed")
    assert (round.annotators, round.lease_minutes, round.posting.language) == (4, 7, "ja")
    assert set(round.tasks.values_list("places", "wanted")) == {(4, 4)}


def test_a_round_is_opened_changed_closed_and_deleted(researcher):
    round = make_round(open_now=False, fixed_panel=True)
    researcher.post(at("open_round", round.pk))
    settings = {"name": "renamed", "annotators": 4, "language": "ja", "lease_minutes": 5}
    researcher.post(at("round_settings", round.pk), settings)
    round = Round.objects.named("renamed")
    assert (round.state, round.annotators, round.fixed_panel, round.posting.language) == ("open", 4, True, "ja")
    assert "only go up" in researcher.post(at("round_settings", round.pk), settings | {"annotators": 3}).text
    assert "Reopen" in researcher.post(at("close_round", round.pk), follow=True).text
    researcher.post(at("delete_round", round.pk))
    assert not Round.with_hidden.exists()
    researcher.post(at("delete_corpus", round.corpus_id))
    assert not Corpus.with_hidden.exists()


def test_what_has_judgements_is_not_deleted(researcher):
    round = finished_round()
    assert at("delete_round", round.pk) not in researcher.get(at("round", round.pk)).text
    for url in (at("delete_round", round.pk), at("delete_corpus", round.corpus_id)):
        assert "be deleted" in researcher.post(url).text
    assert round.judgements.count() == 12


def test_the_overview_shows_progress_and_skips_but_no_link_to_a_reader(reader):
    round = make_round()
    worker = ApiWorker(round)
    worker.submit(worker.take())
    worker.post(f"assignments/{worker.take()['id']}/skip/", {"reason": MARKUP})
    page = reader.get(at("round", round.pk))
    assert (page.context["progress"].filled, page.context["workers"], page.context["at_work"]) == (1, 1, 1)
    assert "&lt;img src=x" in page.text and MARKUP not in page.text
    assert main_link(round.posting).code not in page.text


def test_dialogues_are_paged_and_searched(researcher):
    corpus = make_corpus(dialogues=60, subsets=("a", "b"))
    researcher.post(at("split", corpus.pk), {"count": 6, "seed": 0})

    def found(**query):
        return researcher.get(at("corpus", corpus.pk), query).context["found"]

    first = found()
    second = found(after=first.after)
    last = found(after=second.after)
    assert [it.source_id for page in (first, second, last) for it in page.dialogues] == [f"d{n:03}" for n in range(60)]
    assert first.before is last.after is None
    assert found(before=second.before) == first
    assert [it.excerpt for it in found(q="3 OF chat 41").dialogues] == ["Line 3 of chat 41"]
    assert [it.source_id for it in found(q="d007").dialogues] == ["d007"]
    assert [it.subset for it in found(system="b", batch="C").dialogues] == ["b"] * 5
    assert found(q="%").dialogues == []


def test_a_search_of_a_large_corpus_goes_part_by_part_and_misses_nothing(monkeypatch):
    monkeypatch.setattr(corpus_queries, "DIALOGUES_PER_SEARCH", 10)
    corpus = make_corpus(dialogues=30)
    pages = [find_dialogues(corpus, Search("9"))]
    while pages[-1].after:
        pages.append(find_dialogues(corpus, Search("9"), after=pages[-1].after))
    assert [[it.source_id for it in page.dialogues] for page in pages] == [["d009"], ["d019"], ["d029"]]
    assert [page.is_cut_short for page in pages] == [True, True, False]
    assert find_dialogues(corpus, Search("9"), before=pages[2].before) == pages[1]


def test_only_unused_batches_are_deleted(researcher):
    corpus = make_corpus()
    make_round(corpus=corpus, batch=split_corpus(corpus, 3)[1])
    researcher.post(at("delete_batches", corpus.pk))
    assert [batch.name for batch in corpus.batches.all()] == ["B"]


def test_a_dialogue_shows_the_counted_votes_of_every_round_as_text(researcher):
    source = finished_round(dialogues=1, labels=["B", lambda turn: {"labels": ["PB"], "comment": MARKUP}, "B", "NB"])
    finished_round("errors", taxonomy="integrated", source=source, labels=[lambda turn: {"labels": ["5", "10"]}])
    source.judgements.filter(label="NB").update(status="excluded")
    Turn.objects.update(text=MARKUP)
    page = researcher.get(at("dialogue", source.corpus.dialogues.get().pk)).text
    assert re.findall(r">(N?P?B × \d)<", page) == ["PB × 1", "B × 2"] * 2
    assert "5 Ignore question + 10 Unclear intention" in page
    assert MARKUP not in page


def test_no_page_runs_a_query_per_row(researcher):
    corpus = make_corpus(dialogues=3)
    first = finished_round(corpus=corpus, batch=split_corpus(corpus, 1)[0])
    urls = ["/admin/", at("corpora"), at("corpus", corpus.pk), at("round", first.pk), at("new_round")]
    urls += [at("dialogue", corpus.dialogues.first().pk), at("next_round", first.pk)]

    def queries():
        run_jobs()
        counts = {}
        for url in urls:
            with CaptureQueriesContext(connection) as captured:
                assert researcher.get(url).status_code == 200
            counts[url] = len(captured)
        return counts

    finished_round("errors", taxonomy="bu@1", source=first, labels=["1"])
    make_round("open")
    before = queries()
    for number in range(3):
        finished_round(f"errors-{number}", taxonomy="td@1", source=first, labels=["U1", "R1"])
        split_corpus(make_round(f"other-{number}").corpus, 3)
    assert queries() == before


def test_the_pages_lead_from_notes_to_a_round_on_their_taxonomy(researcher):
    round = grouped_round()
    ApiWorker(round, "another").finish("NB")
    Round.objects.filter(pk=round.pk).update(notes=Round.Notes.REQUIRED, state=Round.State.CLOSED)

    def next_action():
        return next(row["action"].text for row in researcher.get("/admin/").context["rows"] if row["round"] == round)

    assert next_action() == "Group the notes" and "Group the notes" in researcher.get(at("round", round.pk)).text
    draft = draft_taxonomy(round, "grown")
    overview = researcher.get(at("round", round.pk))
    assert "Check and publish" in overview.text
    assert overview.context["form"].initial["version"] == Version.objects.named("bu").pk

    version = publish_version(draft, "From notes")
    overview = researcher.get(at("round", round.pk))
    assert next_action() == "Label the errors" and "Find out why" not in overview.text
    assert overview.context["form"].initial.items() >= {"version": version.pk, "annotators": 3}.items()
    finished_round("later")
    assert (
        researcher.get(at("new_round"), {"version": version.pk}).context["form"].initial["turns"] == f"round:{round.pk}"
    )


def test_an_account_that_labels_has_a_way_back_and_a_worker_has_none(researcher):
    round = make_round()
    page = researcher.post(reverse("annotation:label", args=[round.pk]), follow=True)
    assert f'href="{at("round", round.pk)}" lang="en">Back to the round' in page.text
    assert "Back to the round" not in Client().get(page.request["PATH_INFO"]).text


@pytest.mark.parametrize("rows", ["judgement", "assignment"])
def test_a_listed_row_links_to_its_round_and_dialogue(researcher, rows):
    round = finished_round()
    page = researcher.get(reverse(f"admin:annotation_{rows}_changelist")).text
    assert at("round", round.pk) in page and at("dialogue", round.tasks.first().dialogue_id) in page


def test_a_system_that_is_registered_for_a_round_leads_back_to_it(researcher):
    round = finished_round()
    plan = reverse("model_annotators:new", args=[round.pk])
    register = f"{reverse('chat:new_system')}?round={round.pk}"
    assert register in researcher.get(plan).text and "Opening lines" not in researcher.get(register).text
    system = {"name": "mini", "url": "http://127.0.0.1:9/v1", "model": "m", "parameters": "{}", "timeout": 30}
    assert plan in researcher.post(register, system, follow=True).text


def test_findings_offer_what_would_tell_more(researcher):
    round = finished_round()
    findings = reverse("findings:round", args=[round.pk])
    page = researcher.get(findings).text
    assert "Find out why" in page and "Check a language model" not in page
    Round.objects.filter(pk=round.pk).update(selection={"sample": 2})
    make_round("errors", taxonomy="bu", source=round)
    page = researcher.get(findings).text
    assert "Find out why" not in page and "Check a language model" in page


def test_a_round_for_one_person_leads_to_findings_and_not_to_agreement(researcher):
    round = make_round(annotators=1, notes="required")
    assert "This round asks for them" in researcher.get(reverse("notes:round", args=[round.pk])).text
    alone = finished_round("alone", labels=["B"])
    run_jobs()
    report = researcher.get(reverse("agreement:report", args=[alone.pk])).text
    assert "no agreement to measure" in report and ">undefined<" not in report
    assert 'class="aside">Report' in report


def test_a_finished_error_round_leads_to_its_findings_and_to_a_revision(researcher):
    round = finished_round("errors", taxonomy="bu@1", source=finished_round(), labels=["3", "4"])
    run_jobs()
    assert "See the findings" in researcher.get(at("round", round.pk)).text
    assert "Revise the taxonomy" in researcher.get(reverse("agreement:report", args=[round.pk])).text


def test_unnamed_groups_are_pointed_out_before_they_become_categories(researcher):
    assert "groups have no name" in researcher.get(reverse("notes:taxonomy", args=[grouped_round().pk])).text


def test_a_round_on_a_revised_taxonomy_follows_its_last_round(researcher):
    last = finished_round("errors", taxonomy="bu@1", source=finished_round(), labels=["3"])
    finished_round("elsewhere")
    old, new = (Version.objects.named(name).pk for name in ("bu@1", "bu"))
    assert researcher.get(at("new_round"), {"version": new}).url == at("next_round", last.pk)
    assert researcher.get(at("new_round"), {"version": old}).status_code == 200
