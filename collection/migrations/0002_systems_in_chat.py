import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0001_initial"), ("collection", "0001_initial")]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    "share", "system", models.ForeignKey("chat.system", models.PROTECT, related_name="shares")
                ),
                migrations.AlterField(
                    "collection",
                    "systems",
                    models.ManyToManyField("chat.system", related_name="collections", through="collection.Share"),
                ),
                migrations.DeleteModel("System"),
                migrations.AlterField(
                    model_name="collection",
                    name="call_limit",
                    field=models.PositiveIntegerField(
                        blank=True,
                        help_text="The most calls to all systems, retries included. Empty for 3 times those needed.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1, None),
                            django.core.validators.MaxValueValidator(1000000000, None),
                        ],
                    ),
                ),
                migrations.AlterField(
                    model_name="collection",
                    name="dialogues_per_system",
                    field=models.PositiveIntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(1, None),
                            django.core.validators.MaxValueValidator(100000, None),
                        ],
                    ),
                ),
                migrations.AlterField(
                    model_name="collection",
                    name="dialogues_per_worker",
                    field=models.PositiveIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1, None),
                            django.core.validators.MaxValueValidator(1000, None),
                        ],
                    ),
                ),
                migrations.AlterField(
                    model_name="collection",
                    name="exchanges",
                    field=models.PositiveIntegerField(
                        default=10,
                        help_text="The worker's messages in one dialogue, each with its reply.",
                        validators=[
                            django.core.validators.MinValueValidator(1, None),
                            django.core.validators.MaxValueValidator(100, None),
                        ],
                    ),
                ),
                migrations.AlterField(
                    model_name="collection",
                    name="message_length",
                    field=models.PositiveIntegerField(
                        default=500,
                        help_text="The most characters in a worker's message.",
                        validators=[
                            django.core.validators.MinValueValidator(10, None),
                            django.core.validators.MaxValueValidator(5000, None),
                        ],
                    ),
                ),
            ]
        )
    ]
