from typing import Any

from django import forms
from django.conf import settings

from chat.models import System
from collection.models import RULES, Collection


class CollectionForm(forms.ModelForm):
    systems = forms.ModelMultipleChoiceField(
        System.objects.all(),
        widget=forms.CheckboxSelectMultiple,
        help_text="They are dealt out evenly, and workers never see their names.",
    )
    language = forms.ChoiceField(choices=settings.LANGUAGES, help_text="Of the worker's page.")

    class Meta:
        model = Collection
        fields = ("name", "systems", *RULES)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            del self.fields["name"]
            self.initial["language"] = self.instance.posting.language
