"""Composes the logs of two versions of an invented assistant, which answer the same prompts."""

import json
import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import yaml

PROMPTS = 400
SEED = 0
# How often a reply has each fault, in percent, where its scene allows that fault. The second version was told to
# be careful, so it invents less and refuses more.
FAULT_RATES = {
    "tabi-1": {"invents": 14, "pretends": 9, "ignores": 6, "forgets": 4, "refuses": 1, "rambles": 2},
    "tabi-2": {"invents": 2, "pretends": 2, "ignores": 5, "forgets": 2, "refuses": 10, "rambles": 4},
}
SOUND = "sound"


class Reply(NamedTuple):
    fault: str  # or SOUND
    subject: str


class Log(NamedTuple):
    record: dict[str, Any]  # as OpenAI's chat API has it
    replies: dict[int, Reply]  # by the index of the turn


@cache
def parts() -> dict[str, Any]:
    return dict(yaml.safe_load(Path(__file__).with_name("assistant.yaml").read_bytes()))


def compose_logs() -> list[Log]:
    """The same on every call."""
    rng = random.Random(SEED)
    return [log for number in range(1, PROMPTS + 1) for log in _answers_to(f"p{number:03}", rng)]


def save_logs(logs: list[Log], path: Path) -> None:
    """Never over a file that exists, which may be someone's real logs."""
    with path.open("x", encoding="utf-8") as file:
        file.writelines(json.dumps(log.record, ensure_ascii=False) + "\n" for log in logs)


def _answers_to(prompt: str, rng: random.Random) -> Iterator[Log]:
    scenes, slots = parts()["scenes"], _slots(rng)
    topic = rng.choice([name for name, scene in scenes.items() if "then" in scene])
    played = [scenes[name] for name in [topic, *rng.sample(scenes[topic]["then"], rng.randint(1, 2))]]
    asks = [rng.choice(scene["asks"]) for scene in played]
    fields = {"id": prompt, "topic": topic, "channel": rng.choice(["app", "web"]), "written_by": "a model"}
    for system, rates in FAULT_RATES.items():
        messages: list[dict[str, Any]] = []
        replies = {}
        for scene, ask in zip(played, asks, strict=True):
            [fault] = rng.choices([*rates, SOUND], [*rates.values(), 100 - sum(rates.values())])
            if fault != SOUND and fault not in scene and "replies" not in parts()["faults"][fault]:
                fault = SOUND
            exchange = [{"role": "user", "content": ask}, *_answer(scene, fault, f"call_{len(messages)}", rng)]
            messages += _filled(exchange, slots | {"subject": scene["subject"]})
            replies[len(messages) - 1] = Reply(fault, scene["subject"])
        opening = {"role": "system", "content": parts()["prompt"]}
        yield Log(fields | {"model": system, "messages": [opening, *messages]}, replies)


def _answer(scene: dict[str, Any], fault: str, call_id: str, rng: random.Random) -> Iterator[dict[str, Any]]:
    text = scene[fault] if fault != SOUND and fault in scene else rng.choice(scene[SOUND])
    if fault in ("forgets", "refuses"):
        text = rng.choice(parts()["faults"][fault]["replies"])
    else:
        function = {"name": scene["tool"], "arguments": json.dumps(scene["arguments"])}
        result = json.dumps(scene["failed" if fault == "pretends" else "result"], ensure_ascii=False)
        yield {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}
        yield {"role": "tool", "tool_call_id": call_id, "content": result}
    if fault == "rambles":
        text = f"{rng.choice(parts()['faults'][fault]['replies'])}\n\n{text}"
    yield {"role": "assistant", "content": text}


def _slots(rng: random.Random) -> dict[str, Any]:
    start, end = rng.sample(parts()["stations"], 2)
    hour, fare = rng.randint(9, 18), rng.randint(24, 68)
    return {
        "start": start,
        "end": end,
        "day": rng.choice(parts()["days"]),
        "thing": rng.choice(parts()["things"]),
        "ref": "".join(rng.choices("CDFHKMRTVX", k=2)) + str(rng.randint(1000, 9999)),
        "email": f"{rng.choice(['accounts', 'travel', 'office'])}@example.com",
        "time": f"{hour:02}:{rng.randrange(60):02}",
        "later": f"{hour + 1}:{rng.randrange(60):02}",
        "small": rng.randint(9, 19),
        "fare": fare,
        "large": fare + rng.randint(12, 30),
        "minutes": rng.randint(12, 55),
        "platform": rng.randint(2, 6),
        "seat": rng.randint(11, 64),
        "case": rng.randint(100, 999),
    }


def _filled(messages: list[dict[str, Any]], slots: dict[str, Any]) -> list[dict[str, Any]]:
    return list(json.loads(Template(json.dumps(messages)).substitute(slots)))
