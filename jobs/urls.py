from django.urls import path

from jobs import api, views

app_name = "jobs"
urlpatterns = [
    path("admin/jobs/", views.job_list, name="list"),
    path("admin/jobs/<int:job_id>/", views.detail, name="detail"),
    path("admin/jobs/<int:job_id>/status/", views.status, name="status"),
    path("admin/jobs/<int:job_id>/retry/", views.retry, name="retry"),
    path("api/v1/jobs/", api.Jobs.as_view(), name="api_jobs"),
    path("api/v1/jobs/<int:job_id>/", api.OneJob.as_view(), name="api_job"),
    path("api/v1/jobs/<int:job_id>/retry/", api.Retry.as_view(), name="api_retry"),
]
