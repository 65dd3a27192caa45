from core.errors import NotFound
from crowd import prolific
from crowd.http import DeadLink
from crowd.models import Entrance, Posting


def main_entrance(posting: Posting) -> Entrance | None:
    """The link to hand out, unless all are revoked or personal. A plain link comes before Prolific's."""
    shared = posting.entrances.filter(revoked_at=None).exclude(kind=Entrance.Kind.INVITATION)
    return shared.order_by("kind", "id").first()


def find_entrance(code: str) -> Entrance:
    """The way in with this code, even if it is revoked: those who are already in go on through it."""
    if code.isalnum() and (entrance := Entrance.objects.select_related("posting").filter(code=code).first()):
        return entrance
    raise DeadLink("unknown_link", "This link is not valid.")


def entrance_in(posting: Posting, entrance_id: int) -> Entrance:
    if entrance := posting.entrances.filter(pk=entrance_id).first():
        return entrance
    raise NotFound(f"There is no link number {entrance_id} here.")


def link_to_hand_out(entrance: Entrance) -> str:
    return prolific.study_url(entrance) if entrance.kind == Entrance.Kind.PROLIFIC else entrance.url
