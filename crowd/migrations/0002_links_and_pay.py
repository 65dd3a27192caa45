from collections import Counter
from decimal import Decimal
from typing import Any

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def record_submissions(apps: Any, editor: Any) -> None:
    """Each participant of a shared link gets the one that they had. Their study was not stored, unless the link's."""
    editor.execute(
        """INSERT INTO crowd_submission (worker_id, link_id, study_id, session_id, dialogues, created_at)
           SELECT p.worker_id, e.id, e.study_id, p.session_id, 0, p.joined_at
           FROM crowd_participant p JOIN crowd_entrance e ON e.id = p.entrance_id
           WHERE e.kind <> 'invitation' ORDER BY p.id"""
    )
    editor.execute(
        """UPDATE crowd_participant SET submission_id = s.id FROM crowd_submission s
           WHERE s.worker_id = crowd_participant.worker_id AND s.link_id = crowd_participant.entrance_id"""
    )
    editor.execute(
        """UPDATE crowd_ticket SET submission_id = p.submission_id FROM crowd_participant p
           WHERE p.id = crowd_ticket.participant_id"""
    )
    editor.execute(
        """UPDATE crowd_payout SET study_id = e.study_id FROM crowd_entrance e
           WHERE e.id = crowd_payout.entrance_id"""
    )


def fold_ids(apps: Any, editor: Any) -> None:
    """Workers whose ids differ only in case stay apart, as variants."""
    workers = apps.get_model("crowd", "Worker").objects
    joined = workers.filter(source__in=["link", "prolific", "invitation"], erased_at=None).order_by("id")
    seen: Counter[tuple[str, str]] = Counter()
    rows = []
    for pk, source, external_id in joined.values_list("pk", "source", "external_id"):
        key = external_id.casefold()
        rows.append((key, seen[source, key], pk))
        seen[source, key] += 1
    with editor.connection.cursor() as cursor:
        cursor.executemany('UPDATE crowd_worker SET "key" = %s, variant = %s WHERE id = %s', rows)
    if rows:
        editor.connection.check_constraints()  # Postgres alters no table that has checks pending


class Migration(migrations.Migration):
    dependencies = [("crowd", "0001_initial")]

    operations = [
        # New names and texts, for tables and columns that stay as they are.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Entrance", "Link"),
                migrations.AlterModelTable("link", "crowd_entrance"),
                migrations.RenameField("participant", "entrance", "link"),
                migrations.RenameField("payout", "entrance", "link"),
                migrations.AlterField(
                    model_name="link",
                    name="asks_id",
                    field=models.BooleanField(
                        default=True,
                        help_text="For plain links. Without an id, a worker is known only by their browser, and no round can bar them.",
                        verbose_name="ask for the worker's id on their platform",
                    ),
                ),
                migrations.AlterField(
                    model_name="link",
                    name="completion_code",
                    field=models.CharField(
                        blank=True,
                        help_text="One code for everyone. With none, a plain link gives each worker their own, which can't be passed around, and a Prolific study's is made up.",
                        max_length=100,
                    ),
                ),
                migrations.AlterField(
                    model_name="link",
                    name="group",
                    field=models.CharField(
                        default="crowd",
                        help_text="Reports can compare groups. A change applies only to later arrivals.",
                        max_length=100,
                    ),
                ),
                migrations.AlterField(
                    model_name="link",
                    name="is_signed",
                    field=models.BooleanField(
                        default=False,
                        help_text="Switch on the secure external URL in the Prolific study too, or nobody gets in.",
                        verbose_name="let in only arrivals that Prolific signed",
                    ),
                ),
                migrations.AlterField(
                    model_name="link",
                    name="no_consent_code",
                    field=models.CharField(
                        blank=True, help_text="For those who decline.", max_length=100, verbose_name="no-consent code"
                    ),
                ),
                migrations.AlterField(
                    model_name="link",
                    name="posting",
                    field=models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="crowd.posting"
                    ),
                ),
                migrations.AlterField(
                    model_name="link",
                    name="screen_out_code",
                    field=models.CharField(
                        blank=True,
                        help_text="For those who fail the test or are barred.",
                        max_length=100,
                        verbose_name="screen-out code",
                    ),
                ),
                migrations.AlterField(
                    model_name="link",
                    name="study_id",
                    field=models.CharField(
                        blank=True,
                        help_text="Optional. Turns away the workers of other Prolific studies.",
                        max_length=64,
                    ),
                ),
                migrations.AlterField(
                    model_name="participant",
                    name="extra_bonus",
                    field=models.DecimalField(
                        db_default=0,
                        decimal_places=2,
                        default=Decimal("0"),
                        help_text="Their total, on top of what the rates give.",
                        max_digits=9,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"), "Pay can't be negative.")],
                        verbose_name="extra bonus",
                    ),
                ),
                migrations.AlterField(
                    model_name="participant",
                    name="finished_at",
                    field=models.DateTimeField(blank=True, help_text="When they earned the reward.", null=True),
                ),
                migrations.AlterField(
                    model_name="participant",
                    name="link",
                    field=models.ForeignKey(
                        blank=True,
                        db_column="entrance_id",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="crowd.link",
                    ),
                ),
                migrations.AlterField(
                    model_name="payout",
                    name="link",
                    field=models.ForeignKey(
                        blank=True,
                        db_column="entrance_id",
                        help_text="None for all invitees.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payouts",
                        to="crowd.link",
                    ),
                ),
                migrations.AlterField(
                    model_name="posting",
                    name="bonus_per_dialogue",
                    field=models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        help_text="Checks and surplus work count. Practice and tests don't.",
                        max_digits=9,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"), "Pay can't be negative.")],
                        verbose_name="bonus per dialogue",
                    ),
                ),
                migrations.AlterField(
                    model_name="posting",
                    name="consent_text",
                    field=models.TextField(
                        blank=True,
                        help_text="Markdown. Each worker's answer is recorded with this text and the time. With none, nobody is asked.",
                        max_length=50000,
                    ),
                ),
                migrations.AlterField(
                    model_name="posting",
                    name="dialogues_in_reward",
                    field=models.PositiveIntegerField(
                        default=0,
                        help_text="The bonus starts after so many.",
                        validators=[django.core.validators.MaxValueValidator(1000000)],
                        verbose_name="dialogues covered by the reward",
                    ),
                ),
                migrations.AlterField(
                    model_name="posting",
                    name="instructions",
                    field=models.TextField(blank=True, help_text="Markdown, shown before the work.", max_length=50000),
                ),
                migrations.AlterField(
                    model_name="posting",
                    name="reward",
                    field=models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        help_text="For doing the work that was asked, or all that there was. In whole units: 1.50 is £1.50. On Prolific, the study's reward.",
                        max_digits=9,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"), "Pay can't be negative.")],
                        verbose_name="reward for finishing",
                    ),
                ),
            ]
        ),
        migrations.RenameField("participant", "submission_id", "session_id"),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.CharField(blank=True, help_text="Prolific's STUDY_ID.", max_length=64)),
                (
                    "session_id",
                    models.CharField(blank=True, help_text="Prolific's SESSION_ID. Personal data.", max_length=64),
                ),
                (
                    "dialogues",
                    models.PositiveIntegerField(default=0, help_text="Done under it while another had the credit."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "listed_at",
                    models.DateTimeField(blank=True, help_text="When an approval list first held it.", null=True),
                ),
            ],
            options={"ordering": ["id"]},
        ),
        migrations.RemoveConstraint(model_name="worker", name="one_worker_per_id"),
        migrations.AddField(
            model_name="link",
            name="platform",
            field=models.CharField(
                blank=True,
                help_text="For plain links: the site whose ids workers type, such as Lancers. The same id from two platforms is two people. Links that name none share one.",
                max_length=50,
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="shared_computers",
            field=models.BooleanField(
                default=False,
                help_text="For a classroom. Otherwise one browser never gets the same dialogue twice, whatever id is given.",
                verbose_name="allow shared computers",
            ),
        ),
        migrations.AddField(
            model_name="link",
            name="workspace_id",
            field=models.CharField(
                blank=True,
                help_text="The Prolific workspace whose signatures count. With none, it is taken from the first signed arrival, such as your preview.",
                max_length=64,
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="ending",
            field=models.CharField(
                blank=True,
                choices=[("no_work", "No Work"), ("skipped", "Skipped"), ("same_browser", "Same Browser")],
                db_default="",
                default="",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="has_left_seat",
            field=models.BooleanField(db_default=False, default=False, help_text="The rest of it was handed over."),
        ),
        migrations.AddField(
            model_name="participant",
            name="inherited",
            field=models.PositiveIntegerField(db_default=0, default=0, help_text="Dialogues that the seat had done."),
        ),
        migrations.AddField(
            model_name="participant",
            name="is_erased",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="On this row too, where a request that waited for its lock sees it.",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="is_preview",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Excluded, never paid, but given work."
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="seat",
            field=models.PositiveIntegerField(blank=True, help_text="On a fixed panel, from 1.", null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="spent_time",
            field=models.BooleanField(db_default=False, default=False, help_text="Before they were sent away."),
        ),
        migrations.AddField(
            model_name="payout",
            name="study_id",
            field=models.CharField(blank=True, help_text="Prolific takes one list for each study.", max_length=64),
        ),
        migrations.AddField(
            model_name="posting",
            name="fee",
            field=models.DecimalField(
                decimal_places=2,
                default=Decimal("0"),
                help_text="For those who spent time on consent, questions, practice or a test, and then found no work or were screened out. On Prolific it is paid as a bonus.",
                max_digits=9,
                validators=[django.core.validators.MinValueValidator(Decimal("0"), "Pay can't be negative.")],
                verbose_name="fee without work",
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="browser",
            field=models.CharField(blank=True, help_text="A digest, which differs between postings.", max_length=64),
        ),
        migrations.AddField(
            model_name="ticket",
            name="is_shared",
            field=models.BooleanField(default=False, help_text="Another participant has joined from this browser."),
        ),
        migrations.AddField(
            model_name="worker",
            name="key",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="The id as it is compared: see `ids.folded`.",
                max_length=600,
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="platform",
            field=models.CharField(
                blank=True, db_default="", default="", help_text="As their link named it.", max_length=50
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="variant",
            field=models.PositiveIntegerField(
                db_default=0,
                default=0,
                help_text="Above 0 for a worker who was stored when ids that differ in case were two.",
            ),
        ),
        migrations.AddIndex(model_name="worker", index=models.Index(fields=["key"], name="workers_by_key")),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(fields=("source", "external_id", "platform"), name="one_worker_per_id"),
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(
                condition=models.Q(("source", "link"), models.Q(("key", ""), _negated=True)),
                fields=("key", "platform", "variant"),
                name="one_worker_per_typed_id",
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="link",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="crowd.link"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="worker",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="crowd.worker"
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="submission",
            field=models.ForeignKey(
                blank=True,
                help_text="The one that their work is credited to. `link` is its link.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="credited",
                to="crowd.submission",
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="submission",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tickets",
                to="crowd.submission",
            ),
        ),
        migrations.AddIndex(model_name="ticket", index=models.Index(fields=["browser"], name="tickets_by_browser")),
        migrations.RunPython(record_submissions),
        migrations.RunPython(fold_ids),
        migrations.RemoveField("participant", "session_id"),
    ]
