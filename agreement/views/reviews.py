"""Majority labels, turn by turn, and their review."""

from collections import defaultdict
from typing import TYPE_CHECKING

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from agreement.actions.reviews import review_label, withdraw_review
from agreement.queries.reviews import LISTS
from agreement.views.frame import page_of, report_page
from agreement.wording import Json, caption
from annotation.models import Target
from core.errors import NotFound, Refusal
from taxonomy.answers import LABEL_SEPARATOR

if TYPE_CHECKING:
    from agreement.report import Reading

TURNS_PER_PAGE = 30
TURNS_BEFORE = 8


@report_page("labels", "labels")
def labels(request: HttpRequest, reading: "Reading") -> Json:
    from agreement.cells import in_context

    show = _list_in(request)
    page = page_of(request, reading.items_in(show), TURNS_PER_PAGE)
    turns = [
        turn | {"url": _review_url(reading, item, show)}
        for item, turn in zip(page, in_context(reading, list(page), before=0), strict=True)
    ]
    counts = {key: len(reading.items_in(key)) for key in LISTS}
    lists = [(key, name, counts[key]) for key, name in LISTS.items() if counts[key] or key in (show, "all")]
    return {"tally": tally(reading.summary), "show": show, "lists": lists, "turns": turns, "page": page}


@report_page("review", "labels")
def review(request: HttpRequest, reading: "Reading", target_id: int) -> Json | HttpResponse:
    from agreement.cells import in_context

    target = get_object_or_404(Target, pk=target_id, task__round=reading.round)
    if target_id not in (targets := reading.arrays.target_ids.tolist()):
        raise NotFound("This turn is not in the report yet.")
    item, show = targets.index(target_id), _list_in(request)
    items = reading.items_in(show)
    earlier, later = [it for it in items if it < item], [it for it in items if it > item]
    back = f"{reverse('agreement:labels', args=[reading.round.pk])}?{_query(reading, show)}"
    following = _review_url(reading, later[0], show) if later else back

    turn, refusal = in_context(reading, [item], TURNS_BEFORE)[0], ""
    saved = turn["review"] or {"label": "", "note": ""}
    chosen, note = saved["label"].split(LABEL_SEPARATOR), saved["note"]
    if request.method == "POST":
        chosen, note = [code for code in request.POST.getlist("label") if code], request.POST.get("note", "")
        verdict, seen = request.POST.get("verdict", ""), request.POST.get("seen")
        if verdict == "withdraw":
            withdraw_review(reading.round, target, reviewer=request.user.get_username())
            return redirect(request.get_full_path())
        try:
            by = request.user.get_username()
            review_label(
                reading.round, target, verdict, chosen, note=note, reviewer=by, threshold=reading.threshold, seen=seen
            )
            return redirect(following)
        except Refusal as refused:
            refusal = str(refused)
    return {
        "turn": turn | {"groups": answer_groups(reading, turn)},
        "majority_names": [
            caption(row)
            for row in reading.summary["categories"]
            if row["code"] in (turn["majority"] or "").split(LABEL_SEPARATOR)
        ],
        "place": {"number": len(earlier) + 1, "of": len(earlier) + len(later) + 1, "list": LISTS[show]},
        "links": {"back": back, "previous": earlier and _review_url(reading, earlier[-1], show), "next": following},
        "form": {"chosen": chosen, "note": note, "refusal": refusal},
    }


def _list_in(request: HttpRequest) -> str:
    show = request.GET.get("show", "")
    return show if show in LISTS else "all"


def _query(reading: "Reading", show: str) -> str:
    return urlencode({"show": show, "threshold": str(reading.threshold)})


def _review_url(reading: "Reading", item: int, show: str) -> str:
    target_id = int(reading.arrays.target_ids[item])
    return f"{reverse('agreement:review', args=[reading.round.pk, target_id])}?{_query(reading, show)}"


def tally(report: Json) -> list[Json]:
    """How many turns have each majority label."""
    return [row | {"turns": report["majority"][row["code"]]} for row in report["categories"]]


def answer_groups(reading: "Reading", turn: Json) -> list[Json]:
    """A turn's answers by label, the commonest first, each with its paths in words and its comments."""
    scheme, by_label = reading.version.scheme, defaultdict(list)
    steps = {
        f"{question.id}:{choice.id}": (scheme.say(question.text), scheme.say(choice.text))
        for question in scheme.questions
        for choice in question.choices
    }
    for answer in turn["answers"]:
        by_label[tuple(answer["labels"])].append(answer)
    return [
        {
            "label": LABEL_SEPARATOR.join(codes),
            "name": " + ".join(scheme.caption(scheme.category(code)) for code in codes),
            "count": len(answers),
            "annotators": [answer["annotator"] for answer in answers if answer["annotator"]],
            "comments": [answer for answer in answers if answer["comment"]],
            "paths": [
                [steps.get(step, (step, "")) for step in path]
                for path in dict.fromkeys(tuple(answer["path"]) for answer in answers)
                if path
            ],
        }
        for codes, answers in sorted(by_label.items(), key=lambda group: -len(group[1]))
    ]
