from typing import Any

from django import forms

from chat.models import SYSTEM_FIELDS, System
from chat.validators import KEY_PREFIX


class SystemForm(forms.ModelForm):
    class Meta:
        model = System
        fields = SYSTEM_FIELDS
        widgets = {name: forms.Textarea({"rows": 4}) for name in ("prompt", "openings")} | {
            "parameters": forms.Textarea({"rows": 2})
        }

    def clean(self) -> dict[str, Any] | None:
        # What was typed in place of the variable's name may be the key itself, which no page may show.
        if self.data.get("key_variable") and not self.data["key_variable"].strip().startswith(KEY_PREFIX):
            self.data = {name: self.data[name] for name in self.data if name != "key_variable"}
        return super().clean()
