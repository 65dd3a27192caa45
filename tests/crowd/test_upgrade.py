"""A paid round from release 0.1.0, where anyone for whom there was no work had finished. Its workers are simulated."""

import json
from pathlib import Path

from tests.crowd.fake_prolific import ids_of

BACKUP = Path(__file__).with_name("paid-in-0.1.0.zip")
GO_ON = """
import json
from annotation.actions.seats import hand_over
from annotation.models import Round
from crowd.actions.arrivals import Arrival, join
from crowd.files import approval_list, payout_file
from crowd.queries.pay import accounts_of, payouts_of
from crowd.queries.workers import participant_named, people_of, select_participants
from crowd.work import work_named

work, panel = work_named("round", "paid"), Round.objects.named("panel")
link, study = work.posting.links.all()
people = {it.participant.worker.external_id: it for it in people_of(work, select_participants(work))}
print(json.dumps({
    "statuses": {name: it.status for name, it in people.items() if not it.participant.is_erased},
    "flags": people["Alice"].standing.flags,
    "trusted": [join(Arrival(link.code, name, device=name * 5)).is_trusted for name in ("alice", "Alice")],
    "due": [str(account.total) for account in accounts_of(work)],
    "batch": [line.split(",")[::2] for line in payout_file(work, payouts_of(work.posting)[0], again=True).text.split()],
    "approvals": approval_list(work, study).text.split(),
    "comments": work.round.judgements.exclude(comment="").count(),
    "left": hand_over(panel, participant_named(panel.posting, "dropout")),
}))
"""


def test_only_those_who_worked_stay_finished_and_issued_sums_stay(site):
    site.run("restore", BACKUP)
    found = json.loads(site.python(GO_ON))
    worked, came_late = (ids_of(number) for number in (1, 2))
    assert found["statuses"] == {
        "alice": "finished", "Alice": "finished", worked["PROLIFIC_PID"]: "finished", "skipper": "skipped",
        "stopped": "excluded", "failed": "screened_out", "paid-latecomer": "no_work", "latecomer": "no_work",
        came_late["PROLIFIC_PID"]: "no_work",
    }  # fmt: skip
    assert dict(found["batch"][1:]) == {
        "alice": "2.20", "Alice": "2.20", "skipper": "2.00", "stopped": "2.10", "failed": "2.00",
        "paid-latecomer": "2.00",
    }  # fmt: skip
    assert (found["due"], found["approvals"]) == (["0", "0.20"], [worked["SESSION_ID"]])
    assert "similar id" in found["flags"] and found["trusted"] == [True, True]
    assert (found["comments"], found["left"]) == (0, 2)
