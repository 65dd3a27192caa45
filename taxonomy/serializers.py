from rest_framework import serializers

from access.serializers import Input, Upload
from taxonomy.models import Edit


class VersionSummarySerializer(serializers.Serializer):
    version = serializers.CharField(source="*", help_text="Such as `bu@2` or `bu@draft`.")
    title = serializers.CharField()
    based_on = serializers.CharField(source="parent", allow_null=True)
    note = serializers.CharField(help_text="Why it was published.")
    categories = serializers.IntegerField(source="category_count")
    has_flow = serializers.BooleanField()


class VersionSerializer(VersionSummarySerializer):
    content = serializers.DictField(
        source="plain_content", help_text="Its categories, groups and flow, as in its file."
    )


class TaxonomySerializer(serializers.Serializer):
    name = serializers.CharField()
    versions = VersionSummarySerializer(many=True, help_text="In the order in which they were started.")


class EditSerializer(serializers.ModelSerializer):
    class Meta:
        model = Edit
        fields = ["what", "made_at", "is_undone"]


class RewordingSerializer(serializers.Serializer):
    place = serializers.CharField()
    language = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class VersionChangesSerializer(serializers.Serializer):
    categories = serializers.ListField(child=serializers.CharField())
    flow = serializers.ListField(child=serializers.CharField())
    wording = RewordingSerializer(many=True)


class Publication(Input):
    note = serializers.CharField(required=False, help_text="Why this version is needed, instead of the note it has.")


class TaxonomyFile(Publication):
    file = Upload(help_text="YAML or JSON, as a version's `file/` gives it.")
    name = serializers.CharField(required=False, help_text="The taxonomy, instead of the one that the file names.")
    publish = serializers.BooleanField(default=False, help_text="Publish it as the next version at once.")


class ManualQuery(Input):
    format = serializers.ChoiceField(["markdown", "html"], default="markdown")
    language = serializers.CharField(required=False, help_text="By default the version's main language.")


class ChangesQuery(Input):
    since = serializers.CharField(required=False, help_text="By default the version that it is based on.")
