"""The choices for a new round: from the round before it, or from the names in a command or a request."""

import re
from itertools import count
from typing import Any

from django.db.models import QuerySet
from django.utils.text import capfirst

from annotation.models import Round
from annotation.queries.rounds import has_work
from core.errors import Refusal
from core.fields import NAME_LENGTH
from corpus.models import Batch, Corpus
from corpus.queries import batch_named
from studio.selections import HELP
from taxonomy.models import Version

Choices = dict[str, Any]
CHANGEABLE = ("name", *Round.SETTINGS)


def next_choices(last: Round) -> dict[str, Any]:
    """Arguments for `plan_round`: the settings of `last`, with the newest version and the next batch."""
    source = next_source(last)
    return {name: getattr(last, name) for name in Round.SETTINGS} | {
        "name": free_name(last.name),
        "version": Version.objects.named(last.version.taxonomy.name),
        "corpus": last.corpus,
        "source": source,
        "batch": next_batch(last) if source == last.source else source and source.batch,
        "tool_calls": last.tool_calls,
        "selection": last.selection | ({"seed": last.chosen.seed + 1} if last.chosen.sample else {}),
        "target_rule": last.target_rule,
        # Only leaving out a flow that was there is a choice to keep.
        "uses_flow": last.uses_flow or last.version.scheme.flow is None,
        "language": last.posting.language,
        "barred": list(barred_rounds(last)),
        "previous": last,
    }


def next_source(last: Round) -> Round | None:
    """Where its breakdown round had only one batch: a later one, on a batch that this taxonomy has not had."""
    if not (last.source and last.source.batch):
        return last.source
    used = last.corpus.rounds.filter(version__taxonomy=last.version.taxonomy_id).exclude(batch=None).values("batch")
    breakdowns = last.corpus.rounds.filter(
        version=last.source.version_id, state=Round.State.CLOSED, batch__isnull=False
    )
    return breakdowns.exclude(batch__in=used).order_by("batch").first() or last.source


def repeats_batch(last: Round, choices: Choices) -> bool:
    """Whether the next round must take the same batch, since no other has breakdown votes yet."""
    return bool(last.source and last.source.batch and choices["source"] == last.source)


def next_batch(last: Round) -> Batch | None:
    """The next that this taxonomy has not been used on. When all have been, they come round again."""
    if last.batch is None:
        return None
    batches = list(last.corpus.batches.all())
    after = batches.index(last.batch) + 1
    in_turn = batches[after:] + batches[:after]
    if last.source and last.source.batch:
        return last.batch  # the other batches have no breakdown votes there
    used = set(last.corpus.rounds.filter(version__taxonomy=last.version.taxonomy_id).values_list("batch", flat=True))
    return next((batch for batch in in_turn if batch.pk not in used), in_turn[0])


def free_name(like: str) -> str:
    """After `pilot` comes `pilot-2`, and after `bu-09` comes `bu-10`. Names that are taken are passed over."""
    numbered = re.fullmatch(r"(.*[-_ ])(\d{1,3})", like)
    stem, digits = numbered.groups() if numbered else (f"{like}-", "1")
    stem = stem[: NAME_LENGTH - 5]
    taken = set(Round.objects.filter(name__startswith=stem).values_list("name", flat=True))
    names = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    return next(name for name in names if name not in taken)


def first_name(version: Version) -> str:
    """For a round that was given none: `bu-1`, `bu-2` and so on."""
    return free_name(f"{version.taxonomy.name}-0")


def settings_from(named: Choices) -> Choices:
    """Arguments for `change_round`. `barred` is a list of rounds' names, and what `named` lacks stays."""
    given = {name: named[name] for name in (*CHANGEABLE, "language") if name in named}
    if "barred" in named:
        given["barred"] = [Round.objects.named(name) for name in named["barred"]]
    return given


def choices_from(named: Choices, inherited: Choices) -> Choices:
    """Arguments for `plan_round`: `inherited`, with what `named` says instead.

    Besides the settings, `named` may have `taxonomy`, `corpus` or `from_round`, `batch`, `target_rule`, `tool_calls`
    and `open`. Any field of a selection replaces the inherited selection whole.
    """
    choices = inherited | _turns(named, inherited) | settings_from(named) | {"open_now": named.get("open", False)}
    if "tool_calls" in named:
        choices["tool_calls"] = named["tool_calls"]
    if selection := {name: named[name] for name in HELP if name in named}:
        choices["selection"] = selection
    if "taxonomy" in named:
        choices["version"] = Version.objects.named(named["taxonomy"])
    return choices


def _turns(named: Choices, inherited: Choices) -> Choices:
    turns: Choices = {}
    if "corpus" in named and "from_round" in named:
        raise Refusal("Give either corpus or from_round. A round's turns come from one of them.")
    if "corpus" in named:
        turns = {"corpus": Corpus.objects.named(named["corpus"]), "source": None, "target_rule": ""}
    elif "from_round" in named:
        source = Round.objects.named(named["from_round"])
        turns = {"corpus": source.corpus, "source": source} | ({"batch": source.batch} if source.batch else {})
    corpus = (inherited | turns).get("corpus")
    if corpus and ("batch" in named or corpus != inherited.get("corpus")):
        turns["batch"] = batch_named(corpus, named["batch"]) if named.get("batch") else None
    if "target_rule" in named:
        turns["target_rule"] = named["target_rule"]
    return turns


def is_under_way(round: Round) -> bool:
    """Whether workers have taken dialogues in it, or could at any moment."""
    return round.state == Round.State.OPEN or has_work(round)


def barred_rounds(round: Round) -> QuerySet[Round]:
    return Round.objects.filter(posting__in=round.posting.barred.all()).order_by("pk")


def settings_in_words(round: Round) -> list[tuple[str, str]]:
    """(label, value) of each setting that is in force."""
    names = Round.SETTINGS if round.origin != Round.Origin.IMPORTED else ("annotators",)
    words = []
    for name in filter(round.offers, names):
        field: Any = Round._meta.get_field(name)
        value = getattr(round, name)
        if isinstance(value, bool):
            text = "Yes" if value else "No" if name == "uses_flow" else ""
        elif field.choices:
            text = "" if value == field.default else dict(field.choices)[value]
        else:
            text = "" if value is None else f"{value:,}"
        if name == "annotators" and (
            round.stop_early or round.overlap is not None or round.origin == Round.Origin.IMPORTED
        ):
            text = f"Up to {text}"
        if text:
            words.append((str(capfirst(field.verbose_name)), text))
    return words
