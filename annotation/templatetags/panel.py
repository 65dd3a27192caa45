from typing import Any

from django import template

from annotation.models import Round
from annotation.queries.seats import seats_of

register = template.Library()


@register.inclusion_tag("annotation/panel.html", takes_context=True)
def panel(context: template.Context, round: Round) -> dict[str, Any]:
    """A fixed panel's seats, for the round's overview. Other rounds show nothing."""
    seats = [] if round.state == Round.State.DRAFT else seats_of(round)
    idle = [seat for seat in seats if seat.is_idle and round.state == Round.State.OPEN]
    # A seat that nobody has taken yet is no news until another has finished.
    is_late = any(not seat.left for seat in seats)
    return {
        "round": round,
        "seats": seats,
        "idle": [seat for seat in idle if seat.holder or seat.done or is_late],
        "can_change": context.get("can_change"),
        "csrf_token": context.get("csrf_token"),
    }
