"""The editor, files and comparisons on a taxonomy of 100 categories in two languages, with examples and a flow."""

import html
import json
import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import httpx

from benchmarks.harness import Bench

EDITOR_SECONDS = 0.2
RUNS = 5
_BUILD = """
from copy import deepcopy
from taxonomy import actions, flows
from taxonomy.models import Version
draft = actions.start_taxonomy("hundred", Version.objects.named("bu@1"))
originals = Version.objects.named("bu@1").scheme.categories
with actions.changing(draft) as scheme:
    scheme.categories = [deepcopy(originals[n % 17]) for n in range(100)]
    for number, category in enumerate(scheme.categories, 1):
        category.code = str(number)
        category.name = {language: f"{name} {number}" for language, name in category.name.items()}
    flows.start_flow(scheme)
draft = actions.start_draft(actions.publish_version(draft, "A large taxonomy"))
print(draft.get_absolute_url(), draft.taxonomy.get_absolute_url(), draft.scheme.questions[49].id)
"""
PAGES = {
    "categories": "",
    "one category": "category/?category=_50",
    "flow": "flow/?question={}",
    "settings": "settings/",
    "manual": "manual/",
    "changes": "changes/",
    "publishing": "publish/",
}


def run(bench: Bench) -> None:
    home, versions, question_id = bench.site.python(_BUILD).split()
    _edit(bench, home, question_id)
    for name, page in PAGES.items():
        bench.page(f"Editor, 100 categories: {name}", home + page.format(question_id), at_most=EDITOR_SECONDS)
    bench.page("Taxonomies", "/admin/taxonomies/")
    bench.page("Versions of a taxonomy", versions)
    bench.page("Export 100 categories", f"{home}export/")
    _time_post(bench, "publish", f"{home}publish/", f"{home}publish/", lambda: {"note": "Smaller"}, runs=1)

    file = bench.folder / "hundred.yaml"
    bench.command("Export 100 categories", "taxonomy", "export", "hundred@1", "--output", file)
    bench.command("Import 100 categories", "taxonomy", "import", file)
    bench.command("Compare 100 categories", "taxonomy", "compare", "hundred@1", "hundred@2")
    bench.command("Manual of 100 categories", "taxonomy", "manual", "hundred")
    upload = partial(bench.admin.post, "/admin/taxonomies/import/", files={"file": file.read_bytes()})
    bench.time("Import 100 categories", "page", lambda: upload().raise_for_status(), runs=3)
    bench.rest("Export 100 categories", "taxonomies/hundred/file/")
    bench.rest("Compare 100 categories", "taxonomies/hundred/changes/")
    bench.rest("Manual of 100 categories", "taxonomies/hundred/manual/")


def _edit(bench: Bench, home: str, question_id: str) -> None:
    codes, act = map(str, count(60)), f"{home}act/"
    category, question = home + PAGES["one category"], home + PAGES["flow"].format(question_id)
    _time_post(bench, "save a category", category, category, lambda: {"name_en": f"Name {time.time()}"})
    _time_post(bench, "save a question", question, question, lambda: {"text_en": f"Is it {time.time()}?"})
    _time_post(bench, "reorder", home, act, lambda: {"action": "down:10"})
    _time_post(bench, "merge", home, act, lambda: {"action": "merge", "code": [next(codes), next(codes)]})
    _time_post(bench, "remove", home, act, lambda: {"action": "remove", "code": next(codes)})
    borrow, lent = f"{home}borrow/?from=td@1", (f"R{n}" for n in count(1))
    _time_post(bench, "borrow", borrow, borrow, lambda: {"code": next(lent)})
    added = map(str, count(101))
    _time_post(bench, "add a question", home, act, lambda: {"action": f"ask-about:{next(added)}"})
    split = f"{home}split/?category=_20"
    _time_post(bench, "split", split, split, lambda: {"part2_en": f"Part {time.time()}"})
    _time_post(bench, "undo", home, act, lambda: {"action": "undo"}, runs=3)


def _time_post(
    bench: Bench, name: str, page: str, target: str, typed: Callable[[], dict[str, Any]], runs: int = RUNS
) -> None:
    """From the click to the page that it leads to."""
    seconds = []
    for _ in range(runs):
        found = re.findall(r'name="(seen|digest)" value="([^"]*)"', bench.admin.get(page).text)
        hidden = {field: html.unescape(value) for field, value in found}
        data = json.loads(hidden.get("seen", "{}")) | hidden | typed()
        start = time.perf_counter()
        reply: httpx.Response = bench.admin.post(target, data=data)
        seconds.append(time.perf_counter() - start)
        reply.raise_for_status()
    bench.record(f"Editor, 100 categories: {name}", "page", statistics.median(seconds), at_most=EDITOR_SECONDS)
