"""What the REST API takes, and what it and `hatan crowd --json` give. Money is a string, never a float."""

from typing import Any

from rest_framework import serializers as s

from access.policy import LARGEST_ID
from access.serializers import Input
from crowd.actions import postings
from crowd.actions.links import EVERY_OPTION, MOST_INVITATIONS
from crowd.actions.workers import CHANGEABLE, DECISIONS, REASON_LENGTH
from crowd.files import ID_KINDS
from crowd.models import Link, Participant, Posting
from crowd.queries.codes import MOST_CHARACTERS, Verdict
from crowd.queries.links import link_to_hand_out
from crowd.queries.workers import Status


def _text(length: int, **options: Any) -> s.CharField:
    return s.CharField(max_length=length, allow_blank=True, required=False, **options)


class NewWorkerQuestion(Input):
    text = s.CharField()
    choices = s.ListField(child=s.CharField(), required=False, help_text="With none, workers type their answer.")
    required = s.BooleanField(required=False)  # type: ignore[assignment]


class TermsChange(Input, s.ModelSerializer):
    questions = s.ListField(child=NewWorkerQuestion(), max_length=postings.MOST_QUESTIONS, required=False)

    class Meta:
        model = Posting
        fields = [*Posting.TEXTS, "questions", *Posting.RATES]


class LinkChange(Input, s.ModelSerializer):
    class Meta:
        model = Link
        fields = [*EVERY_OPTION]


class NewLink(LinkChange):
    platform = _text(
        50,
        help_text="`prolific` for a Prolific study. Any other name makes a plain link for that platform, "
        "and `link` one that names none.",
    )


class Invitations(Input):
    names = s.ListField(child=s.CharField(max_length=200), min_length=1, max_length=MOST_INVITATIONS)
    group = s.CharField(max_length=100, required=False)


class WorkerFilter(Input):
    status = s.ChoiceField(Status.values, required=False)
    group = _text(100)
    search = _text(200, help_text="Part of a pseudonym or id, or a whole code.")
    flagged = s.BooleanField(required=False)


class WorkerChange(Input, s.ModelSerializer):
    class Meta:
        model = Participant
        fields = CHANGEABLE


class WorkerDecision(Input):
    decision = s.ChoiceField(list(DECISIONS.items()))
    reason = _text(REASON_LENGTH, help_text="Needed to reject or exclude. Reports and exports show it.")


class Erasure(Input):
    even_if_unpaid = s.BooleanField(default=False)


def _study() -> s.CharField:
    return _text(64, help_text="Prolific's STUDY_ID. Needed where one link has served several studies.")


class ApprovalQuery(Input):
    study = _study()
    part = s.IntegerField(min_value=1, required=False, help_text="Needed past 1,000 lines, which is one part.")
    ids = s.ChoiceField(list(ID_KINDS), default="submission")


class NewPayout(Input):
    link = s.IntegerField(min_value=1, max_value=LARGEST_ID, allow_null=True, help_text="Null for all invitees.")
    study = _study()


class LineQuery(Input):
    batch = s.IntegerField(min_value=1, max_value=LARGEST_ID, required=False, help_text="Without it, what is due.")
    link = s.IntegerField(min_value=1, max_value=LARGEST_ID, required=False, help_text="Without it, all invitees.")
    study = _study()
    approvals = s.BooleanField(required=False, help_text="The study's approval list.")


class PayoutDownload(Input):
    again = s.BooleanField(default=False, help_text="Needed after the first time, since paying it twice pays twice.")


class PastedCodes(Input):
    text = s.CharField(max_length=MOST_CHARACTERS, trim_whitespace=False, help_text="Codes, or rows that hold them.")


def _sum(**options: Any) -> s.DecimalField:
    return s.DecimalField(max_digits=None, decimal_places=2, **options)


class WorkerQuestionSerializer(s.Serializer):
    text = s.CharField()
    choices = s.ListField(child=s.CharField(), help_text="With none, workers type their answer.")
    required = s.BooleanField()  # type: ignore[assignment]


class TermsSerializer(s.ModelSerializer):
    questions = WorkerQuestionSerializer(many=True)

    class Meta:
        model = Posting
        fields = TermsChange.Meta.fields
        read_only_fields = [*Posting.TEXTS, *Posting.RATES]


class LinkSerializer(s.ModelSerializer):
    url = s.SerializerMethodField(help_text="The link to hand out. Prolific's has its placeholders.")

    class Meta:
        model = Link
        fields = read_only_fields = ["id", "kind", "code", "url", "invitee", *EVERY_OPTION, "revoked_at"]

    def get_url(self, link: Link) -> str:
        return link_to_hand_out(link)


class WorkerScoreSerializer(s.Serializer):
    marks = s.IntegerField()
    out_of = s.IntegerField()


class WorkerSerializer(s.Serializer):
    """A `Person`."""

    id = s.IntegerField(source="participant.pk")
    name = s.CharField(source="participant.worker.name", help_text="As in reports and exports.")
    worker_id = s.CharField(source="participant.worker.external_id", help_text="On their platform.")
    link = s.IntegerField(source="participant.link_id", allow_null=True)
    group = s.CharField(source="participant.group", allow_blank=True)
    status = s.ChoiceField(Status.values)
    reason = s.CharField(source="participant.excluded_reason", allow_blank=True)
    joined_at = s.DateTimeField(source="participant.joined_at")
    finished_at = s.DateTimeField(source="participant.finished_at", allow_null=True)
    erased_at = s.DateTimeField(source="participant.worker.erased_at", allow_null=True)
    seconds = s.FloatField(allow_null=True)
    dialogues = s.IntegerField(source="standing.dialogues", help_text="Checks and surplus work included.")
    surplus = s.IntegerField(source="standing.surplus")
    skipped = s.IntegerField(source="standing.skipped")
    test = WorkerScoreSerializer(source="standing.test", allow_null=True)
    checks = WorkerScoreSerializer(source="standing.checks", allow_null=True)
    flags = s.ListField(source="standing.flags", child=s.CharField())
    extra_bonus = _sum(source="participant.extra_bonus")
    earned = _sum()
    hourly_pay = _sum(allow_null=True)
    code = s.CharField(source="participant.code_given", allow_blank=True)
    platform = s.CharField(source="participant.worker.platform", allow_blank=True)
    study_id = s.CharField(allow_blank=True)
    submission_id = s.CharField(allow_blank=True, help_text="The Prolific submission that their work is credited to.")
    answers = s.DictField(source="participant.answers", child=s.CharField(), allow_null=True)


class PayLineSerializer(s.Serializer):
    """One line of a pay file or an approval list. The four parts make up all that the worker has earned."""

    amount = _sum()
    reward = _sum(source="person.earnings.reward")
    fee = _sum(source="person.earnings.fee")
    bonus = _sum(source="person.earnings.bonus")
    extra_bonus = _sum(source="person.earnings.extra")
    in_batches = _sum(source="issued", help_text="In all batches that are not cancelled.")
    worker = WorkerSerializer(source="person")


class ClashSerializer(s.Serializer):
    """One turn that was answered twice under one id. The first answer is the one that counts."""

    worker = s.IntegerField(source="participant_id")
    dialogue = s.CharField()
    turn = s.IntegerField()
    first = s.CharField(allow_blank=True)
    first_comment = s.CharField(allow_blank=True)
    second = s.CharField(allow_blank=True)
    second_comment = s.CharField(allow_blank=True)
    given_at = s.DateTimeField()


class StudyPaySerializer(s.Serializer):
    link = s.IntegerField(source="link.pk")
    study = s.CharField(allow_blank=True)
    median_seconds = s.FloatField()
    hourly_reward = _sum()
    minimum = _sum()
    is_underpaid = s.BooleanField()
    reward_needed = _sum()


class DueSerializer(s.Serializer):
    link = s.IntegerField(source="link.pk", allow_null=True, help_text="Null for all invitees.")
    study = s.CharField(allow_blank=True, help_text="Prolific's STUDY_ID.")
    workers = s.IntegerField()
    finished = s.IntegerField()
    due = _sum(source="total", help_text="In no batch yet. For Prolific, the bonuses and fees only.")


class PaySerializer(s.Serializer):
    """A dict of a `Summary` and the `accounts`."""

    counts = s.DictField(source="summary.counts", child=s.IntegerField(), help_text="Workers by status.")
    is_sampled = s.BooleanField(source="summary.is_sampled", help_text="Flags and medians are of the latest 1,000.")
    flagged = s.IntegerField(source="summary.flagged")
    median_seconds = s.FloatField(source="summary.median_seconds", allow_null=True)
    median_hourly_pay = _sum(source="summary.median_hourly_pay", allow_null=True)
    prolific = StudyPaySerializer(source="summary.studies", many=True)
    accounts = DueSerializer(many=True)


class PayoutSerializer(s.Serializer):
    id = s.IntegerField()
    link = s.IntegerField(source="link_id", allow_null=True, help_text="Null for all invitees.")
    study = s.CharField(source="study_id", allow_blank=True)
    workers = s.IntegerField()
    total = _sum()
    issued_by = s.CharField(allow_blank=True)
    issued_at = s.DateTimeField()
    downloaded_at = s.DateTimeField(allow_null=True)
    cancelled_at = s.DateTimeField(allow_null=True)


class CodeFindingSerializer(s.Serializer):
    line = s.IntegerField()
    text = s.CharField(allow_blank=True)
    verdict = s.ChoiceField(Verdict.values)
    code = s.CharField(allow_blank=True)
    worker = s.CharField(source="holder.name", allow_null=True)
    worker_id = s.CharField(source="holder.worker_id", allow_null=True)
    dialogues = s.IntegerField(allow_null=True, help_text="How many that worker did.")
