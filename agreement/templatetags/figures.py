from django import template

from agreement import wording
from agreement.advice import caveat
from agreement.output.text import extent
from core.tables import whole_number

register = template.Library()
for show in (wording.decimal, wording.signed, wording.percent, wording.caption, whole_number, extent, caveat):
    register.filter(show)
