"""Rounds for the worker page's tests."""

from annotation.actions.exercises import save_exercise
from crowd.actions.postings import change_terms
from crowd.queries.links import main_link
from tests.support.study import make_round


def link_to(round_or_collection):
    return main_link(round_or_collection.posting).url


def stored(round, *fields):
    return list(round.judgements.order_by("id").values_list(*fields, flat=len(fields) == 1))


def make_guarded_round(**options):
    """With consent, two questions, a practice dialogue and a test. In both, turn 2 is NB and turn 4 is PB or B."""
    round = make_round(dialogues=4, dialogues_per_worker=2, **options)
    questions = [{"text": "Age?", "choices": ["Under 40", "Older"]}, {"text": "Language?", "required": False}]
    change_terms(round.posting, instructions="Read **slowly**.", consent_text="We study chats.", questions=questions)
    key = [{"turn": 2, "accept": ["NB"], "feedback": "It follows on."}, {"turn": 4, "accept": ["PB", "B"]}]
    for dialogue, kind in zip(round.corpus.dialogues.order_by("id"), ("practice", "test"), strict=False):
        save_exercise(round, dialogue, kind, key)
    round.refresh_from_db()
    return round


def right_keys(text):
    return "1" if text.startswith("Line 2") else "3"


def admit(worker, round):
    worker.consent()
    worker.answer_questions({round.posting.questions[0]["id"]: "Older"})
