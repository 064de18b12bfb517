"""Project tokens. The secret is returned once, and only its digest is kept."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from parity.access import Actor
from parity.models.projects import Project, Scope, Token, digest_of
from parity.services.errors import check_fields
from parity.services.history import record

# Last use is kept to the minute, so that reading with a token seldom writes.
_LAST_USE_PRECISION = timedelta(minutes=1)


@transaction.atomic
def create_token(project: Project, actor: Actor, name: str, scope: Scope) -> str:
    secret = f"ocp_{secrets.token_hex(32)}"
    token = Token(
        project=project,
        name=name,
        scope=scope,
        digest=digest_of(secret),
        prefix=secret[:10],
        created_by=actor.name,
    )
    check_fields(token)
    token.save()
    record(project, actor, "token.created", f"Created the token {token} with scope {scope}")
    return secret


@transaction.atomic
def revoke_token(token: Token, actor: Actor) -> None:
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(token.project, actor, "token.revoked", f"Revoked the token {token}")


def find_token(secret: str) -> Token | None:
    try:
        return Token.objects.select_related("project").get(digest=digest_of(secret))
    except Token.DoesNotExist:
        return None


def note_use(token: Token) -> None:
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _LAST_USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
