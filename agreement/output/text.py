"""Reports as the commands print them."""

from agreement.output import tables
from agreement.wording import Json, amount, percent, whom_intervals_speak_for
from core.tables import one_line

_IN_THE_SUMMARY = ("agreement", "levels", "confusion", "categories", "majority", "excluded")


def extent(report: Json) -> str:
    """What the figures rest on."""
    who = amount(report["annotators"], "annotator") if report["annotators"] else "no named annotator"
    text = f"{amount(report['judgements'], 'judgement')} by {who}, on {amount(report['items'], 'turn')}"
    text += f" in {amount(report['dialogues'], 'dialogue')}."
    if report["items_compared"] < report["items"]:
        text += f" Agreement is on the {amount(report['items_compared'], 'turn')} with two or more votes."
    if report["cohen_pairs"]:
        pairs, share = amount(report["cohen_pairs"], "pair"), percent(report["cohen_coverage"])
        text += f" Cohen's κ is the mean of {pairs}, covering {share} of the annotators."
    if any(report["intervals"].values()):
        text += f" {whom_intervals_speak_for(report['annotators_vary'])}"
    return text


def report_text(report: Json) -> str:
    available = tables.tables_of(report)
    parts = [_lines(f"{report['round']} ({report['taxonomy']})", [extent(report), *report["notes"]])]
    parts += [available[name]().as_text() for name in _IN_THE_SUMMARY if name in available]
    if (share := report["review"]["disputed_share"]) is not None:
        parts.append(f"{percent(share)} of the reviewed majority labels are disputed.")
    if report["next_steps"]:
        parts.append(_lines("Next steps", [f"{step['title']}. {step['text']}" for step in report["next_steps"]]))
    return "\n\n".join(
        [*parts, f"More with --table: {', '.join(name for name in available if name not in _IN_THE_SUMMARY)}"]
    )


def cell_text(cell: Json) -> str:
    parts = [f"{' × '.join(cell['codes'])}: {amount(cell['pairs'], 'pair')} on {amount(cell['items'], 'turn')}"]
    return "\n\n".join([*parts, *map(turn_text, cell["turns"])])


def queue_text(name: str, queue: Json) -> str:
    return "\n\n".join([f"{name}: {amount(queue['items'], 'turn')}", *map(turn_text, queue["turns"])])


def turn_text(turn: Json) -> str:
    """With its verdicts and its thread, where it has them."""
    lines = [
        f"{line['speaker']}: {line['text']}" + "".join(f" [calls {call.get('name')}]" for call in line["calls"])
        for line in turn["context"]
    ]
    lines += [
        " ".join([">", "+".join(it["labels"]), it["annotator"] or "anonymous", *it["path"], it["comment"]]).strip()
        for it in turn["answers"]
    ]
    if turn["final"]:
        lines.append(f"Final label: {turn['final']} ({turn['final_source']})")
    for it in turn.get("verdicts", []):
        lines.append(f"{it.reviewer or 'Someone'} {it.in_words} ({it.state}). {it.note}".strip())
    for it in turn.get("thread", []):
        lines.append(f"{it.author or 'Someone'}: {'The manual is unclear here. ' * it.is_unclear}{it.text}".strip())
    return _lines(f"{turn['dialogue']}, turn {turn['turn']}", lines)


def comparison_text(comparison: Json) -> str:
    return "\n\n".join([_step(comparison["verdict"], comparison), tables.difference(comparison).as_text()])


def history_text(histories: list[Json]) -> str:
    steps = [
        _step(round["since_last"]["verdict"], round["since_last"])
        for history in histories
        for round in history["rounds"][1:]
    ]
    return "\n\n".join([tables.history(histories).as_text(), *steps])


def _step(title: str, comparison: Json) -> str:
    changes = [f"{change['what']}: {change['text']}" for change in comparison["changes"]]
    return _lines(title, changes + comparison["taxonomy_changes"])


def _lines(title: str, lines: list[str]) -> str:
    return "\n".join([one_line(title), *(f"  {one_line(line)}" for line in lines)])
