"""The queue of divided turns, the lists of majority labels, and the page on which a turn is discussed and settled."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from access.models import can_change
from access.pages import admin_page
from agreement.actions.reviews import add_remark, review_label, tick_mark, withdraw_review
from agreement.queries.reviews import LISTS, QUEUES, contested
from agreement.queries.turns import turn_in_full
from agreement.views.frame import at_threshold, page_of, report_page
from agreement.wording import Json, caption
from annotation.answers import COMMENT_LENGTH
from annotation.models import Target
from core.errors import NotFound, Refusal
from taxonomy.answers import LABEL_SEPARATOR, split_label
from taxonomy.queries import version_or_404
from taxonomy.scheme import Scheme

if TYPE_CHECKING:
    from agreement.report import Reading

TURNS_PER_PAGE = 30
TURNS_BEFORE = 40
MOST_SIDE_BY_SIDE = 8


class Listing:
    """The list that a page's query names, with the addresses that stay in it."""

    def __init__(self, request: HttpRequest, reading: "Reading", default: str) -> None:
        from agreement.queue import Queue

        query, self.reading = request.GET, reading
        self.show = query["show"] if query.get("show") in QUEUES | LISTS else default
        self.section = "queue" if self.show in QUEUES else "labels"
        self.pair, self.question = query.get("pair", "").split(), query.get("question", "")
        self.queue = Queue(reading, self.pair, self.question)

    @property
    def name(self) -> str:
        return (QUEUES | LISTS)[self.show]

    def url(self, item: int | None = None) -> str:
        """Of one turn, or of the list."""
        round_id, kept = (
            self.reading.round.pk,
            {"show": self.show, "pair": " ".join(self.pair), "question": self.question},
        )
        query = "&".join(filter(None, [urlencode({k: v for k, v in kept.items() if v}), at_threshold(self.reading)]))
        if item is None:
            return f"{reverse(f'agreement:{self.section}', args=[round_id])}?{query}"
        return f"{reverse('agreement:review', args=[round_id, int(self.reading.arrays.target_ids[item])])}?{query}"

    def context(self, request: HttpRequest, names: dict[str, str]) -> Json:
        from agreement.cells import in_context

        page = page_of(request, self.queue.items(self.show), TURNS_PER_PAGE)
        turns = zip(page, in_context(self.reading, list(page), before=0), strict=True)
        sizes = {key: self.queue.size(key) for key in names}
        always = (self.show, "all", "open")
        return {
            "listing": self,
            "lists": [(key, name, sizes[key]) for key, name in names.items() if sizes[key] or key in always],
            "turns": [turn | {"url": self.url(item)} for item, turn in turns],
            "page": page,
            "hidden_turns": int((~self.reading.is_visible & (self.reading.arrays.voters > 0)).sum()),
        }


@report_page("labels", "labels")
def labels(request: HttpRequest, reading: "Reading") -> Json:
    return Listing(request, reading, "all").context(request, LISTS) | {"tally": tally(reading.summary)}


@report_page("queue", "queue")
def queue(request: HttpRequest, reading: "Reading") -> Json:
    listing = Listing(request, reading, "open")
    captions = {row["code"]: caption(row) for row in reading.summary["categories"]}
    counted = listing.queue.pairs(listing.show)
    if listing.pair and not any({*pair[:2]} == {*listing.pair} for pair in counted):
        counted.append((listing.pair[0], listing.pair[1], 0))
    pairs = [
        (f"{one} {other}", f"{captions[one]} or {captions[other]} ({turns:,})", {one, other} == {*listing.pair})
        for one, other, turns in counted
    ]
    questions = [row for row in reading.summary["questions"] if row["parted"] or row["id"] == listing.question]
    return listing.context(request, QUEUES) | {
        "pairs": pairs,
        "questions": sorted(questions, key=lambda row: -row["parted"]),
        "contested": _contested(request, reading),
    }


@report_page("review", "labels")
def review(request: HttpRequest, reading: "Reading", target_id: int) -> Json | HttpResponse:
    round, listing = reading.round, Listing(request, reading, "all")
    target = get_object_or_404(Target.objects.select_related("turn__dialogue"), pk=target_id, task__round=round)
    if target_id not in (targets := reading.arrays.target_ids.tolist()):
        raise NotFound("This turn is not in the report yet.")
    reading.viewer.show([target.turn.dialogue_id])
    earlier, later = listing.queue.around(targets.index(target_id), listing.show)
    following, refusal = listing.url(later[0] if later else None), ""
    if request.method == "POST":
        try:
            return redirect(following if _act(request, reading, target) else request.get_full_path())
        except Refusal as refused:
            refusal = str(refused)

    turn = turn_in_full(round, target, reading.threshold, TURNS_BEFORE)
    chosen = request.POST.getlist("label") if refusal else split_label(turn["final"] or "")
    return {
        "section": listing.section,
        "turn": turn | {"groups": answer_groups(reading, turn)},
        "people": len(turn["answers"]) <= MOST_SIDE_BY_SIDE and _side_by_side(request, reading, target, turn),
        "final_name": turn["final"] and _caption(reading.version.scheme, split_label(turn["final"])),
        "choices": _choices(reading, turn, chosen),
        "place": {"number": len(earlier) + 1, "of": len(earlier) + len(later) + 1, "list": listing.name},
        "links": {"back": listing.url(), "previous": earlier and listing.url(earlier[-1]), "next": following},
        "form": {"note": request.POST.get("note", ""), "refusal": refusal, "length": COMMENT_LENGTH},
        "contested": _contested(request, reading),
    }


def _act(request: HttpRequest, reading: "Reading", target: Target) -> bool:
    """Does what the pressed button says, and tells whether to move on."""
    round, form, name = reading.round, request.POST, request.user.get_username()
    verdict, note, chosen = form.get("verdict", ""), form.get("note", ""), list(filter(None, form.getlist("label")))
    after = _number(form.get("after", ""))
    if remark := form.get("remark"):
        add_remark(round, target, note, author=name, is_unclear=remark == "unclear")
        if remark == "unclear":
            messages.success(request, f"It is on the to-do list of the next draft of {round.version.taxonomy}.")
        return False
    if verdict == "withdraw":
        withdraw_review(round, target, note=note, reviewer=name, after=after)
        return False
    # The majority label starts out picked. Accepting it settles nothing, unless a label is settled already.
    settles = verdict == "settled" or (verdict == "accepted" and target.reviews.exclude(label="").exists())
    if not settles and LABEL_SEPARATOR.join(chosen) == form.get("seen"):
        chosen = []
    shown: Json = {"threshold": reading.threshold, "seen": form.get("seen"), "after": after}
    given = review_label(round, target, verdict, chosen, note=note, reviewer=name, **shown)
    done = format_html(
        'You {} in <a class="underline" href="{}">{}</a>.', given.in_words, request.get_full_path(), _name_of(target)
    )
    if after is not None and (first := given.replaces) and first.pk != after:
        done = format_html("{} {} had just done the same.", done, first.reviewer or "Someone")
    messages.success(request, done)
    return True


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None


def _name_of(target: Target) -> str:
    return f"{target.turn.dialogue.source_id}, turn {target.turn.index}"


def _contested(request: HttpRequest, reading: "Reading") -> list[tuple[int, str]]:
    """The turns on which the viewer's verdict came first. Whoever came second was told at once."""
    own = contested(reading.round).filter(reviewer=request.user.get_username()).select_related("target__turn__dialogue")
    return [(review.target_id, _name_of(review.target)) for review in own[:10]]


def _choices(reading: "Reading", turn: Json, chosen: list[str]) -> list[Json]:
    """A category is picked by typing its code where all are numbers, and otherwise its place in the list."""
    scheme, by_code = reading.version.scheme, all(code.isdecimal() for code in reading.codes)
    return [
        {"code": it.code, "name": scheme.say(it.name), "definition": scheme.say(it.definition)}
        | {"key": it.code if by_code else str(place), "votes": turn["votes"].get(it.code, 0)}
        | {"is_chosen": it.code in chosen}
        for place, it in enumerate(scheme.categories, 1)
    ]


def _side_by_side(request: HttpRequest, reading: "Reading", target: Target, turn: Json) -> list[Json]:
    """Each answer in words. Researchers see who was invited, and everyone else pseudonyms."""
    scheme, answers = reading.version.scheme, turn["answers"]
    invitees = (
        dict(target.judgements.values_list("pk", "participant__link__invitee")) if can_change(request.user) else {}
    )
    steps, taken = _steps_in_words(scheme), defaultdict(set)
    for step in (step for answer in answers for step in answer["path"]):
        taken[step.partition(":")[0]].add(step)
    return [
        {
            "name": invitees.get(answer["id"]) or answer["annotator"] or "anonymous",
            "code": answer["labels"][0],
            "label": _caption(scheme, answer["labels"]),
            "path": [(*steps.get(it, (it, "")), len(taken[it.partition(":")[0]]) > 1) for it in answer["path"]],
            "note": answer["comment"],
        }
        for answer in answers
    ]


@admin_page
@require_POST
def tick(request: HttpRequest, version_id: int) -> HttpResponse:
    draft, mark = version_or_404(version_id), _number(request.POST.get("done") or request.POST.get("undo", ""))
    if mark is None:
        raise Refusal("Choose a mark on the to-do list.")
    tick_mark(draft, mark, done="done" in request.POST)
    return redirect(f"{draft.get_absolute_url()}#todo")


def tally(report: Json) -> list[Json]:
    """How many turns have each majority label."""
    return [row | {"turns": report["majority"][row["code"]]} for row in report["categories"]]


def answer_groups(reading: "Reading", turn: Json) -> list[Json]:
    """A turn's answers by label, the commonest first, each with its paths in words and its comments."""
    scheme, by_label = reading.version.scheme, defaultdict(list)
    steps = _steps_in_words(scheme)
    for answer in turn["answers"]:
        by_label[tuple(answer["labels"])].append(answer)
    return [
        {
            "label": LABEL_SEPARATOR.join(codes),
            "name": _caption(scheme, codes),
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


def _caption(scheme: Scheme, codes: Sequence[str]) -> str:
    return " + ".join(scheme.caption(scheme.category(code)) for code in codes)


def _steps_in_words(scheme: Scheme) -> dict[str, tuple[str, str]]:
    return {
        f"{question.id}:{choice.id}": (scheme.say(question.text), scheme.say(choice.text))
        for question in scheme.questions
        for choice in question.choices
    }
