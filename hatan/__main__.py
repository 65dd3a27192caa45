"""The `hatan` command."""

import atexit
import gc
import os
import sys

from hatan import __version__

SECTIONS = {
    "Start": ["demo", "serve", "user", "token"],
    "Dialogues": ["import", "corpus", "batch", "system", "collection"],
    "Labelling": ["taxonomy", "round", "crowd", "panel", "exercise"],
    "Results": ["findings", "report", "compare", "history", "review", "notes", "export", "release"],
    "Models and detectors": ["model", "detect", "score", "runs"],
    "Operating": ["worker", "beat", "health", "backup", "restore"],
}
# With Python's 700, an import, an export or a new site's migrations spend up to a third of their time collecting.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hatan.settings")
    # Start-up makes no garbage, and looking for some takes a tenth of it.
    gc.disable()
    import django
    from django.core.management import execute_from_command_line

    django.setup()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    atexit.register(gc.freeze)  # nor is any worth looking for at the end
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(overview())
        case ["version" | "--version"]:
            print(f"Hatan {__version__}")
        case arguments:
            if garbled := next(filter(_is_garbled, arguments), None):
                sys.exit(f"The argument {os.fsencode(garbled)!r} is not UTF-8 text. Set the terminal to UTF-8.")
            execute_from_command_line(["hatan", *arguments])


def _is_garbled(argument: str) -> bool:
    """Python turns bytes that it can't decode into lone surrogates. A file may well have such a name."""
    return any("\udc80" <= char <= "\udcff" for char in argument) and not os.path.exists(argument)  # noqa: PTH110


def overview() -> str:
    """Hatan's own commands, without the forty that Django and its add-ons bring."""
    from django.core.management import get_commands, load_command_class

    lines = ["Usage: hatan COMMAND …, or hatan COMMAND --help"]
    for section, names in SECTIONS.items():
        lines += ["", section]
        for name in names:
            first_sentence = load_command_class(get_commands()[name], name).help.partition(". ")[0]
            lines.append(f"  {name:<12}{first_sentence.rstrip('.')}")
    return "\n".join(lines)


if __name__ == "__main__":
    main()
