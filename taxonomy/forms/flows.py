"""The form for one question of a flow, with its answers."""

from core.errors import Refusal
from taxonomy import flows
from taxonomy.forms.parts import PartForm, choice_field
from taxonomy.keys import new_id
from taxonomy.scheme import Choice, Target

_NEW_QUESTION = "new"
_FURTHER = "+"  # stands for the id that a further answer doesn't have yet


def question_page(id: str) -> str:
    return f"flow/?question={id}#current"


class QuestionForm(PartForm):
    def build(self) -> None:
        scheme, route = self.scheme, flows.walk(self.scheme)
        id = self.query.get("question") or (scheme.flow and scheme.flow.start) or ""
        self.question = question = scheme.question(id)
        self.title, self.what = f"Question {route.numbers[id]}", f"Edit question {route.numbers[id]}"
        self.add(**self.text_fields("text", "Question", question.text, 2))
        options = {Target(): ("", "—")}
        options |= {Target(category=it.code): (f"category:{it.key}", scheme.caption(it)) for it in scheme.categories}
        for number, it in enumerate(route.questions, 1):
            options[Target(question=it.id)] = (f"question:{it.id}", f"Question {number}: {scheme.say(it.text)[:60]}")
        self.targets = {value: target for target, (value, _) in options.items()}
        offered = list(options.values())
        offered.insert(1, (_NEW_QUESTION, "A new question"))
        self.choices = {choice.id: choice for choice in question.choices} | {_FURTHER: Choice(id=new_id("a"), text={})}
        for number, (name, choice) in enumerate(self.choices.items(), 1):
            label = "A further answer" if name == _FURTHER else f"Answer {number}"
            self.add(**self.text_fields(f"answer_{name}", label, choice.text))
            self.add(**{f"target_{name}": choice_field(f"{label} leads to", options[choice.target][0], offered)})
        self.add(**self.text_fields("hint", "Hint", question.hint, 2))

    def apply(self) -> str:
        question, shown_next = self.question, self.question
        question.text, question.hint, question.choices = self.text("text"), self.text("hint"), []
        for name, choice in self.choices.items():
            choice.text, target = self.text(f"answer_{name}"), self.cleaned_data[f"target_{name}"]
            if not choice.text:
                if f"target_{name}" in self.changed_data and target:
                    raise Refusal("An answer that leads somewhere needs a text.")
                continue
            if target == _NEW_QUESTION:
                shown_next = flows.add_question(self.scheme)
            choice.lead_to(self.targets.get(target, Target(question=shown_next.id)))
            question.choices.append(choice)
        return question_page(shown_next.id)
