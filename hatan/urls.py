from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from access.api import unknown
from ops.views import healthz

admin.autodiscover()

# URLs are tried in order, so the worker loop's come first.
_APPS = [
    "annotation", "crowd", "collection", "chat", "access", "jobs", "corpus", "taxonomy", "agreement", "exchange",
    "model_annotators", "detection", "findings", "notes", "studio",
]  # fmt: skip
urlpatterns = [
    *(path("", include(f"{app}.urls")) for app in _APPS),
    re_path(r"^api/", unknown, name="unknown"),
    path("admin/", admin.site.urls),
    path("healthz", healthz, name="healthz"),
    path("", RedirectView.as_view(pattern_name="admin:index"), name="home"),
]
