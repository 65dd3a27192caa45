from django.db import migrations

NAMES = {
    "agreement.storing.report_job": "report",
    "collection.replying.fetch_reply": "chat_reply",
    "collection.systems.try_system": "test_system",
    "detection.background.answer_job": "analyse_runs",
    "detection.background.detection_job": "detect",
    "detection.background.upload_job": "score_run",
    "exchange.bundles.make_bundle": "release",
    "exchange.tasks.check_upload": "check_import",
    "exchange.tasks.import_upload": "import",
    "exchange.tasks.preview_upload": "preview_import",
    "hatan.big_work.build_batches": "split_corpus",
    "hatan.big_work.build_round": "create_round",
    "hatan.big_work.remove_corpus": "delete_corpus",
    "hatan.big_work.remove_round": "delete_round",
    "hatan.big_work.save_changes": "change_round",
}


def name_jobs(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    for path, name in NAMES.items():
        jobs.filter(function=path).update(function=name)
    for job in jobs.filter(function="create_round", params__has_key="use_flow"):
        job.params["uses_flow"] = job.params.pop("use_flow")
        job.save(update_fields=["params"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]
    operations = [migrations.RunPython(name_jobs)]
