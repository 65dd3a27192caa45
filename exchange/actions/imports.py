"""Importing, for the command, the upload page and the REST API alike."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from agreement.wording import amount
from annotation.models import Round
from core.fields import check_name
from core.progress import Progress, no_progress
from corpus.models import Corpus
from exchange.actions.plans import Plan, make_plan
from exchange.actions.staging import Overtaken, store
from exchange.contents import Contents, read_path, version_named
from exchange.formats.reading import parse_speakers
from exchange.mapping import FieldMap
from exchange.options import Options
from exchange.records import RESULT, SETTLED, parsed
from exchange.words import Labels
from jobs.actions import enqueue
from jobs.models import Job
from taxonomy.answers import split_label

SAMPLE_TURNS = 8
CHECK_KEY = "check-upload"


@dataclass
class Imported:
    corpus: Corpus
    round: Round | None  # where the files held labels
    summary: dict[str, Any]  # JSON, whose "message" says what was done


def import_path(path: Path | str, name: str, *, progress: Progress = no_progress, **options: Any) -> Imported:
    """Imports a file, a folder or a zip, all or nothing. `options` are the fields of `Options`."""
    given = checked_options(name=name, **options)
    with read_path(Path(path), given, progress) as contents:
        try:
            return _carry_out(contents, given, progress)
        except Overtaken:
            # Most likely the same import was started twice, and the other has done the work.
            return _carry_out(contents, given, progress)


def _carry_out(contents: Contents, options: Options, progress: Progress) -> Imported:
    with make_plan(contents, options, progress) as plan:
        corpus, rounds = store(plan, progress)
        return Imported(corpus, rounds[-1] if rounds else None, _summary(plan, done=True))


def preview_path(path: Path, name: str, *, progress: Progress = no_progress, **options: Any) -> dict[str, Any]:
    """What `import_path` would do, or the refusal that it would give."""
    given = checked_options(name=name, **options)
    with (
        read_path(path, given, progress) as contents,
        make_plan(contents, given, progress) as plan,
    ):
        fields = [field.as_json() for field in contents.reading.fields]
        return _summary(plan, done=False) | {"sample": _sample(contents), "fields": fields}


def queue_import(stored: str, options: dict[str, Any], *, preview: bool = False) -> Job:
    name, verb = ("preview_import", "Preview") if preview else ("import", "Import")
    params = {"stored": stored, "options": options}
    return enqueue(
        name, f"{verb} {PurePosixPath(stored).name}", params, key=f"{verb.lower()}:{stored}", join_running=True
    )


def queue_check(stored: str, options: dict[str, Any]) -> Job:
    params = {"stored": stored, "options": options}
    return enqueue("check_import", f"Check {PurePosixPath(stored).name}", params, key=CHECK_KEY)


def checked_options(**options: Any) -> Options:
    given = Options(**options)
    check_name(given.name, "corpus")
    check_name(given.round or given.name, "round")
    FieldMap(given.map)
    parse_speakers(given.speakers)
    if given.taxonomy:
        version_named(given.taxonomy)
    return given


def _summary(plan: Plan, *, done: bool) -> dict[str, Any]:
    contents, rounds = plan.contents, []
    for planned in plan.rounds:
        labels = dict.fromkeys(planned.version.scheme.codes, 0)
        for label, votes in planned.labels.items():
            labels |= {code: labels[code] + votes for code in split_label(label)}
        rounds.append(
            {
                "name": planned.name,
                "is_new": not planned.existing,
                "taxonomy": str(planned.version),
                "simulated": planned.origin == Round.Origin.SIMULATED,
                "items": planned.items,
                "judgements": planned.labels.total(),
                "judgements_known": planned.known,
                "bare_notes": planned.notes,
                "settled": len(planned.settled),
                "annotators": len(planned.annotators),
                "anonymous": planned.anonymous,
                "labels": [{"code": code, "votes": votes} for code, votes in labels.items()],
            }
        )
    subsets = [{"name": name, "dialogues": count} for name, count in plan.subsets.most_common(20) if name]
    summary = {
        "corpus": plan.name,
        "is_new": plan.corpus is None,
        "files": contents.files,
        "dialogues": plan.new_dialogues,
        "dialogues_known": contents.count - plan.new_dialogues,
        "turns": plan.turns,
        "subsets": subsets,
        "round": plan.rounds[-1].name if rounds else None,
        "judgements": sum(planned.labels.total() for planned in plan.rounds),
        "bare_notes": sum(planned.notes for planned in plan.rounds),
        "rounds": rounds,
        "notes": list(dict.fromkeys(contents.reading.notes + plan.notes)),
    }
    return summary | {"message": _message(summary, done)}


def _message(summary: dict[str, Any], done: bool) -> str:
    created, added = ("Created", "Added") if done else ("This creates", "This adds")
    corpus, known = f"the corpus {summary['corpus']!r}", summary["dialogues_known"]
    if not summary["dialogues"] and not summary["judgements"] and not summary["bare_notes"]:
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
        counts = ((planned["judgements"], kind), (planned["bare_notes"], "note"))
        given = " and ".join(amount(count, what) for count, what in counts if count)
        votes = f"{given} on {amount(planned['items'], 'turn')}"
        round = f"round {planned['name']!r} ({planned['taxonomy']})"
        if planned["is_new"]:
            opening = created if done or not sentences else "It also creates"
            sentences.append(f"{opening} the closed {round} with {votes}.")
        elif given:
            sentences.append(f"{added} {votes} to the {round}.")
    return " ".join(sentences)


def _sample(contents: Contents) -> dict[str, Any]:
    """The start of the first dialogue, so that a wrong speaker, column or encoding shows before it is stored."""
    dialogue = next(contents.batches())[0][1]
    labels = Labels(contents.version)
    turns = [
        {
            "index": turn.index,
            "speaker": turn.speaker,
            "kind": turn.kind,
            "text": turn.text[:1000],
            "calls": [
                {"id": it["id"], "name": it["name"], "arguments": _start_of(it["arguments"])} for it in turn.calls[:5]
            ],
            "reasoning": turn.reasoning[:1000],
            "extra": {"name": parsed(turn.extra).get("name")} if turn.kind == RESULT else {},
            "labels": Counter(
                (it.label and labels[it.label]) or "Note" for it in turn.votes if it.status != SETTLED
            ).most_common(),
        }
        for turn in dialogue.turns[:SAMPLE_TURNS]
    ]
    looks = {"is_markdown": contents.is_markdown, "has_prompts": contents.has_prompts}
    more = len(dialogue.turns) - len(turns)
    return {"id": dialogue.id, "context": dialogue.context[:1000], "turns": turns, "more": more} | looks


def _start_of(arguments: Any) -> Any:
    return arguments if len(text := str(arguments)) <= 1000 else text[:1000]
