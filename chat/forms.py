from typing import Any

from django import forms

from chat.models import SYSTEM_FIELDS, KeyTie, System
from chat.validators import KEY_PREFIX


class SystemForm(forms.ModelForm):
    class Meta:
        model = System
        fields = SYSTEM_FIELDS
        widgets = {name: forms.Textarea({"rows": 4}) for name in ("prompt", "openings")} | {
            "parameters": forms.Textarea({"rows": 2})
        }

    def clean(self) -> dict[str, Any] | None:
        _forget_a_key(self, "key_variable")
        return super().clean()


class KeyTieForm(forms.Form):
    variable, origin = forms.fields_for_model(KeyTie, ["variable", "origin"]).values()

    def clean(self) -> dict[str, Any] | None:
        _forget_a_key(self, "variable")
        return super().clean()


def _forget_a_key(form: forms.BaseForm, field: str) -> None:
    """What was typed in place of the variable's name may be the key itself, which no page may show."""
    if not form.data.get(field, KEY_PREFIX).strip().startswith(KEY_PREFIX):
        form.data = {name: form.data[name] for name in form.data if name != field}
