from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from access.pages import researcher_page
from annotation.actions import seats
from annotation.models import Round
from crowd.queries.workers import participant_in
from crowd.views import number_in


@researcher_page
@require_POST
def hand_over(request: HttpRequest, round_id: int) -> HttpResponse:
    round = get_object_or_404(Round, pk=round_id)
    left = seats.hand_over(round, participant_in(round.posting, number_in(request.POST.get("worker", ""))))
    messages.success(
        request,
        f"The seat is free, with {left:,} dialogue{pluralize(left)} left. Invite someone, or hand out the link again.",
    )
    return redirect("studio:round", round_id)
