"""The Quality tab: a round's practice, test and check dialogues."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from access.pages import render_page, researcher_page
from annotation.actions import exercises
from annotation.forms import RulesForm
from annotation.models import Exercise, Round
from annotation.queries.exercises import (
    askable_turns,
    exercises_of,
    is_free,
    opening,
    sources_for,
    suggest_dialogues,
    suggested_answers,
    votes_on,
)
from annotation.sql.standings import FLAGS
from core.errors import Refusal
from corpus.models import Corpus, Dialogue, Turn
from crowd.queries import flags
from taxonomy.answers import split_label
from taxonomy.scheme import Scheme

Kind = Exercise.Kind
FAIR_TEST_TURNS = 10
SECTIONS: dict[str, tuple[str, str]] = {
    Kind.PRACTICE: (
        "Practice",
        "Comes first. After each answer, the worker sees the acceptable ones and your feedback.",
    ),
    Kind.TEST: ("Qualification test", "Comes next. A worker below the pass mark is screened out."),
    Kind.CHECK: ("Hidden checks", "Mixed into the work, and look just like it. A worker meets each one only once."),
}


@researcher_page
def overview(request: HttpRequest, round_id: int) -> HttpResponse:
    round = get_object_or_404(Round, pk=round_id)
    initial = {"pass_mark": f"{round.pass_mark * 100:g}", "check_every": round.check_every}
    form = RulesForm(request.POST if request.method == "POST" else None, initial=initial)
    if not round.check_every:
        del form.fields["check_every"]
    if form.is_valid():
        rules = form.cleaned_data
        exercises.change_rules(round, pass_mark=rules["pass_mark"] / 100, check_every=rules.get("check_every"))
        messages.success(request, "Saved.")
        return redirect(request.path)
    listed = list(exercises_of(round).annotate(opening=opening("dialogue")))
    for exercise in listed:
        exercise.marked_turns = sum(bool(entry["accept"]) for entry in exercise.key)  # type: ignore[attr-defined]
    sections = [
        {"kind": kind, "heading": heading, "purpose": purpose, "exercises": [it for it in listed if it.kind == kind]}
        for kind, (heading, purpose) in SECTIONS.items()
    ]
    tested = sum(exercise.marked_turns for exercise in listed if exercise.kind == Kind.TEST)  # type: ignore[attr-defined]
    context = {
        "short_test": tested if tested < FAIR_TEST_TURNS else 0,
        "fair_test": FAIR_TEST_TURNS,
        "sections": sections,
        "form": form,
        "flags": (FLAGS | flags.FLAGS).items(),
    }
    return _render(request, round, "exercises", context, is_refused=form.is_bound)


@researcher_page
def pick(request: HttpRequest, round_id: int) -> HttpResponse:
    round = get_object_or_404(Round, pk=round_id)
    corpora, sources = list(Corpus.objects.all()), sources_for(round)
    corpus = next((it for it in corpora if str(it.pk) == request.GET.get("corpus")), round.corpus)
    source = next((it for it in sources if str(it.pk) == request.GET.get("source")), sources[0] if sources else None)
    dialogues = corpus.dialogues.filter(is_free(round, "pk")).order_by("id")
    if search := request.GET.get("search", "").strip()[:200]:
        said = Turn.objects.filter(dialogue=OuterRef("pk"), text__icontains=search)
        dialogues = dialogues.filter(Q(source_id__icontains=search) | Exists(said))
    page = Paginator(dialogues.annotate(opening=opening("pk")), 20).get_page(request.GET.get("page"))
    context = {"kind": _kind_in(request.GET), "corpora": corpora, "corpus": corpus, "search": search, "page": page}
    if source and "search" not in request.GET and "page" not in request.GET:
        context |= {"sources": sources, "source": source, "suggestions": suggest_dialogues(round, source)}
    return _render(request, round, "pick", context)


@researcher_page
def edit(request: HttpRequest, round_id: int, dialogue_id: int) -> HttpResponse:
    round = get_object_or_404(Round, pk=round_id)
    dialogue = get_object_or_404(Dialogue, pk=dialogue_id, corpus__is_hidden=False)
    exercise = round.exercises.filter(dialogue=dialogue).first()
    is_used = exercise is not None and exercise.assignments.exists()
    asked = [it["turn"] for it in exercise.key] if exercise and is_used else askable_turns(round, dialogue)
    refusal = None
    if request.method == "POST":
        kind = _kind_in(request.POST)
        answers = [
            {
                "turn": index,
                "accept": request.POST.getlist(f"accept-{index}"),
                "feedback": request.POST.get(f"feedback-{index}", "").replace("\r\n", "\n"),
            }
            for index in asked
        ]
        try:
            if "remove" in request.POST:
                exercises.remove_exercise(round, exercise.pk if exercise else 0)
            else:
                exercises.save_exercise(round, dialogue, kind, answers)
            return redirect("annotation:exercises", round_id)
        except Refusal as error:
            refusal = error
    elif exercise:
        kind, answers = exercise.kind, exercise.key
    else:
        kind, answers = _kind_in(request.GET), suggested_answers(round, dialogue)

    source, votes = votes_on(round, dialogue)
    given = {answer["turn"]: answer for answer in answers}
    keys = {index: _key(round.version.scheme, given.get(index, {}), votes.get(index, Counter())) for index in asked}
    context = {
        "dialogue": dialogue,
        "context": dialogue.context,
        "exercise": exercise,
        "is_used": is_used,
        "kind": kind,
        "kinds": [(Kind.PRACTICE, "Practice"), (Kind.TEST, "Test"), (Kind.CHECK, "Hidden check")],
        "source": source,
        "rows": [(turn, keys.get(turn.index)) for turn in dialogue.turns.order_by("index")],
        "refusal": refusal,
    }
    return _render(request, round, "exercise", context, is_refused=refusal is not None)


def _key(scheme: Scheme, answer: Mapping[str, Any], votes: Counter[str]) -> dict[str, Any]:
    by_code = Counter(code for label in votes.elements() for code in split_label(label))
    options = [
        {
            "code": category.code,
            "name": scheme.say(category.name),
            "is_ticked": category.code in answer.get("accept", ()),
            "votes": by_code[category.code],
        }
        for category in scheme.categories
    ]
    return {"options": options, "feedback": answer.get("feedback", "")}


def _kind_in(query: Mapping[str, Any]) -> str:
    return query["kind"] if query.get("kind") in Kind.values else Kind.CHECK


def _render(
    request: HttpRequest, round: Round, template: str, context: dict[str, Any], *, is_refused: bool = False
) -> HttpResponse:
    context |= {"round": round, "tab": "quality"}
    return render_page(
        request, f"annotation/{template}.html", f"Quality · {round}", context, 400 if is_refused else 200
    )
