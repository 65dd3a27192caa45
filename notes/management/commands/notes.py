from django.core.management.base import CommandParser

from annotation.models import Round
from chat.models import System
from core.command import CommandWithActions, Options
from core.tables import aligned, one_line
from core.wording import counted
from notes import queries, serializers
from notes.actions import drafts, groups, naming, reading
from taxonomy.queries import named_version, version_summary


class Command(CommandWithActions):
    help = "Lists and groups a round's notes, and makes a taxonomy of the groups."

    def add_actions(self) -> None:
        parser = self._on_round("list", "List and search the notes.")
        parser.add_argument("--search", default="", metavar="WORDS", help="only notes that have all of these")
        parser.add_argument("--label", default="", metavar="CODE", help="only notes that came with this label")
        parser.add_argument("--group", type=int, metavar="ID", help="only this group's notes")

        parser = self._on_round("group", "Group the notes. Where there are groups, new notes join and no other moves.")
        parser.add_argument("--grain", type=int, metavar="N", help="group again, from -2 (coarse) to 2 (fine)")
        parser.add_argument("--seed", type=int, metavar="N", help="group again with this seed")
        self._on_round("groups", "Show the groups.")

        parser = self._on_round("place", "Put notes in a group, where they stay.")
        parser.add_argument("notes", nargs="*", type=int, metavar="NOTE")
        where = parser.add_mutually_exclusive_group(required=True)
        where.add_argument("--group", type=int, metavar="ID")
        where.add_argument("--name", help="the group with this name, which is made if there is none")
        self._on_round("release", "Let placed notes move again.").add_argument("notes", nargs="+", type=int)
        parser = self._on_round("suggest", "Suggest a group for each note that is not placed.")
        parser.add_argument("--apply", action="store_true", help="move the notes as suggested")

        parser = self._on_round("rename", "Name or define a group.")
        parser.add_argument("group", type=int)
        parser.add_argument("name", nargs="?")
        parser.add_argument("--definition")
        parser = self._on_round("merge", "Merge groups.")
        parser.add_argument("groups", nargs="+", type=int, metavar="GROUP")
        parser.add_argument("--into", type=int, required=True, metavar="GROUP")
        self._on_round("split", "Split a group in two.").add_argument("group", type=int)
        self._on_round("dissolve", "Remove a group. Its notes are then in none.").add_argument("group", type=int)
        self._on_round("undo", "Undo the last change to the groups.")
        self._on_round("redo", "Redo the change that was last undone.")

        parser = self._on_round("propose", "Have a model write the names and definitions that groups lack.")
        parser.add_argument("--system", required=True, help="the chat system to ask")
        parser = self._on_round("draft", "Make a draft taxonomy of the groups, or add them to one.")
        where = parser.add_mutually_exclusive_group(required=True)
        where.add_argument("--name", help="of the new taxonomy")
        where.add_argument("--add-to", metavar="TAXONOMY", help="such as bu or bu@draft")
        parser.add_argument("--group", type=int, action="append", metavar="ID", help="only this one; may be repeated")
        parser = self.action("category", "List the notes that a category was made from.")
        parser.add_argument("taxonomy")
        parser.add_argument("code")

    def _on_round(self, name: str, help: str) -> CommandParser:
        parser = self.action(name, help)
        parser.add_argument("round")
        return parser

    def handle(self, *args: str, **options: object) -> None:
        if "round" in options:
            self.round = Round.objects.named(str(options["round"]))
        super().handle(*args, **options)

    def do_list(self, options: Options) -> None:
        layout = queries.layout_of(self.round)
        ids = queries.find_notes(self.round, layout, options["search"], options["label"], options["group"])
        notes = queries.note_rows(self.round, ids)
        shown = serializers.NoteSerializer(notes, many=True, context={"layout": layout}).data
        self.reply(options, {"notes": shown}, _listed(notes))

    def do_category(self, options: Options) -> None:
        notes = queries.category_notes(named_version(options["taxonomy"]).scheme.category(options["code"]).from_notes)
        self.reply(options, serializers.CategoryNotesSerializer({"notes": notes}).data, _listed(notes))

    def do_group(self, options: Options) -> None:
        with self.progress() as progress:
            done = reading.group_notes(self.round, options["grain"], options["seed"], progress)
        self.do_groups(options, done.message)

    def do_groups(self, options: Options, said: str = "") -> None:
        shown = queries.describe_groups(self.round)
        grouping = shown["grouping"]
        rows = [
            (id, f"{len(it.notes):,}", _name(it.group.name, it.group.name_by), ", ".join(it.words))
            for id, it in grouping.summaries.items()
        ]
        table = aligned([("Group", "Notes", "Name", "Telling words"), *rows], right={0, 1}) if rows else "No groups."
        waiting = f"In no group: {counted(len(grouping.waiting), 'note')}." if grouping.waiting else ""
        text = "\n".join(filter(None, [said, table, waiting]))
        self.reply(options, serializers.NoteBoardSerializer(shown).data, text)

    def do_place(self, options: Options) -> None:
        self._say(options, groups.place_notes(self.round, options["notes"], options["group"], options["name"]))

    def do_release(self, options: Options) -> None:
        self._say(options, groups.release_notes(self.round, options["notes"]))

    def do_suggest(self, options: Options) -> None:
        if options["apply"]:
            return self._say(options, groups.follow_suggestions(self.round))
        grouping = queries.load_board(self.round)[1]
        rows = [
            (it.note, it.group, f"{it.margin:.3f}", grouping.summary(it.group).title) for it in grouping.suggestions
        ]
        text = aligned([("Note", "Group", "Margin", ""), *rows], right={0, 1, 2}) if rows else groups.NO_SUGGESTIONS
        self.reply(options, serializers.NoteSuggestionsSerializer(grouping).data, text)

    def do_rename(self, options: Options) -> None:
        self._say(options, groups.describe_group(self.round, options["group"], options["name"], options["definition"]))

    def do_merge(self, options: Options) -> None:
        self._say(options, groups.merge_groups(self.round, options["groups"], options["into"]))

    def do_split(self, options: Options) -> None:
        self._say(options, groups.split_group(self.round, options["group"]))

    def do_dissolve(self, options: Options) -> None:
        self._say(options, groups.dissolve_group(self.round, options["group"]))

    def do_undo(self, options: Options) -> None:
        self._say(options, groups.undo(self.round))

    def do_redo(self, options: Options) -> None:
        self._say(options, groups.redo(self.round))

    def do_propose(self, options: Options) -> None:
        with self.progress() as progress:
            done = naming.propose_names(self.round, System.objects.named(options["system"]), progress)
        self.do_groups(options, done.message)

    def do_draft(self, options: Options) -> None:
        if options["add_to"] is None:
            draft = drafts.draft_taxonomy(self.round, options["name"], options["group"])
        else:
            draft = drafts.add_to_draft(self.round, named_version(options["add_to"]), options["group"])
        self.reply(options, version_summary(draft), f"{draft} has {len(draft.scheme.categories)} categories.")

    def _say(self, options: Options, done: groups.Done) -> None:
        self.reply(options, serializers.NoteChangeSerializer(done).data, done.message)


def _name(name: str, model: str) -> str:
    return f"{name} (model-written)" if model else name


def _listed(notes: list[queries.NoteRow]) -> str:
    rows = [(it.id, it.dialogue, it.turn, it.annotator or "", it.label or "", one_line(it.text)) for it in notes]
    head = ("Note", "Dialogue", "Turn", "Annotator", "Label", "Text")
    return aligned([head, *rows], right={0, 2}) if rows else "No notes."
