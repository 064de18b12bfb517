"""Every route of the dashboard and the API, one line for each group."""

from django.urls import URLPattern, URLResolver

urlpatterns: list[URLPattern | URLResolver] = []
