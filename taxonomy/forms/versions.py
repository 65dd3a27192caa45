"""Forms about a whole version: starting it, importing it, and its settings."""

from collections.abc import Callable

from django import forms

from core.fields import NAME_LENGTH
from taxonomy import actions, categories
from taxonomy.forms.parts import LANGUAGES, PartForm, choice_field, language_name, ticks_field
from taxonomy.models import Version
from taxonomy.queries import version_choices, version_or_404


class NewForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="Commands and files call it by this name.")
    based_on = forms.ChoiceField(
        label="Start from", required=False, choices=lambda: [("", "Nothing"), *version_choices()]
    )
    language = forms.ChoiceField(choices=LANGUAGES, initial="en", help_text="A copy keeps its own languages.")

    def save(self) -> Version:
        typed = self.cleaned_data
        based_on = version_or_404(typed["based_on"]) if typed["based_on"] else None
        return actions.start_taxonomy(typed["name"], based_on, typed["language"])


class ImportForm(forms.Form):
    file = forms.FileField(help_text="An exported version. It becomes a draft, for you to check and publish.")
    name = forms.CharField(
        label="Taxonomy", max_length=NAME_LENGTH, required=False, help_text="Leave it empty to use the file's own."
    )

    def save(self, warn: Callable[[str], object]) -> Version:
        from taxonomy.files import MAX_FILE_BYTES

        file = self.cleaned_data["file"]
        return actions.import_file(file.read(MAX_FILE_BYTES + 1), file.name, self.cleaned_data["name"], warn=warn)


class SettingsForm(PartForm):
    title, what = "Settings", "Change the settings"

    def build(self) -> None:
        scheme = self.scheme
        self.add("Manual", **self.text_fields("title", "Title", scheme.title))
        self.add(**self.text_fields("prompt", "Question about each turn", scheme.prompt))
        self.add(**self.text_fields("introduction", "Introduction", scheme.introduction, 10, "Markdown works here."))
        self.add(**self.text_fields("credit", "Credit", scheme.credit, 3, "Whose taxonomy it is. It ends the manual."))
        if scheme.flow:
            self.add(**self.text_fields("note", "Note on the flow", scheme.flow.note, 2))
            self.flag("reconstructed", "The flow is reconstructed from a paper's text", scheme.flow.reconstructed)
        self.add("Answers")
        self.flag("multiple", "An answer may have several labels", scheme.multiple, "Each category then has rules.")
        self.flag("ordered", "The categories are an ordered scale", scheme.ordered)
        present = [(code, language_name(code)) for code in scheme.languages]
        further = [(code, name) for code, name in LANGUAGES if code not in scheme.languages]
        self.add(
            "Languages",
            main=choice_field("Main language", scheme.languages[0], present, "It stands in for a missing text."),
            further=choice_field("Add a language", "", [("", "—"), *further]),
            drop=choice_field("Remove a language", "", [("", "—"), *present], "Its texts are deleted."),
        )
        self.add(model_translated=ticks_field("Mark as model-translated", scheme.model_translated, present))

    def apply(self) -> str:
        scheme, typed = self.scheme, self.cleaned_data
        scheme.title = self.text("title", "Give the taxonomy a title.")
        scheme.prompt, scheme.introduction, scheme.credit = map(self.text, ("prompt", "introduction", "credit"))
        scheme.multiple, scheme.ordered = typed["multiple"], typed["ordered"]
        if scheme.flow:
            scheme.flow.note, scheme.flow.reconstructed = self.text("note"), typed["reconstructed"]
        scheme.model_translated = typed["model_translated"]
        wanted = dict.fromkeys([typed["main"], *scheme.languages, typed["further"]])
        categories.set_languages(scheme, [language for language in wanted if language not in ("", typed["drop"])])
        return "settings/"
