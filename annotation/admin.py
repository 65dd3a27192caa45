"""Read-only, searchable lists of every judgement and assignment."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin
from unfold.paginator import InfinitePaginator

from access.models import can_change
from annotation.actions.corrections import record_seen
from annotation.models import Assignment, Judgement, Round, Target, Task
from annotation.queries.team import dialogues_to_label
from corpus.models import Dialogue
from crowd.models import Participant


def _link(view: str, pk: int, text: str) -> str:
    return format_html('<a class="text-primary-600 whitespace-nowrap" href="{}">{}</a>', reverse(view, args=[pk]), text)


class ReadOnly(ModelAdmin):
    """For researchers. Answers change only through the actions that keep the invariants."""

    # Counting millions of rows, or sorting them, would take seconds on each view.
    paginator = InfinitePaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    sortable_by = ["id"]
    ordering = ["-id"]
    actions = None

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return can_change(request.user)

    has_module_permission = has_view_permission

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if (url.name or "").endswith(("_changelist", "_change", "_history"))]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not (words := search_term.strip()):
            return queryset, False
        tasks = Task.objects.filter(dialogue__in=Dialogue.objects.filter(source_id=words))
        people = Participant.objects.filter(worker__name=words)
        return queryset.filter(Q(participant__in=people) | self.matching(words, tasks)), False

    def matching(self, words: str, tasks: QuerySet[Task]) -> Q:
        raise NotImplementedError


class ByRound(admin.SimpleListFilter):
    title = parameter_name = "round"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name) for name in Round.objects.values_list("name", flat=True)]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not self.value():
            return queryset
        if not (round := Round.objects.filter(name=self.value()).first()):
            return queryset.none()
        is_judgement = queryset.model is Judgement
        return queryset.filter(round=round) if is_judgement else queryset.filter(participant__posting=round.posting_id)


@admin.register(Judgement)
class JudgementAdmin(ReadOnly):
    list_display = ["id", "round_name", "dialogue", "turn", "annotator", "label", "status", "comment"]
    fields = readonly_fields = [*list_display, "text", "path", "milliseconds"]
    list_filter = [ByRound, "status"]
    search_fields = ["comment"]
    search_help_text = "A dialogue's id, an annotator's name, or words in a comment."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Judgement]:
        hidden = Round.with_hidden.filter(state=Round.State.HIDDEN)
        rows = Judgement.objects.exclude(round__in=hidden).order_by("-id")
        if (unlabelled := dialogues_to_label(request.user)).exists():
            rows = rows.exclude(target__task__dialogue__in=unlabelled)
        return rows.prefetch_related("round", "target__turn__dialogue", "participant__worker")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listed = super().get_changelist_instance(request)
        record_seen(request.user, {row.target.turn.dialogue_id for row in listed.result_list})
        return listed

    def get_object(self, request: HttpRequest, *args: Any) -> Judgement | None:
        if judgement := super().get_object(request, *args):
            record_seen(request.user, [judgement.target.turn.dialogue_id])
        return judgement

    def matching(self, words: str, tasks: QuerySet[Task]) -> Q:
        return Q(target__in=Target.objects.filter(task__in=tasks)) | (~Q(comment="") & Q(comment__icontains=words))

    @admin.display(description="round")
    def round_name(self, judgement: Judgement) -> str:
        return _link("studio:round", judgement.round_id, judgement.round.name)

    def dialogue(self, judgement: Judgement) -> str:
        dialogue = judgement.target.turn.dialogue
        return _link("studio:dialogue", dialogue.pk, dialogue.source_id)

    def turn(self, judgement: Judgement) -> int:
        return judgement.target.turn.index

    def text(self, judgement: Judgement) -> str:
        return judgement.target.turn.text

    def annotator(self, judgement: Judgement) -> str:
        return str(judgement.participant or "anonymous")


@admin.register(Assignment)
class AssignmentAdmin(ReadOnly):
    list_display = ["id", "round", "dialogue", "kind", "worker", "state", "leased_at", "finished_at"]
    fields = readonly_fields = [*list_display, "expires_at", "skip_reason", "marks", "out_of"]
    list_filter = [ByRound, "state"]
    search_fields = ["skip_reason"]
    search_help_text = "A dialogue's id, a worker's name, or words in the reason for a skip."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Assignment]:
        related = ("task__dialogue", "exercise__dialogue", "participant__worker", "participant__posting__round")
        return Assignment.objects.order_by("-id").prefetch_related(*related)

    def matching(self, words: str, tasks: QuerySet[Task]) -> Q:
        return Q(task__in=tasks) | Q(skip_reason__icontains=words)

    def round(self, assignment: Assignment) -> str:
        round = assignment.participant.posting.round
        return _link("studio:round", round.pk, round.name)

    def dialogue(self, assignment: Assignment) -> str:
        held: Any = assignment.task or assignment.exercise
        return _link("studio:dialogue", held.dialogue_id, held.dialogue.source_id)

    def kind(self, assignment: Assignment) -> str:
        return assignment.exercise.kind if assignment.exercise else "work"

    def worker(self, assignment: Assignment) -> str:
        return str(assignment.participant)
