import django.core.validators
from django.db import migrations, models

import chat.validators


class Migration(migrations.Migration):
    """Takes over the table of systems, which stays as it is."""

    initial = True
    dependencies = [("collection", "0001_initial")]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="System",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        (
                            "name",
                            models.CharField(
                                help_text="The subset of its dialogues. Workers never see it.",
                                max_length=100,
                                unique=True,
                            ),
                        ),
                        (
                            "url",
                            models.CharField(
                                help_text="The address before /chat/completions, such as https://api.openai.com/v1.",
                                max_length=500,
                                validators=[chat.validators.validate_endpoint],
                                verbose_name="endpoint",
                            ),
                        ),
                        ("model", models.CharField(help_text="As the endpoint names it.", max_length=200)),
                        (
                            "key_variable",
                            models.CharField(
                                blank=True,
                                help_text="The environment variable that holds the key, such as HATAN_CHAT_KEY_OPENAI. Empty for no key.",
                                max_length=100,
                                validators=[chat.validators.validate_key_variable],
                            ),
                        ),
                        (
                            "prompt",
                            models.TextField(
                                blank=True,
                                validators=[django.core.validators.MaxLengthValidator(100000)],
                                verbose_name="system prompt",
                            ),
                        ),
                        (
                            "openings",
                            models.TextField(
                                blank=True,
                                help_text="One per line, used in turn. With none, the worker speaks first.",
                                validators=[django.core.validators.MaxLengthValidator(100000)],
                                verbose_name="opening lines",
                            ),
                        ),
                        (
                            "parameters",
                            models.JSONField(
                                blank=True,
                                default=dict,
                                help_text='Added to each request, such as {"temperature": 0.7, "max_tokens": 200}.',
                                validators=[chat.validators.validate_parameters],
                            ),
                        ),
                        (
                            "timeout",
                            models.PositiveIntegerField(
                                default=30,
                                help_text="Seconds to wait for one reply.",
                                validators=[
                                    django.core.validators.MinValueValidator(1, None),
                                    django.core.validators.MaxValueValidator(300, None),
                                ],
                                verbose_name="time-out",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "collection_system",
                        "ordering": ["name"],
                    },
                ),
            ]
        )
    ]
