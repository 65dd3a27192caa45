from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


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
                        help_text="In whole units: 1.50 is £1.50. On Prolific, the study's reward.",
                        max_digits=9,
                        validators=[django.core.validators.MinValueValidator(Decimal("0"), "Pay can't be negative.")],
                        verbose_name="reward for finishing",
                    ),
                ),
            ]
        ),
    ]
