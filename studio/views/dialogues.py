"""One dialogue, with every round's votes beside its turns."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from access.pages import admin_page, render_page
from agreement.models import Review
from annotation.models import Judgement, Round, Target
from corpus.fields import field_text, flat_fields, is_filterable
from corpus.forms import SearchForm, search_query
from corpus.models import Dialogue, Turn
from corpus.queries import neighbour
from taxonomy.answers import split_label

TURNS_PER_PAGE = 100


@dataclass
class Answer:
    """One label, and those who gave it on one turn."""

    codes: list[str]
    caption: str
    voters: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


@dataclass
class Tally:
    """One round's counted votes on one turn."""

    round: Round
    answers: list[Answer]
    settled: str


@admin_page
def detail(request: HttpRequest, dialogue_id: int) -> HttpResponse:
    dialogue = get_object_or_404(Dialogue.objects.select_related("corpus"), pk=dialogue_id, corpus__is_hidden=False)
    page = Paginator(dialogue.turns.order_by("index"), TURNS_PER_PAGE).get_page(request.GET.get("page"))
    tallies = _tallies(dialogue, list(page))
    search = SearchForm(request.GET).read()
    fields = sorted(flat_fields(dialogue.extra).items())
    context = {
        "dialogue": dialogue,
        "corpus": dialogue.corpus,
        "context": dialogue.context,
        "fields": [(name, text, is_filterable(name, it)) for name, it in fields if (text := field_text(it))],
        "batches": dialogue.batches.all(),
        "page": page,
        "rows": [(turn, tallies[turn.pk]) for turn in page],
        "query": search_query(search),
        "earlier": neighbour(dialogue, search, is_later=False),
        "later": neighbour(dialogue, search, is_later=True),
    }
    return render_page(request, "studio/dialogue.html", dialogue.source_id, context)


def _tallies(dialogue: Dialogue, turns: list[Turn]) -> dict[int, list[Tally]]:
    """By turn id, the oldest round first."""
    rounds = Round.objects.filter(tasks__dialogue=dialogue).select_related("version__taxonomy").in_bulk()
    targets = Target.objects.filter(turn__in=turns, task__round__in=list(rounds))
    votes: dict[int, list[Any]] = defaultdict(list)
    judgements = Judgement.objects.filter(target__in=targets, status=Judgement.Status.COUNTED).order_by("pk")
    for target_id, *vote in judgements.values_list("target", "label", "participant__worker__name", "comment"):
        votes[target_id].append(vote)
    settled = dict(Review.objects.filter(target__in=targets).values_list("target", "label"))
    tallies: dict[int, list[Tally]] = defaultdict(list)
    for target_id, turn_id, round_id in targets.order_by("task__round_id").values_list("pk", "turn", "task__round"):
        if votes[target_id]:
            round = rounds[round_id]
            tallies[turn_id].append(Tally(round, _answers(round, votes[target_id]), settled.get(target_id, "")))
    return tallies


def _answers(round: Round, votes: list[Any]) -> list[Answer]:
    """In the version's order where that means something, and otherwise the most voted first."""
    scheme = round.version.scheme
    answers: dict[str, Answer] = {}
    for label, voter, comment in votes:
        if label not in answers:
            codes = split_label(label)
            answers[label] = Answer(codes, " + ".join(scheme.caption(scheme.category(code)) for code in codes))
        answers[label].voters.append(voter or "anonymous")
        if comment:
            answers[label].comments.append(comment)
    in_order = sorted(answers.values(), key=lambda answer: scheme.codes.index(answer.codes[0]))
    return in_order if scheme.ordered else sorted(in_order, key=lambda answer: -len(answer.voters))
