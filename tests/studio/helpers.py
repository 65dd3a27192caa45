from tests.support.study import ApiWorker, make_round


def finished_round(name="first", labels=("B", "B"), **options):
    """A full round. Worker n is `<name>-n`, and gives labels[n]."""
    round = make_round(name, annotators=len(labels), **options)
    for number, label in enumerate(labels):
        ApiWorker(round, f"{name}-{number}").finish(label)
    round.refresh_from_db()
    return round


def turns_of(round):
    return set(round.tasks.values_list("dialogue__source_id", "targets__turn__index"))


def treat_as_large(monkeypatch, above):
    for module in ("corpus.queries", "studio.actions"):
        monkeypatch.setattr(f"{module}.MOST_DIALOGUES_AT_ONCE", above)
