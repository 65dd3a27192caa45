"""The forms of the draft editor. Each finds its part by the page's query, and is blank without one."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

import msgspec
from django import forms
from django.conf import global_settings
from django.http import QueryDict
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from core.errors import NotFound, Refusal
from core.fields import NAME_LENGTH
from taxonomy import actions, categories, flows
from taxonomy.checks import ID_LENGTH, TEXT_LENGTH
from taxonomy.flows import walk
from taxonomy.models import Version
from taxonomy.queries import version_choices, version_or_404
from taxonomy.scheme import Category, Choice, Example, ExampleTurn, Group, Scheme, Target, Text

LANGUAGES = global_settings.LANGUAGES
Values = dict[str, str | bool | list[str]]
MOST_PARTS = 5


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


def seen_in(data: Mapping[str, Any]) -> Values:
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(data.get("seen", ""), type=Values)
    return {}


class PartForm(forms.Form):
    """A subclass adds its fields in `build`, and changes the scheme in `apply`."""

    title = ""

    def __init__(self, scheme: Scheme, query: QueryDict, data: QueryDict | None = None) -> None:
        super().__init__(data)
        self.scheme, self.query = scheme, query
        self.layout: list[tuple[str, list[str]]] = []
        self.their_changes: list[tuple[str, str]] = []
        self.orphans: list[str] = []  # typed into fields that no longer exist
        self.build()
        self.values: Values = {name: field.initial for name, field in self.fields.items()}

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

    def text_fields(self, name: str, label: str, text: Text, lines: int = 1, help: str = "") -> dict[str, forms.Field]:
        """A field per language."""
        fields: dict[str, forms.Field] = {}
        for language in self.scheme.languages:
            marked = ", model-translated" * (language in self.scheme.model_translated)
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
        typed = {language: self.cleaned_data[f"{name}_{language}"] for language in self.scheme.languages}
        if needed and not any(typed.values()):
            raise Refusal(needed)
        return {language: text for language, text in typed.items() if text}

    def save(self) -> str:
        if seen_in(self.data) != self.values or not self.is_valid():
            raise Invalid
        return self.apply()

    def take_in_their_changes(self) -> bool:
        """Fills the fields that this editor left alone with their present values. Whether anything had changed."""
        seen, data = seen_in(self.data), QueryDict(mutable=True)
        data.update(self.data)
        for name, field in self.fields.items():
            theirs = self.values[name]
            if seen.get(name) == theirs:
                continue
            self.their_changes.append((str(field.label), _in_words(field, theirs)))
            untouched = name not in seen or not field.has_changed(seen[name], self[name].data)
            if untouched and (name in seen or name not in data):
                data.setlist(name, theirs if isinstance(theirs, list) else [str(theirs)] * bool(theirs))
        self.orphans = typed_text(self.data, seen.keys() - self.fields.keys())
        self.data = data
        return seen != self.values


def typed_text(data: Mapping[str, Any], names: Iterable[str]) -> list[str]:
    """What an editor entered in these fields, apart from what was there already."""
    seen = seen_in(data)
    before = {name: seen.get(name, "") for name in sorted(names) if data.get(name)}
    return [
        data[name] for name, was in before.items() if isinstance(was, str) and TextField().has_changed(was, data[name])
    ]


def _in_words(field: forms.Field, value: str | bool | list[str]) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    labels = dict(getattr(field, "choices", ()))
    return ", ".join(labels.get(it, it) for it in (value if isinstance(value, list) else [value])) or "empty"


def _choice(label: str, value: str | None, choices: list[tuple[str, str]], help: str = "") -> forms.Field:
    return forms.ChoiceField(
        label=label, initial=value or "", choices=choices, required=False, widget=QuickSelect, help_text=help
    )


def _ticks(label: str, values: list[str], choices: list[tuple[str, str]], help: str = "") -> forms.Field:
    return forms.MultipleChoiceField(
        label=label,
        initial=values,
        choices=choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=help,
    )


class SettingsForm(PartForm):
    title = "Settings"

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
            main=_choice("Main language", scheme.languages[0], present, "It stands in for a missing text."),
            further=_choice("Add a language", "", [("", "—"), *further]),
            drop=_choice("Remove a language", "", [("", "—"), *present], "Its texts are deleted."),
        )
        self.add(model_translated=_ticks("Mark as model-translated", scheme.model_translated, present))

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


class CategoryForm(PartForm):
    def build(self) -> None:
        scheme, code = self.scheme, self.query.get("code")
        self.category = category = scheme.category(code) if code else Category(code="", name={})
        self.title = scheme.caption(category) if code else "New category"
        self.add(**self.text_fields("name", "Name", category.name))
        self.add(**self.text_fields("definition", "Definition", category.definition, 3))
        help = "Files and the API use it." if code else "Leave it empty for the next free number."
        row: dict[str, forms.Field] = {
            "code": forms.CharField(
                label="Code", initial=category.code, max_length=ID_LENGTH, required=bool(code), help_text=help
            )
        }
        if scheme.groups:
            groups = [(group.code, scheme.caption(group)) for group in scheme.groups]
            row["group"] = _choice("Main category", category.group, [("", "—"), *groups])
        self.add(**row)
        self.flag("is_other", "It is an Others, for what fits nowhere else", category.is_other)
        self.flag("no_error", "It means that there is no error", category.no_error)
        self.flag("needs_note", "Choosing it needs a note on why", category.needs_note)
        if scheme.multiple:
            self.flag("stands_alone", "It can't go with any other label", category.stands_alone)
            others = [(it.code, scheme.caption(it)) for it in scheme.categories if it is not category]
            self.add(excludes=_ticks("It can't go with", scheme.clashes(category), others))

    def apply(self) -> str:
        scheme, category, typed = self.scheme, self.category, self.cleaned_data
        category.name, category.definition = self.text("name", "Give the category a name."), self.text("definition")
        category.group, category.is_other = typed.get("group") or None, typed["is_other"]
        category.no_error, category.needs_note = typed["no_error"], typed["needs_note"]
        if category.code:
            categories.recode(scheme, {category.code: typed["code"]})
        else:
            category.code = typed["code"]
            categories.add_category(scheme, category)
        if "group" in self.changed_data:
            categories.gather(scheme)
        if scheme.multiple:
            category.stands_alone = typed["stands_alone"]
            categories.set_clashes(scheme, category, typed["excludes"])
        return f"#category-{category.code}"


class GroupForm(PartForm):
    def build(self) -> None:
        code = self.query.get("code")
        self.group = group = self.scheme.group(code) if code else Group(code="", name={})
        self.title = self.scheme.caption(group) if code else "New main category"
        self.add(**self.text_fields("name", "Name", group.name))
        self.add(**self.text_fields("definition", "Definition", group.definition, 3))
        self.add(code=forms.CharField(label="Code", initial=group.code, max_length=ID_LENGTH, help_text="Such as U."))

    def apply(self) -> str:
        group = self.group
        group.name, group.definition = self.text("name", "Give the main category a name."), self.text("definition")
        if group.code:
            categories.recode_group(self.scheme, group.code, self.cleaned_data["code"])
        else:
            self.scheme.groups.append(group)
        group.code = self.cleaned_data["code"]
        return ""


class SplitForm(PartForm):
    def build(self) -> None:
        self.category = self.scheme.category(self.query.get("code", ""))
        self.title = f"Split {self.scheme.caption(self.category)}"
        for number in range(1, MOST_PARTS + 1):
            name = self.category.name if number == 1 else {}
            help = "It keeps the code and the examples. A flow gains a question that picks the part." if name else ""
            self.add(**self.text_fields(f"part{number}", f"Name of part {number}", name, help=help))

    def apply(self) -> str:
        names = [name for number in range(1, MOST_PARTS + 1) if (name := self.text(f"part{number}"))]
        categories.split(self.scheme, self.category.code, names)
        return f"#category-{self.category.code}"


class ExampleForm(PartForm):
    KINDS = [("examples", "Example"), ("counter_examples", "Counter-example")]
    SPEAKERS = [("user", "User"), ("system", "System")]

    def build(self) -> None:
        self.category = self.scheme.category(self.query.get("code", ""))
        self.kind = "counter_examples" if self.query.get("kind") == "counter_examples" else "examples"
        self.title = f"{dict(self.KINDS)[self.kind]} for {self.scheme.caption(self.category)}"
        examples, number = getattr(self.category, self.kind), self.query.get("number")
        self.index = next((index for index in range(len(examples)) if str(index + 1) == number), None)
        if number and self.index is None:
            raise NotFound("The category no longer has this example.")
        example = Example(turns=[]) if self.index is None else examples[self.index]
        spare = [ExampleTurn(speaker=speaker, text={}) for speaker in ("user", "system")]
        self.turns = example.turns + spare * (1 if example.turns else 2)
        for n, turn in enumerate(self.turns, 1):
            help = "The last turn is the one judged. Empty turns are left out." * (n == 1)
            speaker = {f"speaker{n}": _choice(f"Speaker {n}", turn.speaker, self.SPEAKERS)}
            self.add(**speaker, **self.text_fields(f"turn{n}", f"Turn {n}", turn.text, help=help))
        self.add(**self.text_fields("note", "Why", example.note, 2))
        self.flag("markdown", "The system's turns are Markdown", example.markdown)
        self.add(kind=_choice("Show it as", self.kind, self.KINDS))

    def apply(self) -> str:
        typed = self.cleaned_data
        turns = [
            ExampleTurn(speaker=typed[f"speaker{n}"], text=self.text(f"turn{n}") or turn.text)
            for n, turn in enumerate(self.turns, 1)
            # A system that said nothing is an example too, so a turn that was blank already stays.
            if self.text(f"turn{n}") or (turn.text and not "".join(turn.text.values()).strip())
        ]
        examples = getattr(self.category, typed["kind"] or self.kind)
        if self.index is not None:
            del getattr(self.category, self.kind)[self.index]
        stays = self.index is not None and typed["kind"] == self.kind
        example = Example(turns=turns, markdown=typed["markdown"], note=self.text("note"))
        examples.insert(self.index if stays else len(examples), example)
        return f"category/?code={self.category.code}"


class QuestionForm(PartForm):
    NEW = "new"

    def build(self) -> None:
        scheme, route = self.scheme, walk(self.scheme)
        self.question = question = scheme.question(
            self.query.get("question") or (scheme.flow and scheme.flow.start) or ""
        )
        self.title = f"Question {route.numbers[question.id]}"
        self.add(**self.text_fields("text", "Question", question.text, 2))
        targets = [("", "—"), (self.NEW, "A new question")]
        targets += [(f"category:{it.code}", scheme.caption(it)) for it in scheme.categories]
        targets += [
            (f"question:{it.id}", f"Question {number}: {scheme.say(it.text)[:60]}")
            for number, it in enumerate(route.questions, 1)
        ]
        spare = Choice(id=flows.free_id("a", [choice.id for choice in question.choices]), text={})
        self.choices = [*deepcopy(question.choices), spare]
        for number, choice in enumerate(self.choices, 1):
            target = next((f"{kind}:{id}" for kind, id in choice.target._asdict().items() if id), "")
            label = "A further answer" if choice is spare else f"Answer {number}"
            self.add(**self.text_fields(f"answer_{choice.id}", label, choice.text))
            self.add(**{f"target_{choice.id}": _choice(f"{label} leads to", target, targets)})
        self.add(**self.text_fields("hint", "Hint", question.hint, 2))

    def apply(self) -> str:
        question, shown_next = self.question, self.question
        question.text, question.hint, question.choices = self.text("text"), self.text("hint"), []
        for choice in self.choices:
            choice.text, target = self.text(f"answer_{choice.id}"), self.cleaned_data[f"target_{choice.id}"]
            if not choice.text:
                if f"target_{choice.id}" in self.changed_data and target:
                    raise Refusal("An answer that leads somewhere needs a text.")
                continue
            if target == self.NEW:
                shown_next = flows.add_question(self.scheme)
                target = f"question:{shown_next.id}"
            kind, _, id = target.partition(":")
            choice.lead_to(Target(**{kind: id}) if id else Target())
            question.choices.append(choice)
        return question_page(shown_next.id)


def question_page(id: str) -> str:
    return f"flow/?question={id}#current"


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

    def save(self) -> Version:
        from taxonomy.files import MAX_FILE_BYTES

        file = self.cleaned_data["file"]
        return actions.import_file(file.read(MAX_FILE_BYTES + 1), file.name, self.cleaned_data["name"])
