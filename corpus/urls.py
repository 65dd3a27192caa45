from django.urls import path

from corpus import api

app_name = "corpus"
urlpatterns = [
    path("api/v1/corpora/", api.Corpora.as_view(), name="api_corpora"),
    path("api/v1/corpora/<str:name>/", api.OneCorpus.as_view(), name="api_corpus"),
    path("api/v1/corpora/<str:name>/batches/", api.Batches.as_view(), name="api_batches"),
    path("api/v1/corpora/<str:name>/batches/<str:batch>/", api.OneBatch.as_view(), name="api_batch"),
    path("api/v1/corpora/<str:name>/dialogues/", api.Dialogues.as_view(), name="api_dialogues"),
    path("api/v1/corpora/<str:name>/dialogues/<path:source_id>/", api.OneDialogue.as_view(), name="api_dialogue"),
]
