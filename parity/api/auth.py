"""Bearer tokens, and the permissions of routes that belong to no project."""

from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from parity.models.projects import Token
from parity.services.tokens import find_token, note_use

if TYPE_CHECKING:
    from rest_framework.views import APIView


class BearerToken(BaseAuthentication):
    """Puts the project's token in `request.auth`. A token is not a user."""

    def authenticate(self, request: Request) -> tuple[Any, Token] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = find_token(secret.strip())
        if token is None:
            raise AuthenticationFailed("This token is not known here.")
        if token.revoked_at:
            raise AuthenticationFailed("This token has been revoked.")
        note_use(token)
        return AnonymousUser(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class SignedInOrToken(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        return request.auth is not None or request.user.is_authenticated


class Nobody(BasePermission):
    """The default, so that a view which declares no rule is refused."""

    message = "This route declares no access rule."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return False
