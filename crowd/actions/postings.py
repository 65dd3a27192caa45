"""Making a posting, and changing what its workers are told, asked and paid."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from access.models import digest_of
from core.errors import Refusal
from core.fields import assign
from crowd.actions.consents import ANSWER_LENGTH
from crowd.models import TEXT_LENGTH, Link, Posting, new_completion_code

_TERMS = ("language", "questions", *Posting.TEXTS, *Posting.RATES)
MOST_QUESTIONS = 20
MOST_CHOICES = 300
# The Japanese is model-translated.
USUAL_QUESTIONS: dict[str, list[dict[str, Any]]] = {
    "en": [
        {
            "text": "How old are you?",
            "choices": ["18–29", "30–39", "40–49", "50–59", "60 or over", "I'd rather not say"],
        },
        {"text": "What is your native language?", "choices": []},
    ],
    "ja": [
        {"text": "年齢を教えてください。", "choices": ["18～29歳", "30代", "40代", "50代", "60歳以上", "回答しない"]},
        {"text": "母語は何ですか。", "choices": []},
    ],
}


def create_posting(kind: str, *, language: str = "en", like: Posting | None = None) -> Posting:
    """A posting with one plain link. With `like`, it has that posting's terms and fresh links of the same kinds."""
    terms = {name: getattr(like, name) for name in _TERMS} if like else {"language": language}
    posting = Posting.objects.create(kind=kind, **terms)
    links = []
    if like:
        posting.barred.set(like.barred.all())
        links = [_fresh_copy(link, posting) for link in like.links.filter(revoked_at=None)]
    if not any(link.kind == Link.Kind.LINK for link in links):
        links.insert(0, Link(posting=posting))
    Link.objects.bulk_create(links)
    return posting


def _fresh_copy(link: Link, posting: Posting) -> Link:
    """The last round's workers know its shared codes, so those are new too."""
    same = ("kind", "group", "asks_id", "platform", "shared_computers", "invitee", "is_signed", "workspace_id")
    kept = {name: getattr(link, name) for name in same}
    codes = {name: new_completion_code() for name in Link.CODES if getattr(link, name)}
    return Link(posting=posting, **kept, **codes)


@transaction.atomic
def change_terms(posting: Posting, **changes: Any) -> None:
    """Takes fields of `Posting`. A question is {"text", "choices", "required"}, of which only the text is needed."""
    stored = hold_posting(posting)
    if "questions" in changes:
        changes["questions"] = _checked_questions(changes["questions"])
    assign(posting, changes)
    if max(len(posting.instructions), len(posting.consent_text)) > TEXT_LENGTH:
        raise Refusal(f"The instructions and the consent text can each have up to {TEXT_LENGTH:,} characters.")
    if changes.get("currency", stored.currency) != stored.currency and posting.payouts.filter(cancelled_at=None):
        raise Refusal(f"Payments have been issued in {stored.currency}, so the currency can't change.")
    posting.save(update_fields=list(changes))


def hold_posting(posting: Posting) -> Posting:
    """Makes changes to a posting's terms, invitations and payments take turns. Returns it as it is stored."""
    return Posting.objects.select_for_update(no_key=True).get(pk=posting.pk)


def _checked_questions(questions: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    if len(questions) > MOST_QUESTIONS:
        raise Refusal(f"Ask at most {MOST_QUESTIONS} questions.")
    checked: dict[str, dict[str, Any]] = {}
    for question in questions:
        text = question["text"].strip()
        choices = list(dict.fromkeys(filter(None, map(str.strip, question.get("choices", [])))))
        if not text:
            raise Refusal("A question has choices but no text.")
        if text in checked:
            raise Refusal(f"This question is asked twice: {text}")
        if len(choices) > MOST_CHOICES or max(map(len, [text, *choices])) > ANSWER_LENGTH:
            raise Refusal(f"A question has at most {MOST_CHOICES} choices, and each text {ANSWER_LENGTH} characters.")
        # The id follows the text, so an answer to a question that has since been replaced is not taken for the new one.
        identity = {"id": f"q{digest_of(text)[:8]}", "text": text}
        checked[text] = identity | {"choices": choices, "required": question.get("required", True)}
    return list(checked.values())
