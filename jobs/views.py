from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from access.models import can_change
from access.pages import admin_page, render_page
from jobs import actions
from jobs.models import Job


@admin_page
def job_list(request: HttpRequest) -> HttpResponse:
    jobs = Job.objects.filter(queue=Job.Queue.JOBS).defer("params", "result")[:100]
    return render_page(request, "jobs/list.html", "Jobs", {"jobs": jobs})


@admin_page
def detail(request: HttpRequest, job_id: int) -> HttpResponse:
    job = _job(request, job_id)
    return render_page(request, "jobs/detail.html", job.title, {"job": job})


@admin_page
def status(request: HttpRequest, job_id: int) -> HttpResponse:
    job = _job(request, job_id)
    return render(request, "jobs/status.html", {"job": job, "can_change": can_change(request.user)})


@admin_page
@require_POST
def retry(request: HttpRequest, job_id: int) -> HttpResponse:
    job = _job(request, job_id)
    actions.retry(job)
    return redirect(job)


def _job(request: HttpRequest, job_id: int) -> Job:
    return get_object_or_404(Job.objects.seen_by(researcher=can_change(request.user)), pk=job_id)
