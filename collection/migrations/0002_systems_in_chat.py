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
            ]
        )
    ]
