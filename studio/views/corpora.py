"""The list of corpora, and one corpus with its batches, rounds and dialogues."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from access.pages import admin_page, render_page, researcher_page
from annotation.models import Round
from core.errors import Refusal
from corpus.actions import change_corpus, delete_batches, start_deleting_corpus, start_split
from corpus.forms import SearchForm, SplitForm, search_query
from corpus.models import Corpus
from corpus.queries import corpus_summaries, corpus_summary, field_values, find_dialogues
from jobs.models import Job

CORPORA_PER_PAGE = 50
MOST_FIELDS = 100


@admin_page
def corpus_list(request: HttpRequest) -> HttpResponse:
    corpora = Corpus.objects.annotate(
        round_count=Count("rounds", filter=~Q(rounds__state=Round.State.HIDDEN), distinct=True),
        batch_count=Count("batches", distinct=True),
    )
    page = Paginator(corpora.order_by("-id"), CORPORA_PER_PAGE).get_page(request.GET.get("page"))
    rows = [(it.corpus, list(it.systems), it.dialogues) for it in corpus_summaries(page)]
    return render_page(request, "studio/corpora.html", "Corpora", {"page": page, "rows": rows})


@admin_page
def detail(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    if request.method == "POST":
        change_corpus(corpus, is_markdown=request.POST.get("is_markdown") == "true")
        messages.success(request, f"{corpus} is now shown as {'Markdown' if corpus.is_markdown else 'plain text'}.")
        return redirect("studio:corpus", corpus.pk)
    context = _sizes(corpus) | _dialogues(request, corpus) | {
        "rounds": corpus.rounds.select_related("version__taxonomy", "batch").defer("version__content"),
        "fields": list(field_values(corpus).items())[:MOST_FIELDS],
    }  # fmt: skip
    return render_page(request, "studio/corpus.html", corpus.name, context, status=400 if "fault" in context else 200)


def _dialogues(request: HttpRequest, corpus: Corpus) -> dict[str, Any]:
    form = SearchForm(request.GET)
    try:
        search = form.read()
        found = find_dialogues(corpus, search, form.cleaned_data["after"], form.cleaned_data["before"])
    except Refusal as refusal:
        *kept, typed = request.GET.getlist("where") or [""]
        return {"fault": str(refusal), "search": request.GET, "conditions": [(it, "") for it in kept], "typed": typed}
    where = list(map(str, search.where))
    return {
        "search": search,
        "found": found,
        "query": search_query(search),
        "conditions": [
            (it, search_query(search._replace(where=[other for other in search.where if other != it])) or "?")
            for it in search.where
        ],
        "round_query": urlencode({"corpus": corpus.pk, "where": where}, doseq=True),
    }


def _sizes(corpus: Corpus) -> dict[str, Any]:
    summary = corpus_summary(corpus)
    return {
        "corpus": corpus,
        "systems": [
            (name, count, count - sum(batch.systems.get(name, 0) for batch in summary.batches))
            for name, count in summary.systems.items()
        ],
        "size": summary.dialogues,
        "batches": [(it.batch, it.dialogues) for it in summary.batches],
        "has_unused_batches": not all(batch.rounds for batch in summary.batches),
        "left_over": summary.left_over,
    }


@researcher_page
def split(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    form = SplitForm(request.POST or None)
    if form.is_valid():
        try:
            made = start_split(corpus, **form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect(made) if isinstance(made, Job) else redirect("studio:corpus", corpus.pk)
    context = _sizes(corpus) | {"form": form}
    return render_page(request, "studio/split.html", "Split into batches", context, status=400 if form.errors else 200)


@researcher_page
@require_POST
def delete_unused_batches(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    for batch in corpus.batches.filter(rounds=None):
        delete_batches(corpus, batch)
    return redirect("studio:corpus", corpus_id)


@researcher_page
@require_POST
def delete(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=corpus_id)
    start_deleting_corpus(corpus)
    messages.success(request, f"The corpus {corpus} is deleted.")
    return redirect("studio:corpora")
