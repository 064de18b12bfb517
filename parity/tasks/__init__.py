"""What workers do: Celery tasks and periodic jobs. A worker imports every module here."""
