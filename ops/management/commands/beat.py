from ops.management.commands import worker


class Command(worker.Command):
    help = "Run Celery beat, which has lost jobs sent again. One is enough, and a second does no harm."
    roles = ["beat"]
