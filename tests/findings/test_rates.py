"""The figures of findings, on votes small enough to work out by hand."""

import pytest
from django.core.management import CommandError

from agreement.actions.reviews import review_label
from annotation.models import Judgement, Round
from corpus.actions import split_corpus
from tests.agreement.rounds import from_counts, random_votes, voted_round
from tests.findings.rounds import by_name, faults_taxonomy, found, rates, targets
from tests.support.commands import hatan
from tests.support.study import make_corpus, make_round

pytestmark = pytest.mark.django_db
SYSTEMS = ("old", "new")


def test_a_rate_is_the_mean_share_of_the_votes_whatever_the_panel():
    round = voted_round(
        from_counts([(1, 0, 0), (0, 0, 1), (2, 1, 1), (0, 1, 1), (0, 0, 0), (0, 3, 0)]), subsets=SYSTEMS
    )
    new, old = found(round)["groups"]
    assert (old["name"], old["dialogues"], old["turns"], old["judgements"]) == ("old", 2, 3, 5)
    assert rates(old) == pytest.approx({"NB": 1 / 3, "PB": 1 / 3, "B": 1 / 3, "PB+B": 2 / 3})
    assert rates(new) == pytest.approx({"NB": 0.25, "PB": 0.375, "B": 0.375, "PB+B": 0.75})


def test_excluded_and_surplus_answers_take_no_part():
    votes = {"a": ["NB", "B"], "b": [{"label": "B", "status": "excluded"}, {"label": "NB", "status": "surplus"}]}
    assert rates(found(voted_round(votes))["groups"][0])["B"] == 0.5


def test_a_round_that_stops_early_uses_the_votes_that_every_dialogue_got():
    votes = {f"a{n}": ["B", "B"] for n in range(5)} | {f"z{n}": ["NB", None] for n in range(5)}
    findings = found(voted_round(votes, turns=1, stop_early=0.9))
    assert rates(findings["groups"][0])["B"] == 1
    assert "the first 5 votes" in findings["notes"][0]


def test_several_labels_count_in_full_in_rates_and_are_divided_in_causes():
    votes = {"a": ["ok", "wrong+rude", "rude+dull", "ok"], "b": ["ok", "wrong", "ok", "ok"]}
    (group,) = found(voted_round(votes, taxonomy=faults_taxonomy()))["groups"]
    assert rates(group) == {"any error": 3 / 8, "ok": 5 / 8, "wrong": 2 / 8, "rude": 2 / 8, "dull": 1 / 8}
    assert rates(group, "main_rates")["main M"] == 2 / 8
    assert group["causes"] == {"wrong": 1.5 / 8, "rude": 1 / 8, "dull": 0.5 / 8}


def clear_winner(name="round", **options):
    """On 40 dialogues each, old breaks down on 3 turns of 4 and new on 1."""
    labels = [label for either in ["NB", "B"] * 20 for label in (either, "B", "NB", either)]
    return voted_round({"a": labels, "b": labels}, name, subsets=SYSTEMS, **options)


def test_a_clear_difference_is_said_and_a_small_one_is_not():
    findings = found(clear_winner())
    (row,) = [it for it in findings["differences"] if it["code"] == "PB+B"]
    assert (row["first"], row["second"], row["difference"]) == ("new", "old", pytest.approx(-0.5))
    assert row["interval"][0] < -0.5 < row["interval"][1] < 0 and row["p"] <= row["p_adjusted"] < 0.001
    assert findings["sentences"][0].startswith("The breakdown rate is lower for new than for old: 25.0% against 75.0%")

    alike = found(voted_round(random_votes("NB PB B"), "alike", subsets=SYSTEMS))
    assert alike["sentences"][0].startswith("Can't tell yet whether the breakdown rate differs")
    assert not any("lower" in sentence for sentence in alike["sentences"])


def test_dialogues_that_were_not_chosen_at_random_rank_nothing():
    round = clear_winner()
    Round.objects.update(selection={"most_suspect": 80, "according_to": "a detector"})
    findings = found(round)
    assert (findings["is_random"], findings["differences"], findings["plan"]) == (False, [], None)
    assert rates(by_name(findings)["old"])["B"] == pytest.approx(0.75)
    assert "not chosen at random" in findings["cautions"][0]
    assert not any(word in " ".join(findings["sentences"]) for word in ("lower", "higher", "runs from"))


def hard_and_easy_prompts():
    """Both systems fail on the 20 hard prompts, and old also on 8 of the 20 others."""
    corpus = make_corpus("prompts", 80, 1, SYSTEMS)
    for n, dialogue in enumerate(corpus.dialogues.order_by("pk")):
        dialogue.extra = {"task": {"id": n // 2}, "topic": "hard" if n < 40 else "easy"}
        dialogue.save()
    return voted_round({"a": ["B" if n < 40 or (n < 56 and n % 2 == 0) else "NB" for n in range(80)]}, corpus=corpus)


def on_b(findings):
    return next(it for it in findings["differences"] if it["code"] == "B")


def test_pairing_by_prompt_finds_what_unpaired_dialogues_cannot():
    round = hard_and_easy_prompts()
    unpaired, paired = on_b(found(round)), on_b(found(round, "--pair-by", "task.id"))
    assert (unpaired["is_clear"], unpaired["shared"], paired["is_clear"], paired["shared"]) == (False, 0, True, 40)
    assert paired["difference"] == unpaired["difference"] == pytest.approx(-0.2)

    for dialogue in round.corpus.dialogues.all():
        dialogue.turns.filter(speaker="user").update(text=f"Question {dialogue.extra['task']['id']}")
    assert on_b(found(round)) == paired
    assert on_b(found(round, "--pair-by", "@none")) == unpaired


def test_dialogues_are_sliced_and_narrowed_by_their_fields():
    round = hard_and_easy_prompts()
    groups = by_name(found(round, "--by", "topic", "--where", "subset=old"))
    assert {name: rates(it)["B"] for name, it in groups.items()} == pytest.approx({"easy": 0.4, "hard": 1})
    assert found(round, "--where", "topic=none")["groups"] == []
    for flags in (["--by", "colour"], ["--pair-by", "colour"], ["--where", "colour=red"]):
        with pytest.raises(CommandError, match=r"No dialogue has the field 'colour'.*topic"):
            found(round, *flags)


def test_turns_are_sliced_by_position():
    groups = by_name(found(voted_round({"a": ["NB", "B", "NB", "B", "B", "B"]}), "--by", "position"))
    assert {name: rates(it)["B"] for name, it in groups.items()} == pytest.approx({"Turn 2": 1 / 3, "Turn 4": 1})


def test_what_came_before_is_read_from_the_other_annotators_votes():
    round = voted_round({"strict": ["B", "B", "B", "NB"], "lenient": ["NB", "NB", "B", "NB"]})
    groups = by_name(found(round, "--by", "@before"))
    assert {name: rates(it)["B"] for name, it in groups.items()} == {
        "After “NB Not a breakdown”": 1,
        "After “B Breakdown”": 0,
    }
    recovery = found(round)["groups"][0]["recovery"]
    assert {name: it["rate"] for name, it in recovery.items()} == {"after_a_breakdown": 1, "after_a_sound_turn": 0}


def test_a_lone_annotators_sequels_carry_a_warning():
    findings = found(voted_round({"a": ["B", "NB", "NB", "NB"]}))
    assert any(
        "On 2 turns of round, the turn before was judged only by the same person" in it for it in findings["notes"]
    )


def test_two_rounds_are_compared_as_wholes_or_group_by_group():
    now = clear_winner("now")
    before = voted_round({"a": ["B"] * 160}, "before", corpus=now.corpus)
    findings = found(now, "--against", before.name)
    assert on_b(findings).items() >= {"first": "now", "second": "before", "is_clear": True, "shared": 80}.items()
    assert on_b(findings)["difference"] == pytest.approx(-0.5)
    by_system = found(now, "--against", before.name, "--by", "subset")["differences"]
    assert {(it["first"], it["second"]) for it in by_system} == {
        ("now: new", "before: new"),
        ("now: old", "before: old"),
    }


def test_a_difference_between_two_small_panels_may_be_one_of_strictness():
    now = clear_winner("now")
    same, other = (voted_round(dict.fromkeys(who, ["B"] * 160), who, corpus=now.corpus) for who in ("ab", "cd"))
    assert found(now, "--against", same.name)["cautions"] == []
    assert "may be one of strictness" in found(now, "--against", other.name)["cautions"][0]


def test_rounds_that_cannot_be_compared_are_refused():
    round, other = clear_winner(), voted_round({"a": ["U1", "U2"]}, "other", taxonomy="td")
    with pytest.raises(CommandError, match="no category in common"):
        found(round, "--against", other.name)
    with pytest.raises(CommandError, match="Choose another round"):
        found(round, "--against", round.name)


def breakdowns():
    """Shares of PB and B: 1 and 1/4, 1/2 and 0, 0 and 0, 3/4 and 0."""
    counts = [(0, 2, 2), (3, 1, 0), (2, 0, 2), (4, 0, 0), (4, 0, 0), (4, 0, 0), (1, 3, 0), (4, 0, 0)]
    return voted_round(from_counts(counts), "first")


def error_round(source, votes, **options):
    return voted_round(votes, "second", taxonomy="td", source=source, corpus=None, **options)


def test_an_error_rounds_parts_add_up_to_the_breakdown_rate():
    source = breakdowns()
    (group,) = found(error_round(source, {"x": ["U1", "U1", "R1"], "y": ["U1", "R1", "R1"]}))["groups"]
    used = {code: rate for code, rate in rates(group).items() if rate}
    assert used == pytest.approx({"PB+B": 2.5 / 8, "U1": 1.25 / 8, "R1": 1 / 8, "not categorised": 0.25 / 8})
    assert (group["dialogues"], group["turns"], group["judgements"]) == (4, 8, 6)
    assert rates(group, "shares")["U1"] == pytest.approx(0.5)
    assert rates(group, "main_rates")["main U"] == pytest.approx(1.25 / 8)
    assert group["rates"]["PB+B"]["interval"] == pytest.approx(found(source)["groups"][0]["rates"]["PB+B"]["interval"])


def test_the_judged_targets_stand_for_all():
    findings = found(error_round(breakdowns(), {"x": ["U1", "R1", None]}))
    scaled = {"PB+B": 2.5 / 8, "U1": 1.5 / 8, "R1": 0.75 / 8, "not categorised": 0.25 / 8}
    assert {code: rate for code, rate in rates(findings["groups"][0]).items() if rate} == pytest.approx(scaled)
    assert "2 of the 3 turns that broke down are judged" in findings["notes"][0]


def test_a_sample_of_the_breakdowns_stands_for_all_and_a_batch_only_for_itself():
    source = clear_winner("first")
    sample = error_round(source, {"x": ["U1"] * 80}, selection={"sample": 10})
    assert [rates(it)["U1"] for it in found(sample)["groups"]] == pytest.approx([0.25, 0.75])
    batch = split_corpus(source.corpus, 2)[0]
    part = voted_round({"x": ["U1"] * 80}, "third", taxonomy="td", source=source, corpus=None, batch=batch)
    assert [it["dialogues"] for it in found(part)["groups"]] == [20, 20]


def test_a_system_whose_errors_are_not_judged_yet_is_not_called_better():
    round = error_round(clear_winner("first"), {"x": ["U1"] * 80})
    Judgement.objects.filter(round=round, target__turn__dialogue__subset="new").delete()
    findings = found(round)
    new = by_name(findings)["new"]
    assert (rates(new)["not categorised"], new["shares"]) == (pytest.approx(0.25), None)
    assert new["rates"]["U1"]["interval"] == pytest.approx([0, 1], abs=1e-3)
    assert not next(it for it in findings["differences"] if it["code"] == "U1")["is_clear"]


def test_unlike_panels_in_the_breakdown_round_get_a_warning():
    source = voted_round(from_counts([(0, 0, 1), (1, 0, 0), (1, 1, 1), (2, 1, 0)]), "first", subsets=SYSTEMS)
    assert "from 1.0 to 3.0 votes per turn" in found(error_round(source, {"x": ["U1", "U2"]}))["cautions"][0]


def test_settled_labels_move_the_rates_by_final_labels_and_not_those_by_votes():
    round = voted_round(from_counts([(2, 0, 1), (2, 0, 1), (1, 0, 2), (3, 0, 0)]))
    before = found(round)["groups"][0]
    assert "final labels" not in hatan("findings", round.name)
    review_label(round, targets(round)[0], "disputed", ["B"])
    after = found(round)["groups"][0]
    assert after["rates"] == before["rates"]
    assert [(it["settled"], rates(it, "final_rates")["B"]) for it in (before, after)] == [(0, 0.25), (1, 0.5)]
    assert "Rates by final labels" in hatan("findings", round.name)


def test_a_tie_has_no_final_label_until_it_is_settled():
    round = error_round(breakdowns(), {"x": ["U1", "U1", "R1"], "y": ["U1", "R1", "R1"]})
    assert rates(found(round)["groups"][0], "final_rates")["R1"] == pytest.approx(1.5 / 8)
    review_label(round, targets(round)[1], "settled", ["R1"])
    assert rates(found(round)["groups"][0], "final_rates")["R1"] == pytest.approx(2 / 8)


def test_the_plan_grows_as_the_margin_shrinks_and_is_priced_at_the_rounds_pay():
    round = voted_round(random_votes("NB PB B", annotators="abcdefghijkl", turns=60))
    assert found(round)["plan"]["needs"][0]["cost"] is None
    round.posting.reward, round.posting.bonus_per_dialogue, round.posting.dialogues_in_reward = 1, 0.25, 1
    round.posting.save()
    (single, panel), (finer, _), (reached, _) = (found(round, "--margin", it)["plan"]["needs"] for it in (4, 2, 30))
    assert (single["panel"], panel["panel"]) == (1, 12)
    assert single["dialogues"] < 12 * panel["dialogues"]
    assert finer["dialogues_afresh"] == pytest.approx(4 * single["dialogues_afresh"], rel=0.15)
    assert float(single["cost"]) == single["workers"] * (1 + 0.25 * (single["dialogues_per_worker"] - 1))
    assert (reached["dialogues"], reached["workers"], float(reached["cost"])) == (0, 0, 0)
    with pytest.raises(CommandError, match="The margin is in points"):
        found(round, "--margin", "0.03")


@pytest.mark.parametrize("by", ["subset", "@position", "@before", "@all"])
def test_a_round_without_votes_has_no_groups(by):
    round = make_round()
    assert found(round, "--by", by)["groups"] == []
    assert "No turn has been judged yet" in hatan("findings", round.name, "--by", by)


def test_an_error_rounds_findings_rest_on_the_judgements_of_both_rounds():
    source = breakdowns()
    round = error_round(source, {"x": ["U1", "U1", "R1"], "y": ["U1", "R1", "R1"]})
    assert f"{source.judgements.count() + 6} judgements, for 8 judged turns" in hatan("findings", round.name)
