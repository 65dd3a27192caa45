from django.urls import path

from annotation import api, worker_api
from annotation.views import answers, exercises, links, seats, worker

app_name = "annotation"
urlpatterns = [
    path("api/v1/work/assignments/<int:assignment_id>/", worker_api.submit, name="submit"),
    path("api/v1/work/next/", worker_api.next_assignment, name="next"),
    path("api/v1/work/assignments/<int:assignment_id>/skip/", worker_api.skip, name="skip"),
    path("api/v1/work/answers/", answers.own_answers, name="own_answers"),
    path("api/v1/work/assignments/<int:assignment_id>/answers/", answers.answered, name="answered"),
    path("api/v1/work/assignments/<int:assignment_id>/correct/", answers.correct, name="correct"),
    path("admin/rounds/<int:round_id>/label/", worker.label, name="label"),
    path("w/<slug:code>/", worker.enter, name="enter"),
    path("w/<path:address>", links.pasted, name="pasted"),
    path("admin/rounds/<int:round_id>/panel/hand-over/", seats.hand_over, name="hand_over"),
    path("api/v1/rounds/<str:name>/seats/", api.Seats.as_view(), name="api_seats"),
    path("api/v1/rounds/<str:name>/seats/hand-over/", api.HandOver.as_view(), name="api_hand_over"),
    path("admin/rounds/<int:round_id>/preview/", worker.preview, name="preview"),
    path("admin/taxonomies/versions/<int:version_id>/try/", worker.try_version, name="try_version"),
    path("admin/rounds/<int:round_id>/quality/", exercises.overview, name="exercises"),
    path("admin/rounds/<int:round_id>/quality/add/", exercises.pick, name="pick"),
    path("admin/rounds/<int:round_id>/quality/dialogues/<int:dialogue_id>/", exercises.edit, name="exercise"),
    path("api/v1/rounds/<str:name>/quality/", api.Quality.as_view(), name="api_quality"),
    path("api/v1/rounds/<str:name>/exercises/", api.Exercises.as_view(), name="api_exercises"),
    path("api/v1/rounds/<str:name>/exercises/<int:exercise_id>/", api.OneExercise.as_view(), name="api_exercise"),
    path("api/v1/rounds/<str:name>/exercises/suggested/", api.Suggestions.as_view(), name="api_suggestions"),
    path("api/v1/rounds/<str:name>/judgements/", api.Judgements.as_view(), name="api_judgements"),
]
