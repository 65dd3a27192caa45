import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("chat", "0001_initial"),
        ("corpus", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ModelAnnotator",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="For this model with these instructions.", max_length=100)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("hidden", "Hidden"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("failed", "Failed"),
                            ("done", "Done"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("is_imported", models.BooleanField(default=False, help_text="Its labels were made elsewhere.")),
                ("model", models.CharField(blank=True, help_text="As the endpoint names it.", max_length=200)),
                ("parameters", models.JSONField(blank=True, default=dict)),
                (
                    "stored_prompt",
                    models.JSONField(blank=True, help_text="A model_annotators.prompts.Prompt.", null=True),
                ),
                (
                    "instructions",
                    models.TextField(
                        blank=True,
                        help_text="Added to the prompt, after the manual.",
                        validators=[django.core.validators.MaxLengthValidator(20000)],
                    ),
                ),
                (
                    "whole_corpus",
                    models.BooleanField(default=False, help_text="Label the whole corpus, not only the round's turns."),
                ),
                (
                    "max_calls",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="It pauses after this many calls in all, retries included.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1, None),
                            django.core.validators.MaxValueValidator(1000000000, None),
                        ],
                        verbose_name="cap on calls",
                    ),
                ),
                (
                    "concurrency",
                    models.PositiveIntegerField(
                        default=8,
                        help_text="A local server may take only one or two.",
                        validators=[
                            django.core.validators.MinValueValidator(1, None),
                            django.core.validators.MaxValueValidator(256, None),
                        ],
                        verbose_name="calls at once",
                    ),
                ),
                (
                    "input_price",
                    models.FloatField(
                        blank=True,
                        help_text="Per million tokens sent, in any currency.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0, None),
                            django.core.validators.MaxValueValidator(1000000, None),
                        ],
                    ),
                ),
                (
                    "output_price",
                    models.FloatField(
                        blank=True,
                        help_text="Per million tokens received.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0, None),
                            django.core.validators.MaxValueValidator(1000000, None),
                        ],
                    ),
                ),
                (
                    "runner",
                    models.CharField(
                        blank=True, help_text="Names the one job or command that may make calls.", max_length=32
                    ),
                ),
                (
                    "turns",
                    models.PositiveIntegerField(default=0, help_text="The turns to label, once they are counted."),
                ),
                ("labelled", models.PositiveIntegerField(default=0)),
                (
                    "failed",
                    models.PositiveIntegerField(default=0, help_text="Turns that were asked about, and got no label."),
                ),
                (
                    "calls",
                    models.PositiveIntegerField(default=0, help_text="With those that it made for its first stage."),
                ),
                ("input_tokens", models.PositiveBigIntegerField(default=0, help_text="As the endpoint counted them.")),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("error", models.TextField(blank=True, help_text="Why it failed. Only researchers see it.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "revealed_at",
                    models.DateTimeField(blank=True, help_text="When its unseen half was shown.", null=True),
                ),
                (
                    "first_stage",
                    models.ForeignKey(
                        blank=True,
                        help_text="The same model on the breakdown round. It finds the turns of the corpus to categorise.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="second_stages",
                        to="model_annotators.modelannotator",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="model_annotators",
                        to="annotation.round",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="model_annotators",
                        to="chat.system",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ModelLabel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.TextField(blank=True, help_text="As a judgement stores it.")),
                ("path", models.TextField(blank=True, db_default="")),
                ("reason", models.TextField(blank=True, db_default="")),
                (
                    "failure",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("refused", "Refused or filtered"),
                            ("cut", "Reply cut off"),
                            ("invalid", "Invalid reply"),
                            ("too_long", "Past the model's context"),
                            ("error", "Endpoint's error"),
                        ],
                        db_default="",
                        max_length=10,
                    ),
                ),
                (
                    "error",
                    models.TextField(
                        blank=True, db_default="", help_text="The failure's details, which only researchers see."
                    ),
                ),
                (
                    "annotator",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="model_annotators.modelannotator",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="model_labels", to="corpus.turn"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="modelannotator",
            constraint=models.UniqueConstraint(fields=("round", "name"), name="one_model_per_name"),
        ),
        migrations.AddIndex(
            model_name="modellabel",
            index=models.Index(
                condition=models.Q(("label", "")), fields=["annotator", "failure"], name="failed_model_labels"
            ),
        ),
        migrations.AddConstraint(
            model_name="modellabel",
            constraint=models.UniqueConstraint(fields=("annotator", "turn"), name="one_model_label_per_turn"),
        ),
        migrations.AddConstraint(
            model_name="modellabel",
            constraint=models.CheckConstraint(
                condition=models.Q(("label", ""), ("failure", ""), _connector="XOR"), name="a_label_or_a_failure"
            ),
        ),
    ]
