from django.urls import path

from collection import api, views, worker_api

app_name = "collection"
urlpatterns = [
    path("api/v1/work/chats/<int:chat_id>/", worker_api.chat, name="work_chat"),
    path("api/v1/work/chats/<int:chat_id>/messages/", worker_api.message, name="work_message"),
    path("api/v1/work/chats/<int:chat_id>/leave/", worker_api.leave, name="work_leave"),
    path("api/v1/work/chats/next/", worker_api.next_chat, name="work_next"),
    path("admin/collections/", views.collection_list, name="list"),
    path("admin/collections/new/", views.new_collection, name="new"),
    path("admin/collections/<int:collection_id>/", views.detail, name="detail"),
    path("admin/collections/<int:collection_id>/chats/", views.chats, name="chats"),
    path("admin/collections/<int:collection_id>/settings/", views.edit_collection, name="settings"),
    path("admin/collections/<int:collection_id>/open/", views.open_collection, name="open"),
    path("admin/collections/<int:collection_id>/close/", views.close_collection, name="close"),
    path("admin/collections/<int:collection_id>/delete/", views.delete_collection, name="delete"),
    path("api/v1/collections/", api.Collections.as_view(), name="api_collections"),
    path("api/v1/collections/<str:name>/", api.OneCollection.as_view(), name="api_collection"),
    path("api/v1/collections/<str:name>/open/", api.Opening.as_view(), name="api_open"),
    path("api/v1/collections/<str:name>/close/", api.Closing.as_view(), name="api_close"),
    path("api/v1/collections/<str:name>/chats/", api.Chats.as_view(), name="api_chats"),
]
