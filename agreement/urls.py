from django.urls import include, path

from agreement import api
from agreement.views import annotators, comparisons, reports, reviews

app_name = "agreement"

report_pages = [
    path("", reports.summary, name="report"),
    path("categories/", reports.categories, name="categories"),
    path("cell/", reports.cell, name="cell"),
    path("merge/", reports.merge, name="merge"),
    path("flow/", reports.flow, name="flow"),
    path("parts/", reports.parts, name="parts"),
    path("files/<str:file>", reports.download, name="file"),
    path("queue/", reviews.queue, name="queue"),
    path("labels/", reviews.labels, name="labels"),
    path("labels/<int:target_id>/", reviews.review, name="review"),
    path("annotators/", annotators.annotators, name="annotators"),
    path("annotators/pair/", annotators.pair, name="pair"),
    path("annotators/<int:participant_id>/", annotators.annotator, name="annotator"),
    path("annotators/<int:participant_id>/exclusion/", annotators.exclusion, name="exclusion"),
    path("compare/", comparisons.compare, name="compare"),
]
round_endpoints = [
    path("report/", api.RoundReport.as_view(), name="api_report"),
    path("report/cell/", api.ReportCell.as_view(), name="api_cell"),
    path("report/pair/", api.ReportPair.as_view(), name="api_pair"),
    path("report/comparison/", api.ReportComparison.as_view(), name="api_comparison"),
    path("reviews/", api.Reviews.as_view(), name="api_reviews"),
    path("reviews/queue/", api.ReviewQueue.as_view(), name="api_queue"),
    path("reviews/turn/", api.ReviewedTurn.as_view(), name="api_turn"),
    path("reviews/remarks/", api.Remarks.as_view(), name="api_remarks"),
    path("reviews/examples/", api.Examples.as_view(), name="api_examples"),
    path("reviews/<int:review_id>/", api.OneReview.as_view(), name="api_review"),
]

urlpatterns = [
    path("admin/rounds/<int:round_id>/report/", include(report_pages)),
    path("admin/taxonomies/<int:taxonomy_id>/history/", comparisons.history, name="history"),
    path("admin/todo/<int:version_id>/", reviews.tick, name="tick"),
    path("api/v1/rounds/<str:name>/", include(round_endpoints)),
    path("api/v1/taxonomies/<str:name>/history/", api.History.as_view(), name="api_history"),
    path("api/v1/taxonomies/<str:name>/todo/", api.ToDo.as_view(), name="api_todo"),
]
