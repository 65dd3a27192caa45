from pathlib import Path
from shlex import quote

from core.command import CommandWithActions, Options
from core.tables import aligned
from taxonomy.actions import import_file, publish_version, undo
from taxonomy.changes import compare
from taxonomy.lineage import Lineage
from taxonomy.models import Version
from taxonomy.queries import manual_language, named_draft, named_version, version_summary
from taxonomy.serializers import EditSerializer, VersionChangesSerializer, VersionSerializer

_VERSION = "such as bu (the latest), bu@1 or bu@draft (the newest draft)"


class Command(CommandWithActions):
    help = "List, show, compare, export, import and publish taxonomies, and print their manuals."

    def add_actions(self) -> None:
        self.action("list", "list every version and draft")
        show = self.action("show", "show a version's categories, and where they came from")
        export = self.action("export", "write a version's YAML file", json=False)
        manual = self.action("manual", "write the manual as Markdown, or as HTML to a .html file", json=False)
        publish = self.action("publish", "publish a draft")
        undoing = self.action("undo", "take back a draft's last change")
        redoing = self.action("redo", "make again the change that was undone last")
        for action in (show, export, manual, publish, undoing, redoing):
            action.add_argument("taxonomy", metavar="VERSION", help=_VERSION)
        for action in (export, manual):
            action.add_argument("--output", type=Path, metavar="PATH", help="instead of standard output")
        manual.add_argument("--language", help="such as ja; by default the version's main language")
        publish.add_argument("--note", default="", help="why this version is needed")
        comparing = self.action("compare", "list the changes from one version to another")
        comparing.add_argument("old", help=_VERSION)
        comparing.add_argument("new")
        reading = self.action("import", "read a YAML file as a draft")
        reading.add_argument("path", type=Path)
        reading.add_argument("--name", default="", help="the taxonomy, instead of the one that the file names")
        reading.add_argument("--note", default="", help="why this version is needed, instead of the file's note")
        reading.add_argument("--publish", action="store_true", help="publish it as the next version at once")

    def do_list(self, options: Options) -> None:
        versions = Version.objects.select_related("taxonomy", "parent__taxonomy").order_by("taxonomy__name", "id")
        rows = [version_summary(version) for version in versions]
        lines = [(row["version"], f"{row['categories']:3} categories", row["title"]) for row in rows]
        self.reply(options, {"versions": rows}, aligned(lines))

    def do_show(self, options: Options) -> None:
        version = named_version(options["taxonomy"])
        scheme, origins = version.scheme, Lineage().origins(version)
        lines = [f"{version}: {version.title}", version.note, ""]
        for category in scheme.categories:
            how, sources = origins[category.code]
            lines.append(scheme.caption(category) + (f"  [{how} from {sources}]" if sources else ""))
            lines.append(f"    {scheme.say(category.definition)}")
        if scheme.flow:
            origin = ", reconstructed from the paper's text" * scheme.flow.reconstructed
            lines += ["", f"Questions in its decision flow: {len(scheme.questions)}{origin}."]
        self.reply(options, VersionSerializer(version).data, "\n".join(lines))

    def do_compare(self, options: Options) -> None:
        found = compare(named_version(options["old"]), named_version(options["new"]))
        reworded = [f"Reworded {it.place} ({it.language})\n  - {it.before}\n  + {it.after}" for it in found.wording]
        data = VersionChangesSerializer(found).data
        self.reply(options, data, "\n".join(found.categories + found.flow + reworded) or "They are the same.")

    def do_export(self, options: Options) -> None:
        from taxonomy.files import dump_version

        self._write(options["output"], dump_version(named_version(options["taxonomy"])).decode())

    def do_manual(self, options: Options) -> None:
        from taxonomy.manual import manual_document, manual_markdown

        version, output = named_version(options["taxonomy"]), options["output"]
        language = manual_language(version, options["language"])
        as_html = output and output.suffix.lower() in (".html", ".htm")
        self._write(output, (manual_document if as_html else manual_markdown)(version, language))

    def do_import(self, options: Options) -> None:
        from taxonomy.files import MAX_FILE_BYTES

        with options["path"].open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        given = {key: options[key] for key in ("name", "publish", "note")}
        version = import_file(data, options["path"].name, **given, warn=self.stderr.write)
        next_step = f" Rounds can use it after `hatan taxonomy publish {quote(version.taxonomy.name)} --note WHY`."
        self.reply(options, version_summary(version), f"Imported {version}.{next_step * version.is_draft}")

    def do_publish(self, options: Options) -> None:
        version = publish_version(named_draft(options["taxonomy"]), options["note"])
        self.reply(options, version_summary(version), f"Published {version}.")

    def do_undo(self, options: Options, redo: bool = False) -> None:
        edit = undo(named_draft(options["taxonomy"]), redo=redo)
        self.reply(options, EditSerializer(edit).data, edit.outcome)

    def do_redo(self, options: Options) -> None:
        self.do_undo(options, redo=True)

    def _write(self, output: Path | None, text: str) -> None:
        if output:
            output.write_text(text, encoding="utf-8")
        else:
            self.stdout.write(text)
