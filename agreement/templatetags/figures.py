from django import template

from agreement import wording
from agreement.advice import caveat
from agreement.output.text import extent
from core.tables import whole_number

register = template.Library()
for show in (wording.decimal, wording.signed, wording.percent, wording.caption, whole_number, extent, caveat):
    register.filter(show)


@register.simple_tag
def context_of(turn: wording.Json) -> str:
    """Django's `with` can't set a variable that is named `context`."""
    return turn["dialogue_context"]
