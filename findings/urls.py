from django.urls import path

from findings import api, views

app_name = "findings"
urlpatterns = [
    path("admin/rounds/<int:round_id>/findings/", views.findings, name="round"),
    path("admin/rounds/<int:round_id>/findings/turns/", views.turns, name="turns"),
    path("api/v1/rounds/<str:name>/findings/", api.Findings.as_view(), name="api_findings"),
    path("api/v1/rounds/<str:name>/findings/turns/", api.Turns.as_view(), name="api_turns"),
]
