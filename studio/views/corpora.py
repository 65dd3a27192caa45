"""The list of corpora, and one corpus with its batches, rounds and dialogues."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from access.pages import admin_page, render_page, researcher_page
from annotation.models import Round
from core.errors import Refusal
from corpus.actions import delete_batches, start_deleting_corpus, start_split
from corpus.forms import SearchForm, SplitForm
from corpus.models import Corpus
from corpus.queries import corpus_summaries, corpus_summary, find_dialogues
from jobs.models import Job

CORPORA_PER_PAGE = 50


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
    search = SearchForm(request.GET)
    if not search.is_valid():
        raise Refusal("That search can't be made. Look for up to 200 characters.")
    context = _sizes(corpus) | {
        "rounds": corpus.rounds.select_related("version__taxonomy", "batch").defer("version__content"),
        "search": search.cleaned_data,
        "found": find_dialogues(corpus, **search.cleaned_data),
    }
    return render_page(request, "studio/corpus.html", corpus.name, context)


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
