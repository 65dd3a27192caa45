"""The shape of a decision flow, and changes to it, made in place."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from core.errors import Refusal
from taxonomy import generated
from taxonomy.keys import new_id
from taxonomy.scheme import Category, Choice, Flow, Group, Question, Scheme, Target, Text


@dataclass
class Route:
    scheme: Scheme
    questions: list[Question] = field(default_factory=list)  # depth first, then those that no path reaches
    numbers: dict[str, int] = field(default_factory=dict)  # what people call each question, from 1
    reached: set[str] = field(default_factory=set)  # the questions on a path from the start
    codes: set[str] = field(default_factory=set)  # the categories at the end of such a path
    loops: set[tuple[str, str]] = field(default_factory=set)  # (question, choice) that leads back
    entries: dict[str, tuple[str, str]] = field(default_factory=dict)  # the first (question, choice) to lead to each

    def destination(self, choice: Choice, language: str = "en") -> str:
        """Where an answer leads, in words."""
        if choice.category:
            return self.scheme.caption(self.scheme.category(choice.category), language)
        if choice.question:
            return _("Go to question %(number)s") % {"number": self.numbers[choice.question]}
        return _("Leads nowhere")


def walk(scheme: Scheme) -> Route:
    route = Route(scheme)
    if scheme.flow is None:
        return route
    by_id = {question.id: question for question in scheme.questions}
    above: set[str] = set()

    def visit(question: Question) -> None:
        route.questions.append(question)
        route.numbers[question.id] = len(route.questions)
        above.add(question.id)
        for choice in question.choices:
            if choice.question in above:
                route.loops.add((question.id, choice.id))
            elif choice.question and choice.question not in route.numbers:
                route.entries[choice.question] = (question.id, choice.id)
                visit(by_id[choice.question])
        above.remove(question.id)

    visit(by_id[scheme.flow.start])
    route.reached = set(route.numbers)
    route.codes = {choice.category for it in route.questions for choice in it.choices if choice.category}
    for question in scheme.questions:
        if question.id not in route.numbers:
            visit(question)
    return route


def start_flow(scheme: Scheme) -> None:
    """One yes/no question per category in their order, with Others last. Main categories are asked first."""
    if scheme.flow:
        raise Refusal("The draft already has a flow.")
    if len(scheme.categories) < 2:
        raise Refusal("A flow needs at least two categories. Add them first.")
    if scheme.multiple:
        raise Refusal("A flow gives one label per answer, and this draft allows several. Change that under Settings.")
    scheme.flow = Flow(start="", questions=[])
    branches: list[tuple[Category | Group | None, Target]] = []
    for group in [*scheme.groups, None]:
        members = sorted(
            (it for it in scheme.categories if it.group == (group and group.code)), key=lambda it: it.is_other
        )
        if members:
            branches.append((group, _chain(scheme, [(it, Target(category=it.code)) for it in members])))
    scheme.flow.start = _chain(scheme, branches).question or ""
    scheme.flow.questions = walk(scheme).questions


def remove_flow(scheme: Scheme) -> None:
    scheme.flow = None


def start_with(scheme: Scheme, id: str) -> None:
    question = scheme.question(id)
    assert scheme.flow is not None
    scheme.flow.start = question.id


def add_question(scheme: Scheme, before: str | None = None) -> Question:
    """A blank yes/no question. It takes the place of `before`, which its No then leads to."""
    question = _yes_or_no(scheme, {}, Target(), Target(question=before and scheme.question(before).id))
    if before:
        redirect(scheme, Target(question=before), Target(question=question.id))
    scheme.flow = scheme.flow or Flow(start=question.id, questions=[])
    scheme.flow.questions.append(question)
    return question


def ask_about(scheme: Scheme, code: str) -> Question:
    """Makes a category reachable, by a question at the end of the chain that holds its main category."""
    category, route = scheme.category(code), walk(scheme)
    groups = {it.code: it.group for it in scheme.categories}
    ends = [it.choices[-1] for it in route.questions if it.id in route.reached and it.choices]
    ends = [choice for choice in ends if not choice.question]
    if not ends:
        raise Refusal("The flow has no last answer to put the question after. Give a question its answers first.")
    end = ([it for it in ends if groups.get(it.category or "") == category.group] or ends)[-1]
    # Others is what remains, so the question is about the category that was last until now.
    asked, rest = (
        (scheme.category(end.category), code) if category.is_other and end.category else (category, end.category)
    )
    question = _question_about(scheme, asked, Target(category=asked.code), Target(category=rest))
    end.lead_to(Target(question=question.id))
    return question


def choose_between(scheme: Scheme, code: str, parts: Sequence[Category]) -> None:
    """Answers that led to `code` now lead to a question that picks one of its parts."""
    if any(choice.category == code for choice in _choices(scheme)):
        choices = [Choice(id=f"a{n}", text=dict(it.name), category=it.code) for n, it in enumerate(parts, 1)]
        question = Question(id=new_id("q"), text=generated.in_each_language(scheme, generated.WHICH), choices=choices)
        redirect(scheme, Target(category=code), Target(question=question.id))
        scheme.questions.append(question)


def ask_earlier(scheme: Scheme, id: str) -> None:
    """Swaps a question with the one whose last answer leads to it, which gives its category priority."""
    question = scheme.question(id)
    if not (previous := movable_questions(scheme).get(id)):
        raise Refusal("Only a question that follows another's last answer, and nothing else, can move up.")
    previous.choices[-1].lead_to(question.choices[-1].target)
    redirect(scheme, Target(question=previous.id), Target(question=id))
    question.choices[-1].lead_to(Target(question=previous.id))


def movable_questions(scheme: Scheme) -> dict[str, Question]:
    """By id, the question that each would swap with."""
    ways_in: dict[str | None, list[tuple[Question, Choice]]] = {}
    for question in scheme.questions:
        for choice in question.choices:
            ways_in.setdefault(choice.question, []).append((question, choice))
    movable = {}
    for question in scheme.questions:
        if len(ways := ways_in.get(question.id, [])) == 1 and question.choices:
            previous, choice = ways[0]
            if choice is previous.choices[-1] and previous is not question:
                movable[question.id] = previous
    return movable


def remove_question(scheme: Scheme, id: str) -> None:
    """Answers that led to it go where its last answer went."""
    question = scheme.question(id)
    onward = [choice.target for choice in question.choices if choice.question != id]
    _bypass(scheme, question, onward[-1] if onward else Target())


def redirect(scheme: Scheme, old: Target, new: Target) -> None:
    for choice in _choices(scheme):
        if choice.target == old:
            choice.lead_to(new)
    if scheme.flow and new.question and scheme.flow.start == old.question:
        scheme.flow.start = new.question


def reroute(scheme: Scheme, codes: Container[str], new_code: str | None) -> None:
    """Answers that led to `codes` lead to `new_code`, or go. So does each question that then decides nothing."""
    touched = [it for it in scheme.questions if any(choice.category in codes for choice in it.choices)]
    for question in touched:
        question.choices = [choice for choice in question.choices if new_code or choice.category not in codes]
        for choice in question.choices:
            if choice.category in codes:
                choice.category = new_code
    while touched and scheme.flow:
        question = touched.pop()
        targets = {choice.target for choice in question.choices if choice.question != question.id}
        if len(targets) > 1 or question not in scheme.questions:
            continue
        earlier = [it for it in scheme.questions if any(choice.question == question.id for choice in it.choices)]
        if not targets:
            for it in earlier:
                it.choices = [choice for choice in it.choices if choice.question != question.id]
        _bypass(scheme, question, targets.pop() if targets else Target())
        touched += earlier


def follow_categories(before: Scheme, scheme: Scheme) -> None:
    """Brings generated text up to date after a change. A question that then only repeats an earlier one goes."""
    if not (reworded := generated.follow(before, scheme)):
        return
    previous = movable_questions(scheme)
    for question in walk(scheme).questions:
        asked, earlier = {question.id}, previous.get(question.id)
        while earlier and earlier.id not in asked:
            if _repeats(question, earlier) and (question in reworded or earlier in reworded):
                remove_question(scheme, question.id)
                break
            asked.add(earlier.id)
            earlier = previous.get(earlier.id)


def _repeats(question: Question, earlier: Question) -> bool:
    if (question.text, question.hint) != (earlier.text, earlier.hint):
        return False
    return len(question.choices) == 2 and question.choices[0].target == earlier.choices[0].target


def _bypass(scheme: Scheme, question: Question, onward: Target) -> None:
    assert scheme.flow is not None
    scheme.flow.questions.remove(question)
    redirect(scheme, Target(question=question.id), onward)
    if not scheme.flow.questions:
        scheme.flow = None
    elif scheme.flow.start == question.id:
        scheme.flow.start = scheme.flow.questions[0].id


def _choices(scheme: Scheme) -> Iterator[Choice]:
    return (choice for question in scheme.questions for choice in question.choices)


def _chain(scheme: Scheme, steps: Sequence[tuple[Category | Group | None, Target]]) -> Target:
    """Asks about each step but the last, which is what remains."""
    onward = steps[-1][1]
    for subject, target in reversed(steps[:-1]):
        assert subject is not None
        onward = Target(question=_question_about(scheme, subject, target, onward).id)
    return onward


def _question_about(scheme: Scheme, subject: Category | Group, yes: Target, no: Target) -> Question:
    question = _yes_or_no(scheme, generated.question_about(scheme, [subject]), yes, no)
    question.hint = generated.definition_of(scheme, [subject])
    scheme.questions.append(question)
    return question


def _yes_or_no(scheme: Scheme, text: Text, yes: Target, no: Target) -> Question:
    answers = (("yes", generated.YES, yes), ("no", generated.NO, no))
    choices = [Choice(id=id, text=generated.in_each_language(scheme, word), **to._asdict()) for id, word, to in answers]
    return Question(id=new_id("q"), text=text, choices=choices)
