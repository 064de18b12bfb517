"""The Celery app. The database is the record; the broker only wakes workers."""

from celery import Celery
from django.conf import settings

app = Celery("openclaw_parity")
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://",
    task_ignore_result=True,
)
app.set_default()
app.autodiscover_tasks(["parity"])
