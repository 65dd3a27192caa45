from django.urls import reverse
from rest_framework import serializers

from access.serializers import Input
from jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField(help_text="Ask here until `state` is `done` or `failed`.")
    result = serializers.DictField(help_text="What it made, once it is done.")

    class Meta:
        model = Job
        fields = read_only_fields = (
            "id", "url", "title", "state", "step", "done", "total", "result", "error",
            "created_at", "started_at", "finished_at",
        )  # fmt: skip

    def get_url(self, job: Job) -> str:
        return self.context["request"].build_absolute_uri(reverse("jobs:api_job", args=[job.pk]))


class JobFilter(Input):
    state = serializers.ChoiceField(Job.State.values, required=False)
