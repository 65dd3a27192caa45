"""The REST API of a posting, the same under a round and under a collection."""

from functools import cached_property

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.policy import ResearchersOnly
from access.serializers import read_body, read_query
from crowd import files
from crowd.actions import links, payouts, workers
from crowd.actions.postings import change_terms
from crowd.models import Link, Participant
from crowd.queries.codes import check_codes
from crowd.queries.links import link_in
from crowd.queries.pay import accounts_of, lines_of, payout_in, payouts_of, summarise, sums_of_list
from crowd.queries.workers import participant_in, people_of, select_participants
from crowd.serializers import (
    ApprovalQuery,
    ClashSerializer,
    CodeFindingSerializer,
    Erasure,
    Invitations,
    LineQuery,
    LinkChange,
    LinkSerializer,
    NewLink,
    NewPayout,
    PastedCodes,
    PayLineSerializer,
    PayoutDownload,
    PayoutSerializer,
    PaySerializer,
    TermsChange,
    TermsSerializer,
    WorkerChange,
    WorkerDecision,
    WorkerFilter,
    WorkerSerializer,
)
from crowd.work import Work, work_named


@extend_schema(tags=["Crowd"])
class WorkView(APIView):
    """Closed to readers, since all of it holds links, real ids or pay."""

    kind = ""
    permission_classes = [ResearchersOnly]

    @cached_property
    def work(self) -> Work:
        return work_named(self.kind, self.kwargs["name"])


class Terms(WorkView):
    @extend_schema(summary="Read what workers are told, asked and paid", responses=TermsSerializer)
    def get(self, request: Request, name: str) -> Response:
        return Response(TermsSerializer(self.work.posting).data)

    @extend_schema(summary="Change the consent, questions or pay", request=TermsChange, responses=TermsSerializer)
    def patch(self, request: Request, name: str) -> Response:
        change_terms(self.work.posting, **read_body(request, TermsChange))
        return self.get(request, name)


class Links(WorkView):
    @extend_schema(summary="List the links", responses=LinkSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        return Response(LinkSerializer(self.work.posting.links.all(), many=True).data)

    @extend_schema(summary="Add a plain link or a Prolific study", request=NewLink, responses={201: LinkSerializer})
    def post(self, request: Request, name: str) -> Response:
        options = read_body(request, NewLink)
        is_kind = options.get("platform") in (Link.Kind.LINK, Link.Kind.PROLIFIC)
        link = links.add_link(self.work, options.pop("platform") if is_kind else Link.Kind.LINK, **options)
        return Response(LinkSerializer(link).data, 201)


class OneLink(WorkView):
    @extend_schema(summary="Change a link's group or codes", request=LinkChange, responses=LinkSerializer)
    def patch(self, request: Request, name: str, link_id: int) -> Response:
        link = link_in(self.work.posting, link_id)
        links.change_link(link, **read_body(request, LinkChange))
        return Response(LinkSerializer(link).data)

    @extend_schema(summary="Revoke a link", responses={204: None})
    def delete(self, request: Request, name: str, link_id: int) -> Response:
        links.revoke(link_in(self.work.posting, link_id))
        return Response(status=204)


class Invite(WorkView):
    @extend_schema(summary="Make personal links", request=Invitations, responses={201: LinkSerializer(many=True)})
    def post(self, request: Request, name: str) -> Response:
        invited = links.invite(self.work, **read_body(request, Invitations))
        return Response(LinkSerializer(invited, many=True).data, 201)


class Workers(WorkView, GenericAPIView):
    @extend_schema(
        summary="List the workers, with their time, checks, flags and pay",
        parameters=[WorkerFilter],
        responses=WorkerSerializer(many=True),
    )
    def get(self, request: Request, name: str) -> Response:
        page = self.paginate_queryset(select_participants(self.work, **read_query(request, WorkerFilter)))
        return self.get_paginated_response(WorkerSerializer(people_of(self.work, page or []), many=True).data)


class WorkerView(WorkView):
    def participant(self) -> Participant:
        return participant_in(self.work.posting, self.kwargs["worker_id"])

    def described(self) -> Response:
        return Response(WorkerSerializer(people_of(self.work, [self.participant()])[0]).data)


class OneWorker(WorkerView):
    @extend_schema(summary="Read one worker", responses=WorkerSerializer)
    def get(self, request: Request, name: str, worker_id: int) -> Response:
        return self.described()

    @extend_schema(summary="Change a worker's group or bonus", request=WorkerChange, responses=WorkerSerializer)
    def patch(self, request: Request, name: str, worker_id: int) -> Response:
        workers.change_worker(self.participant(), **read_body(request, WorkerChange))
        return self.described()


class Decision(WorkerView):
    @extend_schema(
        summary="Reject, exclude or reinstate a worker, or mark a preview",
        request=WorkerDecision,
        responses=WorkerSerializer,
    )
    def post(self, request: Request, name: str, worker_id: int) -> Response:
        workers.decide(self.work, self.participant(), **read_body(request, WorkerDecision))
        return self.described()


class Erase(WorkerView):
    @extend_schema(summary="Erase a worker's personal data everywhere", request=Erasure, responses=WorkerSerializer)
    def post(self, request: Request, name: str, worker_id: int) -> Response:
        workers.erase_worker(self.participant().worker, **read_body(request, Erasure))
        return self.described()


class Pay(WorkView):
    @extend_schema(summary="Read the hourly pay, and what is due", responses=PaySerializer)
    def get(self, request: Request, name: str) -> Response:
        pay = {"summary": summarise(self.work), "accounts": accounts_of(self.work)}
        return Response(PaySerializer(pay).data)


class PayLines(WorkView):
    @extend_schema(
        summary="Check a batch, an approval list or what is due against the work behind each line",
        parameters=[LineQuery],
        responses=PayLineSerializer(many=True),
    )
    def get(self, request: Request, name: str) -> Response:
        sums = sums_of_list(self.work, **read_query(request, LineQuery))
        return Response(PayLineSerializer(lines_of(self.work, sums), many=True).data)


class Clashes(WorkView):
    @extend_schema(summary="List the turns that were answered twice under one id", responses=ClashSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        return Response(ClashSerializer(self.work.clashes(), many=True).data)


class Approvals(WorkView):
    @extend_schema(
        summary="Download a Prolific study's approval list",
        parameters=[ApprovalQuery],
        responses={(200, "text/plain"): str},
    )
    def get(self, request: Request, name: str, link_id: int) -> HttpResponse:
        link = link_in(self.work.posting, link_id)
        return files.approval_list(self.work, link, **read_query(request, ApprovalQuery)).response()


class Payouts(WorkView):
    @extend_schema(summary="List the batches of payments", responses=PayoutSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        return Response(PayoutSerializer(payouts_of(self.work.posting), many=True).data)

    @extend_schema(summary="Issue what is due as a batch", request=NewPayout, responses={201: PayoutSerializer})
    def post(self, request: Request, name: str) -> Response:
        given = read_body(request, NewPayout)
        link = link_in(self.work.posting, given["link"]) if given["link"] else None
        payout = payouts.issue_payout(self.work, link, request.user.get_username(), given.get("study"))
        return Response(PayoutSerializer(payout).data, 201)


class OnePayout(WorkView):
    @extend_schema(summary="Cancel a batch that was never paid", responses={204: None})
    def delete(self, request: Request, name: str, payout_id: int) -> Response:
        payouts.cancel_payout(payout_in(self.work.posting, payout_id))
        return Response(status=204)


class PayoutFile(WorkView):
    @extend_schema(
        summary="Download a batch: Prolific's bonus list, or a spreadsheet",
        request=PayoutDownload,
        responses={(200, "text/plain"): str, (200, "text/csv"): str},
    )
    def post(self, request: Request, name: str, payout_id: int) -> HttpResponse:
        payout = payout_in(self.work.posting, payout_id)
        return files.payout_file(self.work, payout, **read_body(request, PayoutDownload)).response()


class Codes(WorkView):
    @extend_schema(summary="Check completion codes", request=PastedCodes, responses=CodeFindingSerializer(many=True))
    def post(self, request: Request, name: str) -> Response:
        findings = check_codes(self.work, read_body(request, PastedCodes)["text"])
        return Response(CodeFindingSerializer(findings, many=True).data)
