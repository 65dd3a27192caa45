"""What Hatan knows about Prolific: its links, its signed arrivals and its lowest pay."""

import os
import re
import time
from decimal import Decimal
from functools import cache
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

from crowd.http import Denial, Unavailable
from crowd.models import Link

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
LOWEST_HOURLY_PAY = {"GBP": Decimal(6), "USD": Decimal(8)}
MOST_APPROVALS, MOST_BONUSES = 1000, 200  # in one list, as Prolific recommends
ANY_ID = r"[A-Za-z0-9][\w-]{0,63}"
REAL_ID = r"^[0-9a-f]{24}$"
_KEYS_URL = "https://api.prolific.com/.well-known/study/jwks.json"
_COMPLETION_URL = "https://app.prolific.com/submissions/complete"
_KEYS_SECONDS = 3600
_REST_SECONDS = 15
_CLOCK_SKEW_SECONDS = 30


class BadArrival(Denial):
    def __init__(self, fault: str) -> None:
        super().__init__("bad_arrival", f"{fault} Open the study from Prolific again.")


def study_url(link: Link) -> str:
    """What the researcher pastes into Prolific, which fills in the placeholders."""
    return f"{link.url}?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)


def completion_url(code: str) -> str:
    return f"{os.environ.get('HATAN_PROLIFIC_COMPLETION_URL') or _COMPLETION_URL}?{urlencode({'cc': code})}"


def code_in(text: str) -> str:
    """Prolific shows each code inside a completion URL, and researchers paste either."""
    found = re.search(r"[?&]cc=([^&#]+)", text)
    return unquote(found[1]) if found else text


def check_ids(participant_id: str, study_id: str, submission_id: str) -> None:
    """The ids end up in payment files, where a comma or a line break would pay somebody else."""
    for name, value in zip(PARAMETERS, (participant_id, study_id, submission_id), strict=True):
        if not re.fullmatch(ANY_ID, value, re.ASCII) and (value or name == "PROLIFIC_PID"):
            raise BadArrival(f"The link has no valid {name}.")


def is_preview(participant_id: str, submission_id: str) -> bool:
    """A real account with a SESSION_ID that no submission can have."""
    return bool(re.match(REAL_ID, participant_id) and submission_id and not re.match(REAL_ID, submission_id))


def verify_arrival(link: Link, token: str, ids: tuple[str, str, str]) -> str:
    """Refuses unless Prolific signed these ids for this link. Returns the workspace that it signed them for."""
    import jwt

    if not token:
        raise BadArrival("The link is not signed.")
    try:
        key = _keys(os.environ.get("HATAN_PROLIFIC_JWKS_URL") or _KEYS_URL).key_for(token)
        claims = jwt.decode(
            token,
            key,
            algorithms=["RS256"],
            leeway=_CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "aud", "prolific"], "verify_aud": False},
        )
    except jwt.ExpiredSignatureError as error:
        raise BadArrival("The signed link has expired.") from error
    except jwt.PyJWTError as error:
        raise BadArrival("The link's signature is not valid.") from error
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if not any(_is_addressed_to(link, audience) for audience in audiences):
        raise BadArrival("The link was signed for another study.")
    signed = claims["prolific"]
    if not isinstance(signed, dict) or tuple(signed.get(name, "") for name in PARAMETERS) != ids:
        raise BadArrival("The link was signed for somebody else.")
    return str(signed.get("workspace_id", ""))


def _is_addressed_to(link: Link, audience: Any) -> bool:
    """Prolific's reference calls the audience a domain, and its tokens have been seen to hold the study's URL."""
    address = str(audience).split("://")[-1].partition("?")[0].rstrip("/")
    own = urlsplit(link.url)
    return address in (own.hostname, own.netloc, own.netloc + own.path.rstrip("/"))


class _Keys:
    """Prolific's public keys. After a failure it rests, so that arrivals don't keep every web thread waiting."""

    def __init__(self, url: str) -> None:
        from jwt import PyJWKClient

        self.client = PyJWKClient(url, lifespan=_KEYS_SECONDS, timeout=3, headers={"User-Agent": "Hatan"})
        self.rest_until = 0.0

    def key_for(self, token: str) -> Any:
        from jwt import PyJWKClientConnectionError, PyJWKSetError

        if time.monotonic() < self.rest_until:
            raise Unavailable("Prolific's keys could not be read a moment ago.")
        try:
            return self.client.get_signing_key_from_jwt(token).key
        except (PyJWKClientConnectionError, PyJWKSetError, OSError, ValueError) as outage:
            self.rest_until = time.monotonic() + _REST_SECONDS
            raise Unavailable(f"Prolific's keys can't be read: {outage}") from outage


_keys = cache(_Keys)
