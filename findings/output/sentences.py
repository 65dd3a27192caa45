"""What the findings say, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agreement.wording import amount, whom_intervals_speak_for
from findings.columns import ANY_ERROR, BROKEN, Column, Kind
from findings.output.wording import listed, percent, points_between, with_interval
from findings.question import BEFORE, EVERYTHING, POSITION, SYSTEM
from findings.results import Difference, Findings, Group

FACT, CLEAR, UNCLEAR = "fact", "clear", "unclear"
_CLEAR_BREAKDOWN = "B"
_MOST_PAIRS, _MOST_GROUPS, _MOST_DIFFERENCES = 3, 6, 4


class Sentence(NamedTuple):
    text: str
    kind: str = FACT


def sentences(findings: Findings) -> list[Sentence]:
    """The most important first."""
    if not findings.groups:
        return []
    if not findings.is_random:
        return list(_of_chosen_dialogues(findings))
    parts = _overall, _on_the_headline, _on_categories, _commonest_errors, _on_the_model
    return [sentence for part in parts for sentence in part(findings)]


def extent(findings: Findings) -> str:
    """What the figures rest on."""
    if not findings.groups:
        return "No turn has been judged yet."
    judgements, turns, dialogues = findings.extent
    return f"{amount(judgements, 'judgement')}, for {amount(turns, 'judged turn')} in {amount(dialogues, 'dialogue')}."


def about_intervals(findings: Findings) -> str:
    if not findings.is_random:
        return "The 95% intervals speak only for dialogues that were chosen in the same way."
    return whom_intervals_speak_for(findings.annotators_vary)


def about_differences(differences: list[Difference]) -> str:
    text = "In points, the first less the second."
    if shared := max((it.shared for it in differences), default=0):
        text += f" Paired on the prompts or dialogues that two groups share: up to {shared:,}."
    return (
        f"{text} Each 95% interval stands alone. The verdict allows for all {amount(len(differences), 'comparison')} "
        "by Holm's method, so it can be “can't tell yet” where an interval leaves out 0."
    )


def _of_chosen_dialogues(findings: Findings) -> Iterator[Sentence]:
    yield Sentence("These dialogues were not chosen at random, so their rates can't rank systems.", UNCLEAR)
    if headline := findings.headline:
        for group in findings.groups[:_MOST_GROUPS]:
            rate = percent(group.rates[headline.code].rate)
            yield Sentence(f"In the chosen dialogues, {_rate_of(headline)} is {rate} for {_name(findings, group)}.")


def _overall(findings: Findings) -> Iterator[Sentence]:
    if not (headline := findings.headline):
        return
    ranked = sorted(findings.groups, key=lambda group: group.rates[headline.code].rate)
    lowest, highest = (
        f"{with_interval(it.rates[headline.code])} for {_name(findings, it)}" for it in (ranked[0], ranked[-1])
    )
    if len(ranked) == 1:
        yield Sentence(_capital(f"{_rate_of(headline)} is {lowest}."))
    elif len(ranked) > 2:
        yield Sentence(_capital(f"{_rate_of(headline)} runs from {lowest} to {highest}."))


def _on_the_headline(findings: Findings) -> Iterator[Sentence]:
    rows = [it for it in findings.differences if it.column == findings.headline]
    if len(rows) <= _MOST_PAIRS:
        yield from (_compared(findings, it) for it in sorted(rows, key=lambda it: not it.is_clear))
        return
    column, clear = rows[0].column, [it for it in rows if it.is_clear]
    yield from _ranked(findings, clear)[:_MOST_GROUPS]
    unclear = [it for it in rows if not it.is_clear]
    if len(unclear) == 1:
        yield _compared(findings, unclear[0])
    elif unclear:
        pairs = f"in the other {len(unclear)} pairs" if clear else f"in any of the {len(unclear)} pairs compared"
        yield Sentence(f"Can't tell yet whether {_rate_of(column)} differs {pairs}.", UNCLEAR)


def _commonest_errors(findings: Findings) -> Iterator[Sentence]:
    errors = [column for column in findings.shown() if column.kind == Kind.CATEGORY]
    if findings.columns.is_breakdown or len(errors) < 2 or len(findings.groups) > _MOST_GROUPS:
        return
    noun = "error" if findings.headline else "category"
    for group in findings.groups:
        highest = max(group.rates[column.code].rate for column in errors)
        top = [column for column in errors if group.rates[column.code].rate > highest - 1e-12]
        if highest > 0 and len(top) <= _MOST_PAIRS:
            names = listed([f"“{column.name}”" for column in top])
            found = f"{noun} found most often is {names}, on" if len(top) == 1 else f"commonest are {names}, each on"
            yield Sentence(_capital(f"{_for(findings, group)}the {found} {percent(highest)} of turns."))


def _on_categories(findings: Findings) -> Iterator[Sentence]:
    rows = [it for it in findings.differences if it.column.kind == Kind.CATEGORY]
    if findings.columns.is_breakdown:  # fewer PB votes may mean more NB or more B, so they are neither good nor bad
        rows = [it for it in rows if it.column.code == _CLEAR_BREAKDOWN and it.is_clear]
    if not rows:
        return
    clear = sorted((it for it in rows if it.is_clear), key=lambda it: -abs(it.difference))
    columns = list(dict.fromkeys(it.column for it in clear))
    for column in columns[:_MOST_DIFFERENCES]:
        yield _ranked(findings, [it for it in clear if it.column == column])[0]
    if more := columns[_MOST_DIFFERENCES:]:
        yield Sentence(f"There are clear differences in {listed([f'“{it.name}”' for it in more])} too.", CLEAR)
    if not clear:
        yield Sentence("Can't tell yet whether any one category's rate differs.", UNCLEAR)


def _on_the_model(findings: Findings) -> Iterator[Sentence]:
    if not findings.question.model:
        return
    for group in findings.groups[:_MOST_GROUPS]:
        assert group.gains and group.people_rates
        people = group.people_rates
        column = findings.headline or max(findings.shown(), key=lambda it: people[it.code].rate)
        gain, model = group.gains[column.code], findings.question.model
        about, rate = f"{_for(findings, group)}the model {model}", _rate_of(column)
        if more := round(100 * (gain - 1)):
            yield Sentence(_capital(f"{about} sharpens {rate} as much as {more:,}% more human labels would."))
        else:
            yield Sentence(_capital(f"{about} adds nothing to what people's labels say of {rate}."))


def _ranked(findings: Findings, clear: list[Difference]) -> list[Sentence]:
    """From the clear differences in one column. Groups that are below the same others share a sentence."""
    if len(clear) <= 1:
        return [_compared(findings, it) for it in clear]
    column, pairs = clear[0].column, [_low_and_high(it) for it in clear]

    def rate(group: Group) -> float:
        return group.all_rates[column.code].rate

    ranked = sorted(findings.groups, key=rate)
    below: dict[tuple[Group, ...], list[Group]] = defaultdict(list)
    for group in ranked:
        if higher := tuple(other for other in ranked if (group, other) in pairs):
            below[higher].append(group)

    def named(groups: Sequence[Group]) -> str:
        names = [f"{_name(findings, it)} ({percent(rate(it))})" for it in groups]
        return listed(names, most=_MOST_GROUPS)

    widest_first = sorted(below.items(), key=lambda it: rate(it[1][0]) - rate(it[0][-1]))
    texts = (f"{_rate_of(column)} is lower for {named(low)} than for {named(high)}." for high, low in widest_first)
    return [Sentence(_capital(text), CLEAR) for text in texts]


def _compared(findings: Findings, difference: Difference) -> Sentence:
    column, (low, high) = difference.column, _low_and_high(difference)
    names = [_name(findings, group) for group in (low, high)]
    rates = " against ".join(percent(group.all_rates[column.code].rate) for group in (low, high))
    interval = difference.interval if high is difference.first else [-end for end in reversed(difference.interval)]
    ends = points_between(interval).replace("+", "")
    figures = f"{rates}, a gap of {100 * abs(difference.difference):.1f} points (95%: {ends})"
    if difference.is_clear:
        return Sentence(_capital(f"{_rate_of(column)} is lower for {names[0]} than for {names[1]}: {figures}."), CLEAR)
    text = f"Can't tell yet whether {_rate_of(column)} differs between {listed(names)}: {figures}."
    return Sentence(text + " Among this many comparisons, that may be chance." * (interval[0] > 0), UNCLEAR)


def _low_and_high(difference: Difference) -> tuple[Group, Group]:
    pair = difference.first, difference.second
    return pair if difference.difference <= 0 else pair[::-1]


def _rate_of(column: Column) -> str:
    if column[:2] == (_CLEAR_BREAKDOWN, "Breakdown"):
        return "the rate of clear breakdowns (B)"
    return {BROKEN: "the breakdown rate", ANY_ERROR: "the error rate"}.get(column.code, f"the rate of “{column.name}”")


def _name(findings: Findings, group: Group) -> str:
    if group.name == EVERYTHING:
        return EVERYTHING.lower()
    if findings.question.against or findings.by == SYSTEM:
        return group.name
    phrases = {
        POSITION: group.name.lower(),
        BEFORE: f"turns a{group.name[1:]}",
    }
    return phrases.get(findings.by, f"{findings.by} = {group.name}")


def _for(findings: Findings, group: Group) -> str:
    return "" if group.name == EVERYTHING else f"for {_name(findings, group)}, "


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
