from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "openclaw_site"

    def ready(self) -> None:
        # Loaded here rather than with the package, so that `report` never imports Celery.
        import_module("openclaw_site.celery")
