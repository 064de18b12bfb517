"""A worker: one process that runs Celery tasks and periodic jobs on threads."""
