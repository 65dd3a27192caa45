import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crowd.actions.links import add_link
from crowd.actions.workers import decide
from crowd.models import Participant
from crowd.queries.codes import check_codes
from crowd.queries.links import main_link
from tests.crowd.visitors import Visitor

ANN, BO, CY = "K7M2P9QXAB", "ZZ34HHTTRS", "WWW5566778"


@pytest.fixture
def issued(work):
    for name, code in {"ann": ANN, "bo": BO, "cy": CY}.items():
        worker = Visitor(main_link(work.posting), name)
        worker.finish()
        Participant.objects.filter(pk=worker.participant.pk).update(code=code)
    decide(work, worker.participant, "reject", "random answers")
    add_link(work, "link", completion_code="さくら-27")
    return work


def verdicts(issued, text):
    return [(finding.verdict, finding.holder and finding.holder.worker_id) for finding in check_codes(issued, text)]


def test_a_code_is_found_as_people_paste_it(issued):
    for pasted in (
        ANN, " k7m2p9qxab\r\n", "Ｋ７Ｍ２Ｐ９ＱＸＡＢ", "K7M2P-9QXAB", "K7M2 P9QX AB", f"\ufeff{ANN}\u200b",
        f"コードは{ANN}です。", f'1042,"ann","2027/01/02 10:00","{ANN}"', f"ann\t{ANN}", f"\n\n{ANN} {ANN}\n,,,\n",
    ):  # fmt: skip
        assert verdicts(issued, pasted) == [("valid", "ann")], pasted


def test_what_needs_a_look_is_named(issued):
    lines = [f"bo,{ANN}", ANN, ANN.lower(), CY, "ZZ34HHTTR5", "Z34HHTTRS", "ABCDEFGH23", "done!", "さくら－２７", BO]
    assert verdicts(issued, "\n".join(lines)) == [
        ("other_worker", "ann"), ("valid", "ann"), ("repeated", "ann"), ("rejected", "cy"), ("mistyped", "bo"),
        ("mistyped", "bo"), ("unknown", None), ("unknown", None), ("shared", None), ("valid", "bo"),
    ]  # fmt: skip


def test_a_made_up_code_among_good_ones_on_one_line_is_not_missed(issued):
    assert verdicts(issued, f"{ANN}, ABCDEFGH23, {BO}") == [("valid", "ann"), ("valid", "bo"), ("unknown", None)]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.text())
def test_no_other_text_passes(issued, text):
    assert not any(finding.is_good for finding in check_codes(issued, text))


def test_a_code_whose_holder_has_not_finished_is_not_valid(issued):
    """Release 0.1.0 gave such codes."""
    Participant.objects.filter(code=BO).update(finished_at=None)
    assert verdicts(issued, f"{ANN}\n{BO}") == [("valid", "ann"), ("unfinished", "bo")]


@pytest.mark.parametrize(("first", "verdict"), [("screened", "other_worker"), ("a stranger", "repeated")])
def test_the_line_that_names_the_owner_is_the_valid_one(issued, first, verdict):
    screened = Visitor(main_link(issued.posting), "screened")
    Participant.objects.filter(pk=screened.participant.pk).update(stage="screened_out")
    assert verdicts(issued, f"{first},{ANN}\nAnn,{ANN}") == [(verdict, "ann"), ("valid", "ann")]
