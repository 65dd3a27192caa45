"""The REST API for notebooks. It never loads Django, and each method's options are those of its endpoint."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
import pandas as pd
from tqdm.auto import tqdm

Json = dict[str, Any]


class HatanError(Exception):
    """Hatan refused a request, or a job failed. The message names the cause."""


class Client:
    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        """They default to HATAN_URL, or else this machine, and to HATAN_TOKEN."""
        url = url or os.environ.get("HATAN_URL") or "http://127.0.0.1:8000"
        if not (token := token or os.environ.get("HATAN_TOKEN")):
            raise HatanError("Give a token, or set HATAN_TOKEN. `hatan token create notebook` makes one.")
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{url.rstrip('/')}/api/v1/", headers=headers, timeout=600)

    def import_dialogues(self, data: pd.DataFrame | Iterable[Any] | str | Path, name: str, **options: Any) -> Json:
        """From a DataFrame, a list of dialogues or a file. `map={"messages": "traj"}` says which field is which."""
        if isinstance(options.get("map"), Mapping):
            options["map"] = [f"{key}={field}" for key, field in options["map"].items()]
        if isinstance(data, str | Path):
            with Path(data).open("rb") as file:
                return self._import(Path(data).name, file, name=name, **options)
        if isinstance(data, pd.DataFrame):
            table = data.reset_index() if any(data.index.names) else data
            lines = table.to_json(orient="records", lines=True, date_format="iso", double_precision=15)
        else:
            lines = "\n".join(json.dumps(it if isinstance(it, Mapping) else {"messages": it}) for it in data)
        return self._import("dialogues.jsonl", lines.encode(), name=name, **options)

    def create_round(self, name: str, **options: Any) -> Json:
        """Such as `corpus="logs", taxonomy="breakdown", annotators=3, sample=100, open=True`."""
        self.request("POST", "rounds/", json={"name": name} | options)
        return self.round(name)

    def round(self, name: str) -> Json:
        """Its settings, its progress and its `join_url`."""
        return self.get(_of_round(name))

    def open_round(self, name: str) -> Json:
        return self.request("POST", _of_round(name, "open/"))

    def close_round(self, name: str) -> Json:
        return self.request("POST", _of_round(name, "close/"))

    def judgements(self, round: str, **filters: Any) -> pd.DataFrame:
        """One row for each annotator's answer on a turn."""
        return self.table(_of_round(round, "judgements/"), limit=10_000, **filters)

    def report(self, round: str, **options: Any) -> pd.DataFrame:
        """One row for each agreement figure. `attrs` holds the whole report."""
        report = self.get(_of_round(round, "report/"), **options)
        rows = [{"figure": key, "value": report[key]} | _ends(ends) for key, ends in report["intervals"].items()]
        return _frame(rows, report).set_index("figure").astype(float) if rows else _frame(rows, report)

    def findings(self, round: str, **options: Any) -> pd.DataFrame:
        """One row for each group's rate of a code. `attrs` holds the rest, such as `sentences` and `cautions`."""
        found = self.get(_of_round(round, "findings/"), **options)
        rows = [
            {"group": group["name"], "code": code, "rate": it["rate"]}
            | _ends(it["interval"])
            | {size: group[size] for size in ("dialogues", "turns")}
            for group in found["groups"]
            for code, it in group["rates"].items()
        ]
        return _frame(rows, found)

    def differences(self, round: str, **options: Any) -> pd.DataFrame:
        """One row for each pair of groups and code: the first's rate less the second's."""
        found = self.get(_of_round(round, "findings/"), **options)
        rows = [
            {key: value for key, value in it.items() if key != "interval"} | _ends(it["interval"])
            for it in found["differences"]
        ]
        return _frame(rows, found)

    def table(self, path: str, **query: Any) -> pd.DataFrame:
        """Every page of any list, such as "rounds/"."""
        page = self.get(path, **query)
        rows = page["results"]
        while page["next"]:
            page = self.request("GET", page["next"])
            rows += page["results"]
        return pd.DataFrame(rows)

    def get(self, path: str, **query: Any) -> Json:
        """Waits where the figures are still being computed."""
        while (reply := self._send("GET", path, params=query)).status_code == httpx.codes.ACCEPTED:
            self.wait(reply.json())
        return reply.json()

    def request(self, method: str, path: str, **httpx_options: Any) -> Json:
        """Any endpoint. Where it starts a job, this gives the job's result."""
        reply = self._send(method, path, **httpx_options)
        if reply.status_code == httpx.codes.ACCEPTED:
            return self.wait(reply.json())
        return reply.json() if reply.content else {}

    def wait(self, job: Json) -> Json:
        """Shows a job's progress until it ends, and gives its result."""
        with tqdm(desc=job["title"], unit="", delay=1, leave=False) as bar:
            pause = 0.05
            while job["state"] in ("queued", "running"):
                time.sleep(pause := min(pause * 1.5, 1))
                job = self._send("GET", f"jobs/{job['id']}/").json()
                bar.total = job["total"] or None
                bar.set_postfix_str(job["step"], refresh=False)
                bar.update(job["done"] - bar.n)
        if job["state"] == "failed":
            raise HatanError(job["error"])
        return job["result"]

    def _import(self, file_name: str, content: Any, **options: Any) -> Json:
        return self.request("POST", "imports/", data=options, files={"file": (file_name, content)})

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        reply = self.http.request(method, path, **options)
        if reply.is_error and reply.headers.get("Content-Type") == "application/json":
            raise HatanError(reply.json()["detail"])
        return reply.raise_for_status()


def _of_round(name: str, rest: str = "") -> str:
    return f"rounds/{quote(name, safe='')}/{rest}"


def _ends(interval: list[float] | None) -> Json:
    return dict(zip(("low", "high"), interval or (None, None), strict=True))


def _frame(rows: list[Json], whole: Json) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    frame.attrs = whole
    return frame
