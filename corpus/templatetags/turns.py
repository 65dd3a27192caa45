from collections.abc import Mapping
from typing import Any

from django import template
from django.utils.safestring import mark_safe

from core.markdown import render_reply
from corpus.display import LONG_TEXT, shown_calls, tool_name, turn_html
from corpus.models import Turn

register = template.Library()


@register.simple_tag(takes_context=True)
def shown_turn(context: template.Context, turn: Any) -> dict[str, Any]:
    """`turn` is a row, a dict or a record of an import, and may lack the fields that it has no use for."""

    def field(name: str) -> Any:
        return turn.get(name) if isinstance(turn, Mapping) else getattr(turn, name, None)

    kind, text = field("kind") or Turn.Kind.MESSAGE, field("text") or ""
    hides_reasoning = "round" in context and not getattr(context["round"], "shows_reasoning", False)
    return {
        "kind": kind,
        "html": mark_safe(turn_html(field("speaker"), text, kind) if _setting(context, "is_markdown") else ""),
        "is_long": len(text) > LONG_TEXT,
        "calls": [call | {"arguments": list(call["arguments"].items())} for call in shown_calls(field("calls") or [])],
        "tool": tool_name(field("extra")),
        "reasoning": "" if hides_reasoning else field("reasoning"),
    }


@register.simple_tag(takes_context=True)
def shown_context(context: template.Context) -> dict[str, Any]:
    text = context["context"]
    return {
        "title": "System prompt" if _setting(context, "has_prompts") else "Context",
        "html": mark_safe(render_reply(text) if _setting(context, "is_markdown") else ""),
        "is_long": len(text) > LONG_TEXT,
    }


def _setting(context: template.Context, name: str) -> bool:
    """A corpus's setting: the page's variable of that name, or else that of its `corpus` or its `round`'s."""
    if name in context:
        return bool(context[name])
    return bool(getattr(context.get("corpus") or getattr(context.get("round"), "corpus", None), name, False))
