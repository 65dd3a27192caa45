from django.urls import path

from chat import api, views

app_name = "chat"
urlpatterns = [
    path("admin/collections/systems/new/", views.edit_system, name="new_system"),
    path("admin/collections/systems/<int:system_id>/", views.edit_system, name="system"),
    path("admin/collections/systems/<int:system_id>/delete/", views.delete_system, name="delete_system"),
    path("admin/collections/keys/", views.keys, name="keys"),
    path("api/v1/key-ties/", api.KeyTies.as_view(), name="api_ties"),
    path("api/v1/key-ties/<int:tie_id>/", api.OneKeyTie.as_view(), name="api_tie"),
    path("api/v1/systems/", api.Systems.as_view(), name="api_systems"),
    path("api/v1/systems/<str:name>/", api.OneSystem.as_view(), name="api_system"),
    path("api/v1/systems/<str:name>/test/", api.SystemTest.as_view(), name="api_system_test"),
]
