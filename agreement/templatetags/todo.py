from collections import defaultdict
from typing import Any

from django import template
from django.db.models import Count

from agreement.models import Remark
from agreement.queries.reviews import marks_for
from agreement.viewer import Viewer
from annotation.models import Judgement
from taxonomy.answers import split_label
from taxonomy.models import Version

register = template.Library()


@register.inclusion_tag("agreement/todo.html", takes_context=True)
def manual_todo(context: template.Context, version: Version) -> dict[str, Any]:
    """A draft's to-do list: the turns on which reviewers found the manual unclear."""
    if not version.is_draft:
        return {}
    viewer = Viewer(context["user"])
    marks = list(viewer.narrow(marks_for(version.taxonomy, version)))
    viewer.show([mark.target.turn.dialogue_id for mark in marks])
    names = _names_given(marks)
    return {
        "version": version,
        "marks": [(mark, names[mark.target_id]) for mark in marks],
        "left": sum(mark.done_in_id != version.pk for mark in marks),
        "can_change": context["can_change"],
        "csrf_token": context["csrf_token"],
    }


def _names_given(marks: list[Remark]) -> defaultdict[int, list[str]]:
    """By target id, the categories that annotators chose. Names, since the draft may have other codes."""
    counted = Judgement.objects.filter(target__in=[mark.target_id for mark in marks], status=Judgement.Status.COUNTED)
    versions = Version.objects.in_bulk({mark.round.version_id for mark in marks})
    names = defaultdict(list)
    rows = counted.values_list("target", "round__version", "label").annotate(votes=Count("pk"))
    for target_id, version_id, label, votes in rows.order_by("-votes", "label"):
        scheme = versions[version_id].scheme
        name = " + ".join(scheme.say(scheme.category(code).name) for code in split_label(label))
        names[target_id].append(f"{name} ×{votes}")
    return names
