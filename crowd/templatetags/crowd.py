from decimal import Decimal

from django import template

from crowd import money
from crowd.queries.links import link_to_hand_out

register = template.Library()
register.filter(link_to_hand_out)
register.filter("as_rate", money.shown_rate)


@register.filter
def in_currency(amount: Decimal | None, currency: str) -> str:
    return "–" if amount is None else money.shown(amount, currency)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60:02} min"
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"
