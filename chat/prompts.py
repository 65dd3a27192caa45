"""Users' text into a prompt, and a model's JSON out of its reply."""

import json
from typing import Any, TypeVar

import msgspec

from core.errors import Refusal

Shape = TypeVar("Shape")
_ESCAPES = str.maketrans({char: f"\\u{ord(char):04x}" for char in "<\x85\u2028\u2029"})


def as_data(value: Any) -> str:
    """One line of JSON with no `<`, so its text can't close a tag, start a line or spell a model's control token."""
    return json.dumps(value, ensure_ascii=False).translate(_ESCAPES)


def read_json(reply: str, shape: type[Shape]) -> Shape:
    """The whole reply, or the one code block that ends it. JSON amid prose may be a quotation, so it is not taken."""
    _, *fenced = reply.strip().split("```")
    is_fenced = len(fenced) == 2 and not fenced[1]
    try:
        return msgspec.json.decode(fenced[0].removeprefix("json") if is_fenced else reply, type=shape)
    except msgspec.ValidationError as error:
        raise Refusal(f"The reply has the wrong shape: {error}.") from None
    except (msgspec.DecodeError, RecursionError):
        raise Refusal("The reply is not JSON.") from None
