from django.urls import include, path

from taxonomy import api
from taxonomy.views import buttons, drafts, editor, versions

app_name = "taxonomy"

# The editor links from page to page by these paths, relative to the version's own.
version_pages = [
    path("", versions.categories, name="version"),
    path("flow/", editor.flow, name="flow"),
    path("manual/", versions.manual, name="manual"),
    path("changes/", versions.changes, name="changes"),
    path("export/", versions.export, name="export"),
    path("revise/", drafts.revise, name="revise"),
    path("make-example/", drafts.make_example, name="make_example"),
    path("settings/", editor.settings, name="settings"),
    path("category/", editor.category, name="category"),
    path("group/", editor.group, name="group"),
    path("example/", editor.example, name="example"),
    path("split/", editor.split, name="split"),
    path("borrow/", editor.borrow, name="borrow"),
    path("publish/", drafts.publish, name="publish"),
    path("act/", buttons.act, name="act"),
]

urlpatterns = [
    path("admin/taxonomies/", versions.taxonomy_list, name="list"),
    path("admin/taxonomies/new/", drafts.new, name="new"),
    path("admin/taxonomies/import/", drafts.upload, name="import"),
    path("admin/taxonomies/<int:taxonomy_id>/", versions.detail, name="detail"),
    path("admin/taxonomies/versions/<int:version_id>/", include(version_pages)),
    path("api/v1/taxonomies/", api.Taxonomies.as_view(), name="api_taxonomies"),
    path("api/v1/taxonomies/<str:name>/", api.OneVersion.as_view(), name="api_version"),
    path("api/v1/taxonomies/<str:name>/publish/", api.Publish.as_view(), name="api_publish"),
    path("api/v1/taxonomies/<str:name>/undo/", api.Undo.as_view(), name="api_undo"),
    path("api/v1/taxonomies/<str:name>/redo/", api.Redo.as_view(), name="api_redo"),
    path("api/v1/taxonomies/<str:name>/file/", api.File.as_view(), name="api_file"),
    path("api/v1/taxonomies/<str:name>/manual/", api.Manual.as_view(), name="api_manual"),
    path("api/v1/taxonomies/<str:name>/changes/", api.Changes.as_view(), name="api_changes"),
]
