from django.urls import include, path

from crowd import api, views, worker_api
from crowd.models import Posting

app_name = "crowd"
pages = [
    path("recruiting/", views.setup, name="setup"),
    path("links/new/", views.edit_link, name="new_link"),
    path("links/<int:link_id>/", views.edit_link, name="link"),
    path("links/<int:link_id>/approvals/", views.approvals, name="approvals"),
    path("links/invite/", views.invite, name="invite"),
    path("links/revoke/", views.revoke, name="revoke"),
    path("workers/", views.people, name="people"),
    path("workers.csv", views.spreadsheet, name="spreadsheet"),
    path("workers/<int:participant_id>/", views.person, name="person"),
    path("workers/<int:participant_id>/erase/", views.erase, name="erase"),
    path("payments/", views.payments, name="payments"),
    path("payments/batch/", views.payout, name="payout"),
    path("payments/lines/", views.lines, name="lines"),
    path("codes/", views.codes, name="codes"),
]
endpoints = {
    "terms/": api.Terms,
    "links/": api.Links,
    "links/<int:link_id>/": api.OneLink,
    "links/<int:link_id>/approvals/": api.Approvals,
    "invitations/": api.Invite,
    "workers/": api.Workers,
    "workers/<int:worker_id>/": api.OneWorker,
    "workers/<int:worker_id>/decision/": api.Decision,
    "workers/<int:worker_id>/erase/": api.Erase,
    "pay/": api.Pay,
    "pay/lines/": api.PayLines,
    "clashes/": api.Clashes,
    "payouts/": api.Payouts,
    "payouts/<int:payout_id>/": api.OnePayout,
    "payouts/<int:payout_id>/file/": api.PayoutFile,
    "codes/": api.Codes,
}
urlpatterns = [
    path("api/v1/work/join/", worker_api.join, name="join"),
    path("api/v1/work/consent/", worker_api.consent, name="consent"),
    path("api/v1/work/questions/", worker_api.questions, name="questions"),
    path("admin/postings/<int:posting_id>/", include(pages)),
    *(
        path(f"api/v1/{kind}s/<str:name>/{route}", view.as_view(kind=kind), name=f"{kind}_{view.__name__.lower()}")
        for kind in Posting.Kind.values
        for route, view in endpoints.items()
    ),
]
