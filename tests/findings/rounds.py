"""Taxonomies and rounds that findings are tested on."""

from annotation.models import Target
from taxonomy.actions import import_file
from tests.support.commands import hatan_json

_FAULTS = b"""
taxonomy: faults
note: For tests
title: {en: Faults}
multiple: true
groups:
  - {code: C, name: {en: Content}}
  - {code: M, name: {en: Manner}}
categories:
  - {code: ok, name: {en: Fine}, stands_alone: true, no_error: true, group: C}
  - {code: wrong, name: {en: Wrong}, group: C}
  - {code: rude, name: {en: Rude}, group: M}
  - {code: dull, name: {en: Dull}, group: M}
"""


def faults_taxonomy():
    """Its answers may have several labels, and one category means no error."""
    return str(import_file(_FAULTS, "faults.yaml", publish=True))


def found(round, *flags):
    return hatan_json("findings", round.name, *flags)


def rates(group, key="rates"):
    return {code: it["rate"] for code, it in group[key].items()}


def by_name(findings):
    return {group["name"]: group for group in findings["groups"]}


def targets(round):
    return list(Target.objects.filter(task__round=round).order_by("turn__dialogue", "turn__index"))
