"""The admin pages of systems and their keys."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from access.pages import admin_page, render_page, researcher_page
from chat import actions
from chat.forms import KeyTieForm, SystemForm
from chat.models import KeyTie, System
from chat.queries import uses_of
from core.errors import Refusal
from jobs.models import Job


@researcher_page
def edit_system(request: HttpRequest, system_id: int | None = None) -> HttpResponse:
    """Saving also tests the connection."""
    system = System() if system_id is None else get_object_or_404(System, pk=system_id)
    title = system.name or "New system"
    form = SystemForm(request.POST if request.method == "POST" else None, instance=system)
    # The id of the round that the system is to label.
    for_round = asked if (asked := request.GET.get("round", "")).isascii() and asked.isdecimal() else ""
    if for_round and system_id is None:
        del form.fields["prompt"], form.fields["openings"]
        form.fields["name"].help_text = "Your name for the model."

    def save(**changes: Any) -> System:
        actions.start_test(actions.save_system(system, by_admin=request.user.is_superuser, **changes))
        return system

    context = {
        "form": form,
        "system": system,
        "for_round": for_round,
        "job": Job.objects.latest_for(system.job_key),
        "uses": uses_of(system),
        "ties": KeyTie.objects.all(),
    }
    if done := saved(form, save):
        return redirect(f"{done['Location']}?round={for_round}") if for_round else done
    return render_page(request, "chat/system.html", title, context, status=400 if form.errors else 200)


@admin_page
@require_POST
def delete_system(request: HttpRequest, system_id: int) -> HttpResponse:
    system = get_object_or_404(System, pk=system_id)
    actions.delete_system(system)
    messages.success(request, f"{system} is deleted.")
    return redirect("collection:list")


@researcher_page
def keys(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    form = KeyTieForm(request.POST if "tie" in request.POST else None)
    if "untie" in request.POST:
        actions.untie_key(request.POST.get("variable", ""), request.POST.get("origin", ""))
        return redirect("chat:keys")
    if form.is_valid():
        actions.tie_key(**form.cleaned_data)
        return redirect("chat:keys")
    context = {"form": form, "ties": KeyTie.objects.all()}
    return render_page(request, "chat/keys.html", "Keys", context, status=400 if form.errors else 200)


def saved(form: ModelForm, save: Callable[..., Any]) -> HttpResponse | None:
    """The way to what was saved. None if the form is to be shown, with what was typed and any refusal."""
    if not form.is_valid():
        return None
    try:
        return redirect(save(**form.cleaned_data))
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return None
