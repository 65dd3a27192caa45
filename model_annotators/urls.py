from django.urls import path

from model_annotators import api, views

app_name = "model_annotators"
_TAB = "admin/rounds/<int:round_id>/models/"
_ONE = f"{_TAB}<int:model_id>/"
_ROUND = "api/v1/rounds/<str:name>/"
_MODEL = f"{_ROUND}models/<str:model>/"
urlpatterns = [
    path(_TAB, views.round_tab, name="round"),
    path(f"{_TAB}new/", views.plan, name="new"),
    path(f"{_TAB}import/", views.import_labels, name="import"),
    path(_ONE, views.detail, name="detail"),
    path(f"{_ONE}status/", views.status, name="status"),
    path(f"{_ONE}labels/", views.download, name="download"),
    path(f"{_ONE}run/", views.plan, name="run"),
    path(f"{_ONE}act/", views.act, name="act"),
    path(f"{_ROUND}models/", api.Models.as_view(), name="api_models"),
    path(f"{_ROUND}model-estimate/", api.Estimate.as_view(), name="api_estimate"),
    path(f"{_ROUND}model-trial/", api.Trial.as_view(), name="api_trial"),
    path(f"{_ROUND}model-import/", api.Import.as_view(), name="api_import"),
    path(f"{_ROUND}model-comparison/", api.Comparison.as_view(), name="api_comparison"),
    path(_MODEL, api.OneModel.as_view(), name="api_model"),
    path(f"{_MODEL}pause/", api.Pause.as_view(), name="api_pause"),
    path(f"{_MODEL}reveal/", api.Reveal.as_view(), name="api_reveal"),
    path(f"{_MODEL}check/", api.Check.as_view(), name="api_check"),
    path(f"{_MODEL}labels/", api.Labels.as_view(), name="api_labels"),
]
