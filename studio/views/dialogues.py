"""One dialogue, with every round's votes beside its turns."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import F, Q, Value
from django.db.models.functions import Coalesce, NullIf
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from access.models import can_change
from access.pages import admin_page, render_page
from agreement.models import Review
from annotation.actions.corrections import record_seen
from annotation.models import Judgement, Note, Round, Target
from annotation.queries.team import dialogues_to_label
from corpus.fields import field_order, field_text, flat_fields, is_filterable
from corpus.forms import SearchForm, search_query
from corpus.models import Dialogue, Turn
from corpus.queries import neighbour
from taxonomy.answers import split_label

TURNS_PER_PAGE = 100


class Vote(NamedTuple):
    label: str
    voter: str
    comment: str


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
    notes: list[Vote]  # those that came with no label
    settled: str


@admin_page
def detail(request: HttpRequest, dialogue_id: int) -> HttpResponse:
    dialogue = get_object_or_404(Dialogue.objects.select_related("corpus"), pk=dialogue_id, corpus__is_hidden=False)
    page = Paginator(dialogue.turns.order_by("index"), TURNS_PER_PAGE).get_page(request.GET.get("page"))
    is_to_label = dialogues_to_label(request.user).filter(dialogue=dialogue).exists()
    tallies = {} if is_to_label else _tallies(dialogue, list(page), shows_invitees=can_change(request.user))
    if tallies:
        record_seen(request.user, [dialogue.pk])
    search = SearchForm(request.GET).read()
    fields = sorted(flat_fields(dialogue.extra).items(), key=lambda it: field_order(it[0]))
    context = {
        "dialogue": dialogue,
        "corpus": dialogue.corpus,
        "context": dialogue.context,
        "fields": [(name, text, is_filterable(name, it)) for name, it in fields if (text := field_text(it))],
        "batches": dialogue.batches.all(),
        "page": page,
        "rows": [(turn, tallies.get(turn.pk, [])) for turn in page],
        "is_to_label": is_to_label,
        "query": search_query(search),
        "earlier": neighbour(dialogue, search, is_later=False),
        "later": neighbour(dialogue, search, is_later=True),
    }
    return render_page(request, "studio/dialogue.html", dialogue.source_id, context)


def _tallies(dialogue: Dialogue, turns: list[Turn], *, shows_invitees: bool) -> dict[int, list[Tally]]:
    """By turn id, the oldest round first. An invitee's name is personal data, so readers get their pseudonym."""
    rounds = Round.objects.filter(tasks__dialogue=dialogue).select_related("version__taxonomy").in_bulk()
    targets = Target.objects.filter(turn__in=turns, task__round__in=list(rounds))
    counted = Q(target__in=targets, status=Judgement.Status.COUNTED)
    name: Any = F("participant__worker__name")
    if shows_invitees:
        name = Coalesce(NullIf("participant__link__invitee", Value("")), name)
    votes: dict[int, list[Vote]] = defaultdict(list)
    judgements = Judgement.objects.filter(counted).order_by("pk").annotate(voter=name)
    for it in judgements.only("target", "label", "comment").prefetch_related("corrections"):
        earlier = [correction.label for correction in it.corrections.all() if correction.label != it.label]
        voter = (it.voter or "anonymous") + (f" (corrected from {earlier[-1]})" if earlier else "")
        votes[it.target_id].append(Vote(it.label, voter, it.comment))
    notes = defaultdict(list)
    for target_id, voter, text in Note.objects.filter(counted).order_by("pk").values_list("target", name, "text"):
        notes[target_id].append(Vote("", voter or "anonymous", text))
    settled = dict(Review.objects.filter(target__in=targets).values_list("target", "label"))
    tallies: dict[int, list[Tally]] = defaultdict(list)
    for pk, turn_id, round_id in targets.order_by("task__round_id").values_list("pk", "turn", "task__round"):
        if votes[pk] or notes[pk]:
            round = rounds[round_id]
            tallies[turn_id].append(Tally(round, _answers(round, votes[pk]), notes[pk], settled.get(pk, "")))
    return tallies


def _answers(round: Round, votes: list[Vote]) -> list[Answer]:
    """In the version's order where that means something, and otherwise the most voted first."""
    scheme = round.version.scheme
    answers: dict[str, Answer] = {}
    for label, voter, comment in votes:
        if label not in answers:
            codes = split_label(label)
            answers[label] = Answer(codes, " + ".join(scheme.caption(scheme.category(code)) for code in codes))
        answers[label].voters.append(voter)
        if comment:
            answers[label].comments.append(comment)
    in_order = sorted(answers.values(), key=lambda answer: scheme.codes.index(answer.codes[0]))
    return in_order if scheme.ordered else sorted(in_order, key=lambda answer: -len(answer.voters))
