from django.urls import path

from exchange import api, views

app_name = "exchange"
urlpatterns = [
    path("admin/corpora/import/", views.upload, name="import"),
    path("admin/corpora/import/<int:job_id>/", views.preview, name="preview"),
    path("admin/corpora/<int:corpus_id>/export/", views.export_corpus, name="export_corpus"),
    path("admin/rounds/<int:round_id>/export/", views.export_round, name="export"),
    path("admin/rounds/<int:round_id>/release/", views.download_release, name="release"),
    path("api/v1/rounds/<str:name>/release/", api.Release.as_view(), name="api_release"),
    path("api/v1/rounds/<str:name>/release/fields/", api.OtherFields.as_view(), name="api_release_fields"),
    path("api/v1/imports/", api.Imports.as_view(), name="api_imports"),
    path("api/v1/rounds/<str:name>/export/", api.RoundExport.as_view(), name="api_export"),
    path("api/v1/corpora/<str:name>/export/", api.CorpusExport.as_view(), name="api_export_corpus"),
]
