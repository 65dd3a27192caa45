from django.urls import path

from access import api, views

app_name = "access"
urlpatterns = [
    path("admin/accounts/", views.account_list, name="accounts"),
    path("admin/accounts/<int:user_id>/", views.change_account, name="change_account"),
    path("admin/tokens/", views.token_list, name="tokens"),
    path("admin/tokens/<int:token_id>/revoke/", views.revoke, name="revoke"),
    path("admin/api/", api.reference, name="reference"),
    path("api/v1/", api.Root.as_view(), name="api_root"),
    path("api/v1/schema/", api.schema, name="schema"),
]
