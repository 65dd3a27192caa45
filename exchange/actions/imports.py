"""Importing, for the command, the upload page and the REST API alike."""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agreement.wording import amount
from annotation.models import Round
from core.fields import check_name
from core.progress import Progress, no_progress
from corpus.models import Corpus
from exchange.actions.plans import Plan, make_plan
from exchange.actions.staging import Overtaken, store
from exchange.contents import Contents, read_path, version_named
from exchange.records import Options
from taxonomy.answers import split_label

SAMPLE_TURNS = 8


@dataclass
class Imported:
    corpus: Corpus
    round: Round | None  # where the files held labels
    summary: dict[str, Any]  # JSON, whose "message" says what was done


def import_path(path: Path | str, name: str, *, progress: Progress = no_progress, **options: Any) -> Imported:
    """Imports a file, a folder or a zip, all or nothing. `options` are the fields of `Options`."""
    given = checked_options(name=name, **options)
    with _without_garbage_collection():
        contents = read_path(Path(path), given, progress)
        plan = make_plan(contents, given)
        try:
            corpus, rounds = store(plan, progress)
        except Overtaken:
            # Most likely the same import was started twice, and the other has done the work.
            plan = make_plan(contents, given)
            corpus, rounds = store(plan, progress)
        return Imported(corpus, rounds[-1] if rounds else None, _summary(contents, plan, done=True))


def preview_path(path: Path, name: str, *, progress: Progress = no_progress, **options: Any) -> dict[str, Any]:
    """What `import_path` would do, or the refusal that it would give."""
    given = checked_options(name=name, **options)
    with _without_garbage_collection():
        contents = read_path(path, given, progress)
        return _summary(contents, make_plan(contents, given), done=False) | {"sample": _sample(contents)}


def checked_options(**options: Any) -> Options:
    given = Options(**options)
    check_name(given.name, "corpus")
    check_name(given.round or given.name, "round")
    if given.taxonomy:
        version_named(given.taxonomy)
    return given


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Reading makes millions of objects and no cycles, so each collection would only walk them all again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _summary(contents: Contents, plan: Plan, *, done: bool) -> dict[str, Any]:
    rounds: list[dict[str, Any]] = []
    for planned in plan.rounds:
        tally = Counter(vote.label for panel in planned.panels for vote in panel.votes)
        labels = dict.fromkeys(planned.version.scheme.codes, 0)
        for label, votes in tally.items():
            labels |= {code: labels[code] + votes for code in split_label(label)}
        annotators = Counter(vote.annotator for panel in planned.panels for vote in panel.votes)
        anonymous = annotators.pop("", 0)
        rounds.append(
            {
                "name": planned.name,
                "is_new": not planned.existing,
                "taxonomy": str(planned.version),
                "simulated": planned.origin == Round.Origin.SIMULATED,
                "items": len(planned.panels),
                "judgements": tally.total(),
                "judgements_known": planned.known_votes,
                "annotators": len(annotators),
                "anonymous": anonymous,
                "labels": [{"code": code, "votes": votes} for code, votes in labels.items()],
            }
        )
    subsets = Counter(dialogue.subset for dialogue in plan.new_dialogues if dialogue.subset)
    summary = {
        "corpus": plan.name,
        "is_new": plan.corpus is None,
        "files": contents.files,
        "dialogues": len(plan.new_dialogues),
        "dialogues_known": len(contents.dialogues) - len(plan.new_dialogues),
        "turns": sum(len(dialogue.turns) for dialogue in plan.new_dialogues),
        "subsets": [{"name": name, "dialogues": count} for name, count in subsets.most_common(20)],
        "round": rounds[-1]["name"] if rounds else None,
        "judgements": sum(planned["judgements"] for planned in rounds),
        "rounds": rounds,
        "notes": contents.notes,
    }
    return summary | {"message": _message(summary, done)}


def _message(summary: dict[str, Any], done: bool) -> str:
    created, added = ("Created", "Added") if done else ("This creates", "This adds")
    corpus, known = f"the corpus {summary['corpus']!r}", summary["dialogues_known"]
    if not summary["dialogues"] and not summary["judgements"]:
        labels = sum(planned["judgements_known"] for planned in summary["rounds"])
        held = amount(known, "dialogue") + (f" and {amount(labels, 'judgement')}" if labels else "")
        return f"Nothing is new: {corpus} already has the file's {held}."
    sentences = []
    dialogues = f"{amount(summary['dialogues'], 'dialogue')} ({amount(summary['turns'], 'turn')})"
    if summary["is_new"]:
        sentences.append(f"{created} {corpus} with {dialogues}.")
    elif summary["dialogues"]:
        sentences.append(
            f"{added} {dialogues} to {corpus}"
            + (f", which already had {known:,} of those in the file." if known else ".")
        )
    for planned in summary["rounds"]:
        kind = "simulated judgement" if planned["simulated"] else "judgement"
        votes = f"{amount(planned['judgements'], kind)} on {amount(planned['items'], 'turn')}"
        round = f"round {planned['name']!r} ({planned['taxonomy']})"
        if planned["is_new"]:
            opening = created if done or not sentences else "It also creates"
            sentences.append(f"{opening} the closed {round} with {votes}.")
        elif planned["judgements"]:
            sentences.append(f"{added} {votes} to the {round}.")
    return " ".join(sentences)


def _sample(contents: Contents) -> dict[str, Any]:
    """The start of the first dialogue, so that a wrong speaker, column or encoding shows before it is stored."""
    dialogue = contents.dialogues[0]
    turns = [
        {
            "index": turn.index,
            "speaker": turn.speaker,
            "text": turn.text[:1000],
            "is_tool": turn.is_tool,
            "labels": Counter(vote.label for vote in turn.votes).most_common(),
        }
        for turn in dialogue.turns[:SAMPLE_TURNS]
    ]
    more = len(dialogue.turns) - len(turns)
    return {"id": dialogue.id, "context": dialogue.context[:1000], "turns": turns, "more": more}
