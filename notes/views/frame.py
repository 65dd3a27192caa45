"""What the pages of a round's Notes tab share."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.serializers import Serializer

from access.pages import render_page
from annotation.models import Round
from annotation.queries.team import dialogues_to_label
from core.errors import Refusal


def round_or_404(round_id: int) -> Round:
    return get_object_or_404(Round.objects.select_related("version__taxonomy", "corpus", "batch"), pk=round_id)


def render_tab(
    request: HttpRequest, round: Round, view: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    frame = {"round": round, "tab": "notes", "view": view}
    frame["hides_some"] = round.tasks.filter(dialogue__in=dialogues_to_label(request.user)).exists()
    return render_page(request, f"notes/{view}.html", f"Notes: {round}", frame | context, status)


def checked(shape: type[Serializer], given: Any) -> dict[str, Any]:
    """Pages take what the REST API takes."""
    if not (serializer := shape(data=given)).is_valid():
        name, faults = next(iter(serializer.errors.items()))
        raise Refusal(f"{name.capitalize()}: {faults[0] if isinstance(faults, list) else 'Give whole numbers.'}")
    return dict(serializer.validated_data)


def query_of(request: HttpRequest, *names: str) -> dict[str, str]:
    return {name: request.GET[name] for name in names if request.GET.get(name)}
