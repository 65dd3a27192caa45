"""Jobs over REST, and the reply of any endpoint that starts one."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import may_change
from access.serializers import read_query
from jobs import actions
from jobs.models import Job
from jobs.serializers import JobFilter, JobSerializer

ACCEPTED = OpenApiResponse(JobSerializer, "The job that does the work. Follow its `url`.")


def accepted(request: Request, job: Job) -> Response:
    """Describe it with `responses={202: ACCEPTED}`."""
    shown = JobSerializer(job, context={"request": request}).data
    return Response(shown, 202, headers={"Location": shown["url"], "Retry-After": "1"})


@extend_schema(summary="List jobs", parameters=[JobFilter])
class Jobs(ListAPIView):
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.filter(queue=Job.Queue.JOBS, **read_query(self.request, JobFilter)).defer("params")


class OneJob(APIView):
    @extend_schema(summary="Read a job's progress and result", responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        job = get_object_or_404(Job.objects.seen_by(researcher=may_change(request)), pk=job_id)
        return Response(JobSerializer(job, context={"request": request}).data)


class Retry(APIView):
    @extend_schema(summary="Retry a job that failed", request=None, responses={202: ACCEPTED})
    def post(self, request: Request, job_id: int) -> Response:
        job = get_object_or_404(Job, pk=job_id)
        actions.retry(job)
        job.refresh_from_db()
        return accepted(request, job)
