"""Reviewing and paying a crowd, and setting up exercises. Arrivals are timed with the worker loop."""

from benchmarks.harness import STUDY, Bench

PAID = "paid crowd"


def run(bench: Bench) -> None:
    built = f"from benchmarks.inside.paid_round import build; paid = build({PAID!r}, {STUDY!r})"
    posting = f"/admin/postings/{bench.value('paid.posting_id', built)}"
    _review(bench, posting)
    _pay(bench, posting)
    _exercises(bench)


def _review(bench: Bench, posting: str) -> None:
    bench.page("Recruiting", f"{posting}/recruiting/")
    bench.page("Workers", f"{posting}/workers/")
    bench.page("Flagged workers", f"{posting}/workers/?flagged=on")
    bench.rest("Workers, 1,000", f"rounds/{PAID}/workers/")
    bench.command("Workers, all", "crowd", "workers", PAID)
    workers = bench.api.get(f"rounds/{PAID}/workers/").raise_for_status().json()["results"]
    bench.page("One worker", f"{posting}/workers/{workers[0]['id']}/")
    _post(bench, "Reject a worker", f"workers/{workers[0]['id']}/decision/", decision="reject", reason="benchmark")
    _post(bench, "Erase a worker", f"workers/{workers[0]['id']}/erase/")

    codes = "\n".join(worker["code"] for worker in workers if worker["group"] == "crowd")
    _post(bench, "Check 500 codes", "codes/", text=codes)
    bench.time(
        "Check 500 codes",
        "page",
        lambda: bench.admin.post(f"{posting}/codes/", data={"pasted": codes}).raise_for_status(),
    )


def _pay(bench: Bench, posting: str) -> None:
    study = next(link for link in bench.api.get(f"rounds/{PAID}/links/").json() if link["kind"] == "prolific")
    bench.page("Payments", f"{posting}/payments/")
    bench.rest("Hourly pay and sums due", f"rounds/{PAID}/pay/")
    bench.page("Approval list", f"{posting}/links/{study['id']}/approvals/?part=1")
    bench.page("The work behind what is due", f"{posting}/payments/lines/?link={study['id']}")
    _post(bench, "Issue a batch", "payouts/", link=study["id"])
    bench.command("Issue a batch and write its file", "crowd", "issue", PAID, "--link", study["id"] + 1)
    bench.page("Payments, with batches", f"{posting}/payments/")


def _exercises(bench: Bench) -> None:
    bench.site.run("round", "create", "exercises", "--corpus", STUDY, "--taxonomy", "breakdown", "--annotators", 5)
    round_id = bench.value("Round.objects.named('exercises').pk", "from annotation.models import Round")
    bench.page("Suggested exercises", f"/admin/rounds/{round_id}/quality/add/")
    bench.rest("Suggested exercises", "rounds/exercises/exercises/suggested/")
    bench.page("Search for a dialogue", f"/admin/rounds/{round_id}/quality/add/?search=no+such+words")


def _post(bench: Bench, feature: str, path: str, **body: object) -> None:
    bench.time(feature, "REST", lambda: bench.api.post(f"rounds/{PAID}/{path}", json=body).raise_for_status())
