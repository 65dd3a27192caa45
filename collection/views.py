"""The admin pages of collections."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from access.models import can_change
from access.pages import admin_page, render_page, researcher_page
from chat.models import System
from chat.views import saved
from collection.actions import collections
from collection.forms import CollectionForm
from collection.models import Chat, Collection
from collection.queries import chats_in
from collection.serializers import CollectionDetails

_CHATS_PER_PAGE = 25


@admin_page
def collection_list(request: HttpRequest) -> HttpResponse:
    finished = Chat.objects.filter(share__collection=OuterRef("pk"), state=Chat.State.FINISHED)
    counted = finished.order_by().values("share__collection").annotate(number=Count("pk")).values("number")
    collections = Collection.objects.annotate(finished=Subquery(counted)).prefetch_related("systems")
    rows = [(it, it.finished or 0, len(it.systems.all()) * it.dialogues_per_system) for it in collections]
    return render_page(request, "collection/list.html", "Collections", {"rows": rows, "systems": System.objects.all()})


@admin_page
def detail(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection.objects.select_related("posting", "corpus"), pk=collection_id)
    details = CollectionDetails(collection, context={"is_reader": not can_change(request.user)}).data
    context = {
        "collection": collection,
        "tab": "overview",
        "details": details,
        "has_paused": any(system["is_paused"] for system in details["systems"]),
        "is_out_of_calls": details["most_calls"] - collection.calls < collection.exchanges,
    }
    return render_page(request, "collection/detail.html", collection.name, context)


@admin_page
def chats(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    status = request.GET.get("status", "")
    page = Paginator(chats_in(collection, status), _CHATS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"collection": collection, "tab": "chats", "page": page, "status": status, "statuses": Chat.State.choices}
    return render_page(request, "collection/chats.html", collection.name, context)


@researcher_page
def new_collection(request: HttpRequest) -> HttpResponse:
    form = CollectionForm(request.POST if request.method == "POST" else None)
    return saved(form, collections.create_collection) or render_page(
        request, "collection/new.html", "New collection", {"form": form}, status=400 if form.errors else 200
    )


@researcher_page
def edit_collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    form = CollectionForm(request.POST if request.method == "POST" else None, instance=collection)
    context = {"form": form, "collection": collection, "tab": "settings"}
    return saved(form, lambda **changes: collections.change_collection(collection, **changes)) or render_page(
        request, "collection/settings.html", collection.name, context, status=400 if form.errors else 200
    )


@admin_page
@require_POST
def open_collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    return redirect(collections.open_collection(get_object_or_404(Collection, pk=collection_id)))


@admin_page
@require_POST
def close_collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    return redirect(collections.close_collection(get_object_or_404(Collection, pk=collection_id)))


@admin_page
@require_POST
def delete_collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=collection_id)
    collections.delete_collection(collection)
    messages.success(request, f"{collection} is deleted.")
    return redirect("collection:list")
