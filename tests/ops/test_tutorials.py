"""The tutorials' commands, run out of the pages. Simulated workers and a stand-in model do the labelling."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest

from annotation.models import Round
from ops.demo.logs import SOUND, compose_logs, parts
from ops.demo.votes import path_to
from tests.chat.standin import StandIn, completion
from tests.model_annotators.judges import lines_of
from tests.support.commands import hatan, hatan_json
from tests.support.study import ApiWorker

DOCS = Path(__file__).parents[2] / "docs"
pytestmark = pytest.mark.slow


def commands_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    return [shlex.split(line, comments=True) for line in "".join(blocks).replace("\\\n", " ").splitlines()]


@pytest.fixture
def follow(transactional_db, tmp_path, monkeypatch):
    """Runs a page, and gives what each command printed. Workers fill each round that it opens."""
    monkeypatch.chdir(tmp_path)

    def run(page, answer, replaced=None, after=lambda command: None):
        printed = {}
        for program, *words in commands_of(page):
            command = " ".join(words)
            if program == "export":
                name, _, value = command.partition("=")
                if name != "HATAN_DATA_DIR":  # the test has a database of its own
                    monkeypatch.setenv(name, value)
            elif command != "serve":  # the workers need no server here
                assert program == "hatan"
                printed[command] = hatan(*((replaced or {}).get(word, word) for word in words))
                fill_open_rounds(answer)
                after(command)
        return printed

    return run


def fill_open_rounds(answer):
    for round in Round.objects.filter(state="open"):
        for number in range(round.annotators):
            ApiWorker(round, f"{round.name}-{number}").finish(lambda turn, round=round: answer(round, turn["text"]))
        assert Round.objects.get(pk=round.pk).state == "closed"


def through_the_flow(round, code):
    return {"labels": [code], "path": path_to(round.version.scheme, code).split()}


def test_from_logs_to_findings(follow, tmp_path):
    rng, kinds = random.Random(0), list(parts()["faults"])
    faults = {
        log.record["messages"][index + 1]["content"]: reply.fault
        for log in compose_logs()
        for index, reply in log.replies.items()
    }

    def answer(round, text):
        if not round.version.is_breakdown:
            codes = round.version.scheme.codes[:-1]
            return through_the_flow(round, codes[[*kinds, SOUND].index(faults[text]) % len(codes)])
        if faults[text] == SOUND:
            return {"labels": ["NB"]}
        return {"labels": ["B"], "comment": rng.choice(parts()["faults"][faults[text]]["notes"])}

    def as_the_model(request):
        wants_path = "path" in json.dumps(request.body["response_format"])
        given = answer(rounds["errors" if wants_path else "why"], lines_of(request)[-1]["text"])
        reply = {"reason": "Because.", "label": given["labels"][0]} | ({"path": given["path"]} if wants_path else {})
        return 200, {}, completion(json.dumps(reply))

    def keep_rounds(command):
        """For the endpoint's threads, which have no use of the test's database."""
        rounds.update({it.name: it for it in Round.objects.select_related("version__taxonomy")})

    rounds = {}
    with StandIn() as endpoint:
        endpoint.reply = as_the_model
        printed = follow("tutorial-logs.md", answer, {"https://api.openai.com/v1": endpoint.url}, after=keep_rounds)
    assert "Wrote 800 model-written dialogues" in printed["demo --save-logs logs.jsonl"]
    assert len(endpoint.requests) == pytest.approx(2500, rel=0.1)
    assert "Misreports a tool's result" in printed["findings errors"]
    groups = hatan_json("findings", "errors", "--model", "mini")["groups"]
    assert [(it["name"], it["dialogues"]) for it in groups] == [("tabi-1", 400), ("tabi-2", 400)]
    for group in groups:
        logs = [log for log in compose_logs() if log.record["model"] == group["name"]]
        broken = [reply.fault != SOUND for log in logs for reply in log.replies.values()]
        assert group["rates"]["PB+B"]["rate"] == pytest.approx(sum(broken) / len(broken), abs=0.02)
    assert len(list((tmp_path / "findings").glob("*.html"))) == 1
    assert hatan_json("findings", "errors", "--by", "topic")["groups"]


def test_the_papers_path(follow, real_data, tmp_path):
    rng = random.Random(0)
    (tmp_path / "DBDC3.zip").symlink_to(real_data / "DBDC3-dev.zip")

    def edit_the_file(command):
        if command.startswith("taxonomy export"):
            file = tmp_path / "bu.yaml"
            file.write_text(file.read_text().replace("Unclear relation", "Unclear link"))

    def answer(round, text):
        return through_the_flow(round, rng.choice(["9", "10"] if len(text) % 2 else ["4"]))

    printed = follow("tutorial-papers.md", answer, after=edit_the_file)
    second = hatan_json("round", "show", "bu-2")
    assert (second["taxonomy"], second["batch"], second["barred"]) == ("bu@3", "B", ["bu-1"])
    assert "Unclear link" in printed["taxonomy compare bu@2 bu@3"]
    assert len((tmp_path / "bu-2.jsonl").read_text().splitlines()) == second["dialogues"] <= 12
    assert (tmp_path / "bu-2-release/README.md").exists()
    assert "Accuracy" in printed["score dbdc3 run.zip"]
