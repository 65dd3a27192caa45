from django import forms

from access.models import Role
from core.fields import NAME_LENGTH


class AccountForm(forms.Form):
    name = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))
    role = forms.ChoiceField(choices=Role.choices, initial=Role.RESEARCHER)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="What it is for, such as “analysis notebook”.")
    read_only = forms.BooleanField(required=False, label="Read-only: it has a reader's rights")
