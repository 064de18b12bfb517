"""Sign-in, invitations and a project's settings."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
