from rest_framework import serializers

from access.serializers import Input
from chat.models import SYSTEM_FIELDS, System


class ChatSystem(Input, serializers.ModelSerializer):
    name = serializers.CharField(help_text="The subset of its dialogues. Workers never see it.")

    class Meta:
        model = System
        fields = SYSTEM_FIELDS
