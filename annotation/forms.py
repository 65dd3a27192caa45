from django import forms


class RulesForm(forms.Form):
    pass_mark = forms.FloatField(
        min_value=0,
        max_value=100,
        label="Pass mark, in percent",
        help_text="The share of marked turns that a worker must get right: to pass the test, and to escape a flag.",
    )
    check_every = forms.IntegerField(
        min_value=2,
        max_value=1000,
        label="One check in every … dialogues",
        help_text="Checks count towards a worker's dialogues, and are paid.",
    )
