"""What the forms of the draft editor share: texts in several languages, and taking turns with other editors."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

import msgspec
from django import forms
from django.conf import global_settings
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from core.errors import Refusal
from taxonomy.checks import TEXT_LENGTH
from taxonomy.scheme import Scheme, Text

LANGUAGES = global_settings.LANGUAGES
Value = str | list[str]  # what is typed, or what is chosen
Values = dict[str, Value]
_GONE = {"invalid_choice": "What you chose is no longer in the draft. Choose again."}


class Invalid(Refusal):
    """The form's own errors say why."""


class QuickSelect(forms.Select):
    """Django renders a template per option, which is too slow for several lists of every category and question."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        choices: Any = self.choices
        options = [(key, " selected" * (key == value), label) for key, label in choices]
        body = format_html_join("", '<option value="{}"{}>{}</option>', options)
        return format_html('<select name="{}" id="{}">{}</select>', name, (attrs or {})["id"], body)


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


def language_name(code: str) -> str:
    return dict(LANGUAGES).get(code, code)


def seen_in(data: QueryDict) -> Values:
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(data.get("seen", ""), type=Values)
    return {}


class PartForm(forms.Form):
    """A subclass adds its fields in `build`, and changes the scheme in `apply`.

    The page carries the values that it opened with. Only the fields that its editor changed are saved, on top of the
    draft as it is by then. So a field's name, and each of its choices, must always stand for the same thing.
    """

    title = ""
    what = ""  # how Undo names the change

    def __init__(self, scheme: Scheme, query: QueryDict, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.scheme, self.query = scheme, query
        self.layout: list[tuple[str, list[str]]] = []
        self.clashes: list[tuple[str, str]] = []  # each field that someone else changed too, and what it holds now
        self.orphans: list[str] = []  # typed into fields that no longer exist
        self.is_stale = False
        self.build()
        self.values: Values = {name: _value_of(field) for name, field in self.fields.items()}
        if data is not None:
            self._take_in_others_changes(data)

    def build(self) -> None:
        raise NotImplementedError

    def apply(self) -> str:
        """Returns the page to go to, relative to the draft's."""
        raise NotImplementedError

    @property
    def seen(self) -> str:
        return msgspec.json.encode(self.values).decode()

    @property
    def rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(heading, [self[name] for name in names]) for heading, names in self.layout]

    def add(self, heading: str = "", /, **fields: forms.Field) -> None:
        """One row."""
        self.fields |= fields
        self.layout.append((heading, list(fields)))

    def flag(self, name: str, label: str, value: bool, help: str = "") -> None:
        self.add(**{name: forms.BooleanField(label=label, initial=value, required=False, help_text=help)})

    def text_fields(
        self, name: str, label: str, text: Text, lines: int = 1, help: str = "", translated: Collection[str] = ()
    ) -> dict[str, forms.Field]:
        """A field per language. `translated` are those that are model-translated for this text alone."""
        fields: dict[str, forms.Field] = {}
        for language in self.scheme.languages:
            marked = ", model-translated" * (language in self.scheme.model_translated or language in translated)
            value = text.get(language, "")
            several_lines = lines > 1 or "\n" in value
            widget = forms.Textarea({"rows": max(lines, 2)}) if several_lines else forms.TextInput()
            widget.attrs["lang"] = language
            fields[f"{name}_{language}"] = TextField(
                label=f"{label} ({language_name(language)}{marked})" if len(self.scheme.languages) > 1 else label,
                initial=value,
                required=False,
                max_length=TEXT_LENGTH,
                widget=widget,
                help_text="" if fields else help,
            )
        return fields

    def text(self, name: str, needed: str = "") -> Text:
        """What was typed for `text_fields`. `needed` is the message for leaving them all empty."""
        typed = {language: self._typed(f"{name}_{language}") for language in self.scheme.languages}
        if needed and not any(text.strip() for text in typed.values()):
            raise Refusal(needed)
        return {language: text for language, text in typed.items() if text}

    def save(self) -> str:
        if self.is_stale or not self.is_valid():
            raise Invalid
        return self.apply()

    def _typed(self, name: str) -> str:
        """An untouched text keeps the spaces around it, so that saving it is no change."""
        return str(self.cleaned_data[name] if name in self.changed_data else self.values[name])

    def _take_in_others_changes(self, sent: QueryDict) -> None:
        seen, merged = seen_in(sent), sent.copy()
        for name, now in self.values.items():
            if not (name in seen or name in sent) or _holds(sent, name, seen.get(name)):
                merged.setlist(name, [now] if isinstance(now, str) else now)
            elif seen.get(name) != now and not _holds(sent, name, now):
                self.clashes.append((str(self.fields[name].label), _in_words(self.fields[name], now)))
        self.orphans = typed_text(sent, seen.keys() - self.values.keys())
        lost = any(not _holds(sent, name, seen[name]) for name in seen.keys() - self.values.keys())
        self.data, self.is_stale = merged, bool(self.clashes or lost or not seen)


def typed_text(data: QueryDict, names: Iterable[str]) -> list[str]:
    """What an editor wrote in these fields, apart from what was there already."""
    seen = seen_in(data)
    before = {name: seen.get(name, "") for name in sorted(names) if data.get(name)}
    return [str(data[name]) for name, was in before.items() if isinstance(was, str) and not _holds(data, name, was)]


def _value_of(field: forms.Field) -> Value:
    if isinstance(field, forms.BooleanField):
        return ["on"] * bool(field.initial)
    if isinstance(field, forms.MultipleChoiceField):
        return sorted(field.initial)
    return [field.initial] if isinstance(field, forms.ChoiceField) else str(field.initial)


def _holds(data: QueryDict, name: str, value: Value | None) -> bool:
    if isinstance(value, str):
        return not TextField().has_changed(value, data.get(name))
    return sorted(data.getlist(name)) == value


def _in_words(field: forms.Field, value: Value) -> str:
    if isinstance(field, forms.BooleanField):
        return "on" if value else "off"
    labels = dict(getattr(field, "choices", ()))
    return (value if isinstance(value, str) else ", ".join(labels.get(it, it) for it in value)) or "empty"


def choice_field(label: str, value: str | None, choices: list[tuple[str, str]], help: str = "") -> forms.Field:
    return forms.ChoiceField(
        label=label,
        initial=value or "",
        choices=choices,
        required=False,
        widget=QuickSelect,
        help_text=help,
        error_messages=_GONE,
    )


def ticks_field(label: str, values: list[str], choices: list[tuple[str, str]], help: str = "") -> forms.Field:
    return forms.MultipleChoiceField(
        label=label,
        initial=values,
        choices=choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=help,
        error_messages=_GONE,
    )
