from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpus",
            name="has_prompts",
            field=models.BooleanField(db_default=False, default=False, help_text="Its contexts are system prompts."),
        ),
        migrations.AddField(
            model_name="corpus",
            name="is_markdown",
            field=models.BooleanField(db_default=False, default=False, help_text="Its text is shown as Markdown."),
        ),
        migrations.AddField(
            model_name="turn",
            name="calls",
            field=models.JSONField(
                blank=True,
                db_default=[],
                default=list,
                help_text="Its tool calls: id, name and arguments, and the result where that is not a turn of its own.",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="kind",
            field=models.CharField(
                choices=[
                    ("message", "Message"),
                    ("call", "Call"),
                    ("result", "Result"),
                    ("instruction", "Instruction"),
                ],
                db_default="message",
                default="message",
                max_length=11,
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="reasoning",
            field=models.TextField(blank=True, db_default="", default="", help_text="What the user was not shown."),
        ),
    ]
