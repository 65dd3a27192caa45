from annotation.actions.seats import hand_over
from annotation.models import Round
from annotation.queries.seats import seats_of
from annotation.serializers import SeatSerializer
from core.command import CommandWithActions, Options
from core.tables import aligned
from crowd.queries.workers import participant_named


class Command(CommandWithActions):
    help = "See which seat a fixed panel waits for, and hand it to someone else."

    def add_actions(self) -> None:
        self.action("list", "Show the seats.").add_argument("round")
        hand = self.action("hand-over", "Free the rest of a seat for the next to arrive. Its work so far still counts.")
        hand.add_argument("round")
        hand.add_argument("worker", help="the pseudonym or the id of its holder")

    def do_list(self, options: Options) -> None:
        round = Round.objects.named(options["round"])
        seats = seats_of(round)
        rows = [
            (it.number, it.holder or "nobody", it.done, it.skipped, it.left, "waited for" if it.is_idle else "")
            for it in seats
        ]
        table = aligned([("Seat", "Held by", "Done", "Skipped", "Left", ""), *rows], right=(2, 3, 4))
        data = {"seats": SeatSerializer(seats, many=True).data}
        self.reply(options, data, table if seats else f"{round} has no fixed panel of workers.")

    def do_hand_over(self, options: Options) -> None:
        round = Round.objects.named(options["round"])
        hand_over(round, participant_named(round.posting, options["worker"]))
        self.do_list(options)
