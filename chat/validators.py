"""What a system's settings may be."""

import json
import re
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.core.exceptions import ValidationError

# Only variables that were set for this purpose can be named, or a researcher could have DATABASE_URL sent anywhere.
KEY_PREFIX = "HATAN_CHAT_KEY_"
_SET_BY_HATAN = ("model", "messages", "stream", "n")


def validate_endpoint(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not re.fullmatch(r"[!-~]+", url):
        raise ValidationError("Give an address such as https://api.openai.com/v1 or http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.fragment or (parts.query and set(parse_qs(parts.query)) != {"api-version"}):
        raise ValidationError(
            "The address is shown on pages, so it may hold no password, and no query but api-version. "
            "Put the key in an environment variable."
        )


def origin_of(url: str) -> str:
    """The scheme, host and port of a valid endpoint, spelt one way."""
    parts = urlsplit(url)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def validate_key_variable(name: str) -> None:
    if not re.fullmatch(KEY_PREFIX + r"[A-Z0-9_]+", name):
        raise ValidationError(
            f"Give the name of an environment variable, not the key. It must start with {KEY_PREFIX}, as in "
            f"{KEY_PREFIX}OPENAI, and hold only capitals, digits and _."
        )


def validate_parameters(parameters: Any) -> None:
    try:
        text = json.dumps(parameters, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        text = b""
    if not isinstance(parameters, dict) or not 0 < len(text) <= 10_000 or b"\\u0000" in text:
        raise ValidationError('Give a JSON object of up to 10,000 bytes, such as {"temperature": 0.7}.')
    if taken := [name for name in _SET_BY_HATAN if name in parameters]:
        raise ValidationError(f"Hatan sets “{taken[0]}” itself.")
