from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from openclaw_site.write_queue import queue_writers


class SiteConfig(AppConfig):
    name = "openclaw_site"

    def ready(self) -> None:
        connection_created.connect(queue_writers)
        # Loaded here rather than with the package, so that `report` never imports Celery.
        import_module("openclaw_site.celery")
