"""Every route of the dashboard and the API, one line for each group."""

from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("parity.views.account_urls")),
]
