"""Whatever workers and the researcher do, in any order, money follows work. The rules are restated here by hand."""

from collections import Counter
from contextlib import suppress
from decimal import Decimal

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.actions.rounds import close_round, open_round
from annotation.actions.seats import hand_over
from core.errors import Refusal
from crowd.actions.links import add_link
from crowd.actions.payouts import issue_payout
from crowd.actions.postings import change_terms
from crowd.actions.workers import decide
from crowd.files import approval_list, payout_file
from crowd.models import Payout
from crowd.queries.links import main_link
from crowd.work import work_of
from tests.crowd.visitors import Visitor, from_prolific
from tests.support.study import make_round

REWARD, BONUS, FEE = Decimal(100), Decimal(10), Decimal(1)
WORKERS_MOVES = ["label", "label", "label", "finish", "skip", "ask", "arrive_anew"]
RESEARCHERS_MOVES = ["close", "reopen", "reject", "exclude", "reinstate", "hand_over", "issue", "pay"]
MOVES = st.lists(
    st.tuples(st.sampled_from(WORKERS_MOVES * 2 + RESEARCHERS_MOVES), st.integers(0, 3)), min_size=8, max_size=25
)
RULES = st.sampled_from([{}, {"dialogues_per_worker": 2}, {"fixed_panel": True}])


class Person:
    """What one worker did and was told, as only they know it. Odd numbers come from Prolific."""

    def __init__(self, link, number):
        self.link, self.number = link, number
        self.id = from_prolific(number)["worker"]
        self.done = self.skipped = self.arrivals = 0
        self.coded, self.worked_under = set(), set()  # submissions
        self.is_rejected = self.is_stopped = self.is_promised_fee = False
        self.arrive_anew()

    def arrive_anew(self):
        self.arrivals += 1
        self.session = f"{self.number}{self.arrivals:023x}" if self.number % 2 else "plain"
        self.api = Visitor(self.link, self.id, study="5f" * 12, session=self.session, device=self.id)

    def ask(self):
        step = self.api.next()
        if step["state"] == "consent":
            self.api.consent()
            step = self.api.next()
        if step.get("code"):
            self.coded.add(self.session)
        self.is_promised_fee |= bool(step.get("fee"))
        return step["assignment"]

    def label(self):
        if assignment := self.ask():
            assert self.api.submit(assignment).json()["saved"]
            self.done += 1
            self.worked_under.add(self.session)
        return assignment

    def finish(self):
        while self.label():
            pass

    def skip(self):
        if self.ask():
            self.api.skip()
            self.skipped += 1


class Study:
    def __init__(self, rules):
        self.round = make_round(dialogues=3, annotators=2, **rules)
        self.work, self.asked = work_of(self.round.posting), rules.get("dialogues_per_worker", 3)
        change_terms(self.work.posting, consent_text="May we?", reward=REWARD, bonus_per_dialogue=BONUS, fee=FEE)
        self.links = main_link(self.work.posting), add_link(self.work, "prolific")
        self.people, self.paid = {}, Counter()

    def play(self, move, number):
        if number not in self.people:
            self.people[number] = Person(self.links[number % 2], number)
        person = self.people[number]
        had_finished = person.api.row().finished_at
        if move in WORKERS_MOVES:
            getattr(person, move)()
        else:
            with suppress(Refusal):
                self.act(move, person)
        if person.api.row().finished_at and not had_finished and person.done < self.asked:
            assert person.done >= max(person.skipped, 1) and not person.is_stopped

    def act(self, move, person):
        if move in ("close", "reopen"):
            (close_round if move == "close" else open_round)(self.round)
        elif move == "hand_over":
            hand_over(self.round, person.api.row())
        elif move == "issue":
            issue_payout(self.work, person.link)
        elif move == "pay":
            self.pay()
        else:
            decide(self.work, person.api.row(), move, "a reason")
            person.is_rejected, person.is_stopped = move == "reject", move != "reinstate"

    def pay(self):
        rejected = {person.id for person in self.people.values() if person.is_rejected}
        for payout in Payout.objects.filter(downloaded_at=None):
            with suppress(Refusal):
                for row in (line.split(",") for line in payout_file(self.work, payout).text.split()):
                    if "amount" not in row:
                        assert row[0] not in rejected
                        self.paid[row[0]] += Decimal(row[1] if len(row) == 2 else row[2])

    def settle(self):
        for link in self.links:
            with suppress(Refusal):
                issue_payout(self.work, link)
        self.pay()
        approved = approval_list(self.work, self.links[1]).text.split()
        assert len(approved) == len(set(approved))
        for person in self.people.values():
            listed = {session for session in approved if session.startswith(str(person.number))}
            has_reward = person.api.row().finished_at is not None
            assert len(person.coded) <= 1 and person.coded | listed <= person.worked_under
            assert has_reward or not person.coded
            got = self.paid[person.id] + REWARD * len(listed)
            earned = BONUS * person.done + REWARD * has_reward
            assert got <= earned + FEE * person.is_promised_fee
            if not person.is_rejected:
                assert got >= earned and (person.number % 2 == 0 or listed >= person.coded)


@pytest.mark.slow
@pytest.mark.django_db
@settings(max_examples=40, deadline=None, derandomize=True)
@given(RULES, MOVES)
def test_money_follows_work(rules, moves):
    with transaction.atomic():
        study = Study(rules)
        for move in moves:
            study.play(*move)
        study.settle()
        transaction.set_rollback(True)
