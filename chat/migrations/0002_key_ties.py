from typing import Any

from django.db import migrations, models

import chat.validators


def tie_existing_systems(apps: Any, editor: Any) -> None:
    for system in apps.get_model("chat", "System").objects.exclude(key_variable=""):
        origin = chat.validators.origin_of(system.url)
        apps.get_model("chat", "KeyTie").objects.get_or_create(variable=system.key_variable, origin=origin)


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="KeyTie",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "variable",
                    models.CharField(
                        help_text="Such as HATAN_CHAT_KEY_OPENAI.",
                        max_length=100,
                        validators=[chat.validators.validate_key_variable],
                        verbose_name="key variable",
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        help_text="Such as https://api.openai.com. Its scheme, host and port count.",
                        max_length=500,
                        validators=[chat.validators.validate_endpoint],
                        verbose_name="address",
                    ),
                ),
            ],
            options={
                "ordering": ["variable", "origin"],
                "constraints": [
                    models.UniqueConstraint(fields=("variable", "origin"), name="one_tie_per_key_and_origin")
                ],
            },
        ),
        migrations.RunPython(tie_existing_systems, migrations.RunPython.noop),
    ]
