"""A round's exercises, and the dialogues that would make good ones, going by other rounds' votes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum, When

from annotation.models import Assignment, Exercise, Judgement, Round, Target, Task
from core.errors import NotFound, Refusal
from corpus.models import Corpus, Dialogue, Turn
from corpus.queries import system_replies
from taxonomy.answers import split_label
from taxonomy.scheme import Scheme

Key = list[dict[str, Any]]
FEWEST_VOTES = 3
COVERAGE = 0.85  # the share of earlier votes that the acceptable answers must hold
_TASKS_LOOKED_AT = 150
_SCATTERED = F("id") * 7919 % 10007  # an import keeps each system's dialogues together
_SUGGESTIONS = 8
_OPENINGS = 10
_JAPANESE = re.compile(r"[\u3041-\u30ff\u4e00-\u9fff]")  # kana and kanji
Tallies = dict[int, Counter[str]]  # votes for each label, by turn index


def exercises_of(round: Round) -> QuerySet[Exercise]:
    """Each with its `tries`, and the `marks` that they earned `out_of` how many."""
    return (
        round.exercises.select_related("dialogue__corpus")
        .annotate(tries=Count("assignments__marks"), marks=Sum("assignments__marks"), out_of=Sum("assignments__out_of"))
        .order_by("id")
    )


def dialogue_named(round: Round, source_id: str, corpus_name: str | None = None) -> Dialogue:
    corpus = Corpus.objects.named(corpus_name) if corpus_name else round.corpus
    if dialogue := corpus.dialogues.filter(source_id=source_id).first():
        return dialogue
    raise NotFound(f"The corpus {corpus} has no dialogue {source_id!r}.")


def askable_turns(round: Round, dialogue: Dialogue) -> list[int]:
    """The indexes of the turns that this dialogue has, or had, as work here. For any other, the system's replies."""
    replaced = round.exercises.filter(dialogue=dialogue).values_list("replaced_turns", flat=True).first()
    turn_ids = (
        replaced
        or list(Target.objects.filter(task__round=round, task__dialogue=dialogue).values_list("turn", flat=True))
        or [turn_id for _, turn_id in system_replies(Dialogue.objects.filter(pk=dialogue.pk))]
    )
    return list(dialogue.turns.filter(pk__in=turn_ids).order_by("index").values_list("index", flat=True))


class Suggestion(NamedTuple):
    dialogue: Dialogue
    answers: Key  # for the clear turns
    turns: int
    source: Round

    @property
    def is_simulated(self) -> bool:
        return self.source.origin == Round.Origin.SIMULATED


def clear_answers(scheme: Scheme, votes: Counter[str]) -> list[str]:
    """The codes of the one or two labels that hold nearly all votes. None if they don't, or lie apart on a scale."""
    if votes.total() < FEWEST_VOTES:
        return []
    for size in (1, 2):
        top = votes.most_common(size)
        if sum(count for _, count in top) >= COVERAGE * votes.total() and top[-1][1] > 1:
            chosen = {code for label, _ in top for code in split_label(label)}
            places = [place for place, code in enumerate(scheme.codes) if code in chosen]
            is_split = scheme.ordered and places[-1] - places[0] >= len(places)
            return [] if is_split or len(places) == len(scheme.codes) else [scheme.codes[place] for place in places]
    return []


def voted_rounds(round: Round) -> QuerySet[Round]:
    """Other rounds with votes under this version: first real votes, then the same corpus, then larger panels."""
    has_votes = Exists(Judgement.objects.filter(round=OuterRef("pk")))
    return (
        Round.objects.filter(has_votes, version=round.version_id)
        .exclude(pk=round.pk)
        .order_by(
            Case(When(origin=Round.Origin.SIMULATED, then=1), default=0),
            Case(When(corpus=round.corpus_id, then=0), default=1),
            "-annotators",
            "-id",
        )
    )


def sources_for(round: Round) -> list[Round]:
    """`voted_rounds`, with those first that have dialogues in the round's language."""
    language = language_of(round)
    return sorted(voted_rounds(round), key=lambda source: language not in _languages_in(source))


def language_of(round: Round) -> str:
    """Its dialogues' language. Where they have both, that of the workers' page."""
    found = _languages_in(round)
    return found.pop() if len(found) == 1 else round.posting.language


def _languages_in(round: Round) -> set[str]:
    """Going by a few dialogues from each end, since an import keeps each set together."""
    openings = round.tasks.annotate(opening=opening("dialogue")).values_list("opening", flat=True)
    return {_language(text) for order in ("id", "-id") for text in openings.order_by(order)[:_OPENINGS] if text}


def _language(text: str) -> str:
    return "ja" if _JAPANESE.search(text) else "en"


def voted_round(round: Round, name: str | None) -> Round:
    if source := next((it for it in sources_for(round) if name in (None, "", it.name)), None):
        return source
    raise Refusal(f"There is no other round{f' named {name!r}' if name else ''} with votes under {round.version}.")


def is_free(round: Round, dialogue_field: str) -> Q:
    """A filter for dialogues that are no exercise in the round yet, and that no worker has had there."""
    had = round.tasks.filter(Exists(Assignment.objects.filter(task=OuterRef("pk")))).values("dialogue")
    return ~Q(**{f"{dialogue_field}__in": had}) & ~Q(**{f"{dialogue_field}__in": round.exercises.values("dialogue")})


def opening(dialogue_field: str) -> Subquery:
    """The user's first words, which tell dialogues apart better than a system's greeting."""
    said = Turn.objects.filter(dialogue=OuterRef(dialogue_field), speaker=Turn.Speaker.USER)
    return Subquery(said.order_by("index").values("text")[:1])


def suggest_dialogues(round: Round, source: Round) -> list[Suggestion]:
    """First those in the round's language, then those that one answer throughout would fail, then the clearest."""
    free = source.tasks.filter(is_free(round, "dialogue"))
    if source.origin == Round.Origin.WORKERS:
        free = free.filter(counted__gte=FEWEST_VOTES)
    scheme = round.version.scheme
    accepts = {
        dialogue_id: _accepts(scheme, tallies)
        for dialogue_id, tallies in _tallies(
            free.order_by(_SCATTERED).values_list("pk", flat=True)[:_TASKS_LOOKED_AT]
        ).items()
    }

    dialogues: Any = Dialogue.objects.select_related("corpus").annotate(opening=opening("pk")).in_bulk(accepts)
    language = language_of(round)

    def merit(dialogue_id: int) -> tuple[bool, int, int]:
        clear = accepts[dialogue_id].values()
        best_constant = max(Counter(code for codes in clear for code in codes).values(), default=0)
        return _language(dialogues[dialogue_id].opening or "") == language, len(clear) - best_constant, len(clear)

    best = sorted(filter(accepts.get, accepts), key=merit, reverse=True)[:_SUGGESTIONS]
    turns = dict(source.tasks.filter(dialogue__in=best).values_list("dialogue").annotate(Count("targets")))
    return [Suggestion(dialogues[pk], _answers(accepts[pk], accepts[pk]), turns[pk], source) for pk in best]


def votes_on(round: Round, dialogue: Dialogue) -> tuple[Round | None, Tallies]:
    """The most fitting other round that labelled this dialogue, and its votes."""
    labelled = Judgement.objects.filter(target__task=OuterRef("pk"), status=Judgement.Status.COUNTED)
    tasks = dict(Task.objects.filter(Exists(labelled), dialogue=dialogue).values_list("round", "pk"))
    source = voted_rounds(round).filter(pk__in=tasks).first()
    return (source, _tallies([tasks[source.pk]])[dialogue.pk]) if source else (None, {})


def suggested_answers(round: Round, dialogue: Dialogue) -> Key:
    accepts = _accepts(round.version.scheme, votes_on(round, dialogue)[1])
    return _answers(accepts, askable_turns(round, dialogue))


def needed_answers(round: Round, dialogue: Dialogue) -> Key:
    """For a caller who gave none."""
    if answers := suggested_answers(round, dialogue):
        return answers
    raise Refusal(f"No other round has clear votes on {dialogue}, so give the acceptable answers yourself.")


def _answers(accepts: dict[int, list[str]], turns: Iterable[int]) -> Key:
    return [{"turn": index, "accept": accepts[index]} for index in turns if index in accepts]


def _accepts(scheme: Scheme, tallies: Tallies) -> dict[int, list[str]]:
    return {index: codes for index, votes in sorted(tallies.items()) if (codes := clear_answers(scheme, votes))}


def _tallies(task_ids: Iterable[int]) -> dict[int, Tallies]:
    """By dialogue id."""
    counted = Judgement.objects.filter(target__task__in=list(task_ids), status=Judgement.Status.COUNTED)
    tallies: dict[int, Tallies] = defaultdict(lambda: defaultdict(Counter))
    rows = counted.values_list("target__turn__dialogue", "target__turn__index", "label").annotate(Count("id"))
    for dialogue_id, index, label, votes in sorted(rows):
        tallies[dialogue_id][index][label] = votes
    return tallies
