from core.errors import NotFound
from crowd import prolific
from crowd.http import DeadLink
from crowd.models import Link, Posting


def main_link(posting: Posting) -> Link | None:
    """The link to hand out, unless all are revoked or personal. A plain link comes before Prolific's."""
    shared = posting.links.filter(revoked_at=None).exclude(kind=Link.Kind.INVITATION)
    return shared.order_by("kind", "id").first()


def find_link(code: str) -> Link:
    """Even if it is revoked, since those who joined before that go on through it."""
    if code.isalnum() and (link := Link.objects.select_related("posting").filter(code=code).first()):
        return link
    raise DeadLink("unknown_link", "This link is not valid.")


def link_in(posting: Posting, link_id: int) -> Link:
    if link := posting.links.filter(pk=link_id).first():
        return link
    raise NotFound(f"There is no link number {link_id} here.")


def link_to_hand_out(link: Link) -> str:
    return prolific.study_url(link) if link.kind == Link.Kind.PROLIFIC else link.url
