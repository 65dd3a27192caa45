"""Forms for a category, a main category or an example. The page's query has its key, or none for a new one."""

from django import forms

from taxonomy import categories
from taxonomy.checks import ID_LENGTH
from taxonomy.forms.parts import PartForm, choice_field, language_name, ticks_field
from taxonomy.keys import by_key, example_by_key
from taxonomy.scheme import Category, Example, ExampleTurn, Group

MOST_PARTS = 5


def category_page(category: Category) -> str:
    return f"category/?category={category.key}"


def group_page(group: Group) -> str:
    return f"group/?group={group.key}"


class CategoryForm(PartForm):
    def build(self) -> None:
        scheme, key = self.scheme, self.query.get("category")
        self.category = category = by_key(scheme.categories, key) if key else Category(code="", name={})
        self.title = scheme.caption(category) if key else "New category"
        marked = category.model_translated
        self.add(**self.text_fields("name", "Name", category.name, translated=marked))
        self.add(**self.text_fields("definition", "Definition", category.definition, 3, translated=marked))
        help = "Files and the API use it." if key else "Leave it empty for the next free number."
        row: dict[str, forms.Field] = {
            "code": forms.CharField(
                label="Code", initial=category.code, max_length=ID_LENGTH, required=bool(key), help_text=help
            )
        }
        if scheme.groups:
            groups = [(group.key, scheme.caption(group)) for group in scheme.groups]
            present = category.group and scheme.group(category.group).key
            row["group"] = choice_field("Main category", present, [("", "—"), *groups])
        self.add(**row)
        self.flag("is_other", "It is an Others, for what fits nowhere else", category.is_other)
        alone = "It then can't go with any other label." * scheme.multiple
        self.flag("no_error", "It means that there is no error", category.no_error, alone)
        self.flag("needs_note", "Choosing it needs a note on why", category.needs_note)
        if scheme.multiple:
            self.flag("stands_alone", "It can't go with any other label", category.stands_alone)
            others = [(it.key, scheme.caption(it)) for it in scheme.categories if it is not category]
            clashes = [scheme.category(code).key for code in scheme.clashes(category)]
            self.add(excludes=ticks_field("It can't go with", clashes, others))
        if marked:
            languages = [(code, language_name(code)) for code in scheme.languages]
            help = "The manual says so beside this category. Untick a language once its text is your own."
            self.add(model_translated=ticks_field("Mark as model-translated", marked, languages, help))

    def apply(self) -> str:
        scheme, category, typed = self.scheme, self.category, self.cleaned_data
        category.name, category.definition = self.text("name", "Give the category a name."), self.text("definition")
        category.group = by_key(scheme.groups, typed["group"]).code if typed.get("group") else None
        category.is_other, category.no_error = typed["is_other"], typed["no_error"]
        category.needs_note, category.model_translated = typed["needs_note"], typed.get("model_translated", [])
        if category.key:
            categories.recode(scheme, {category.code: typed["code"]})
        else:
            category.code = typed["code"]
            categories.add_category(scheme, category)
        if "group" in self.changed_data:
            categories.gather(scheme)
        category.stands_alone = typed.get("stands_alone", category.stands_alone)
        if "excludes" in self.changed_data:
            categories.set_clashes(
                scheme, category, [it.code for it in scheme.categories if it.key in typed["excludes"]]
            )
        self.what = f"{'Edit' if category.key else 'Add'} {scheme.caption(category)}"
        return f"#category-{category.code}"


class GroupForm(PartForm):
    def build(self) -> None:
        key = self.query.get("group")
        self.group = group = by_key(self.scheme.groups, key) if key else Group(code="", name={})
        self.title = self.scheme.caption(group) if key else "New main category"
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
        self.what = f"{'Edit' if group.key else 'Add'} the main category {self.scheme.caption(group)}"
        return ""


class SplitForm(PartForm):
    def build(self) -> None:
        self.category = by_key(self.scheme.categories, self.query.get("category", ""))
        self.title = self.what = f"Split {self.scheme.caption(self.category)}"
        for number in range(1, MOST_PARTS + 1):
            name = self.category.name if number == 1 else {}
            help = "It keeps the code and the examples. A flow gains a question that picks the part." if name else ""
            self.add(**self.text_fields(f"part{number}", f"Name of part {number}", name, help=help))

    def apply(self) -> str:
        names = [name for number in range(1, MOST_PARTS + 1) if (name := self.text(f"part{number}"))]
        categories.split(self.scheme, self.category.code, names)
        return f"#category-{self.category.code}"


class ExampleForm(PartForm):
    KINDS = {"examples": "Example", "counter_examples": "Counter-example"}
    SPEAKERS = [("user", "User"), ("system", "System")]

    def build(self) -> None:
        if key := self.query.get("example"):
            self.category, self.kind, self.example = example_by_key(self.scheme, key)
        else:
            self.category = by_key(self.scheme.categories, self.query.get("category", ""))
            self.kind = "counter_examples" if self.query.get("kind") == "counter_examples" else "examples"
            self.example = Example(turns=[])
        self.title = f"{self.KINDS[self.kind]} for {self.scheme.caption(self.category)}"
        spare = enumerate(["user", "system"] * (1 if key else 2), 1)
        self.turns = {turn.key: turn for turn in self.example.turns}
        self.turns |= {f"new{n}": ExampleTurn(speaker=speaker, text={}) for n, speaker in spare}
        for n, (name, turn) in enumerate(self.turns.items(), 1):
            help = "The last turn is the one judged. Empty turns are left out." * (n == 1)
            speaker = {f"speaker_{name}": choice_field(f"Speaker {n}", turn.speaker, self.SPEAKERS)}
            self.add(**speaker, **self.text_fields(f"turn_{name}", f"Turn {n}", turn.text, help=help))
        self.add(**self.text_fields("note", "Why", self.example.note, 2))
        self.flag("markdown", "The system's turns are Markdown", self.example.markdown)
        self.add(kind=choice_field("Show it as", self.kind, list(self.KINDS.items())))

    def apply(self) -> str:
        example, typed = self.example, self.cleaned_data
        example.turns, example.markdown, example.note = [], typed["markdown"], self.text("note")
        for name, turn in self.turns.items():
            # A system that said nothing is an example too, so a turn that was blank already stays.
            was_blank = turn.key and not "".join(turn.text.values()).strip()
            if (text := self.text(f"turn_{name}")) or was_blank:
                turn.speaker, turn.text = typed[f"speaker_{name}"], text or turn.text
                example.turns.append(turn)
        kind = typed["kind"] or self.kind
        if example.key and kind != self.kind:
            getattr(self.category, self.kind).remove(example)
        if not example.key or kind != self.kind:
            getattr(self.category, kind).append(example)
        self.what = (
            f"{'Edit an example of' if example.key else 'Add an example to'} {self.scheme.caption(self.category)}"
        )
        return category_page(self.category)
