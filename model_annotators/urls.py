from django.urls import URLPattern

app_name = "model_annotators"
urlpatterns: list[URLPattern] = []
