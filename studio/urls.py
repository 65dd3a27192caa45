from django.urls import path

from studio import api
from studio.views import corpora, dialogues, rounds

app_name = "studio"
urlpatterns = [
    path("admin/corpora/", corpora.corpus_list, name="corpora"),
    path("admin/corpora/<int:corpus_id>/", corpora.detail, name="corpus"),
    path("admin/corpora/<int:corpus_id>/delete/", corpora.delete, name="delete_corpus"),
    path("admin/corpora/<int:corpus_id>/batches/new/", corpora.split, name="split"),
    path("admin/corpora/<int:corpus_id>/batches/delete/", corpora.delete_unused_batches, name="delete_batches"),
    path("admin/corpora/dialogues/<int:dialogue_id>/", dialogues.detail, name="dialogue"),
    path("admin/rounds/new/", rounds.new, name="new_round"),
    path("admin/rounds/new/forecast/", rounds.forecast, name="forecast"),
    path("admin/rounds/<int:round_id>/", rounds.overview, name="round"),
    path("admin/rounds/<int:round_id>/progress/", rounds.progress, name="progress"),
    path("admin/rounds/<int:round_id>/open/", rounds.open_, name="open_round"),
    path("admin/rounds/<int:round_id>/close/", rounds.close, name="close_round"),
    path("admin/rounds/<int:round_id>/settings/", rounds.change, name="round_settings"),
    path("admin/rounds/<int:round_id>/delete/", rounds.delete, name="delete_round"),
    path("admin/rounds/<int:round_id>/next/", rounds.following, name="next_round"),
    path("api/v1/rounds/", api.Rounds.as_view(), name="api_rounds"),
    path("api/v1/rounds/<str:name>/", api.OneRound.as_view(), name="api_round"),
    path("api/v1/rounds/<str:name>/open/", api.Open.as_view(), name="api_open"),
    path("api/v1/rounds/<str:name>/close/", api.Close.as_view(), name="api_close"),
    path("api/v1/rounds/<str:name>/next/", api.Next.as_view(), name="api_next"),
]
