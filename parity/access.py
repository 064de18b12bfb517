"""Who may do what in a project. Pages and the API both decide it here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase

from parity.models.projects import Membership, Project, Role, Token

__all__ = [
    "Actor",
    "Role",
    "find_access",
    "project_context",
    "project_creator",
    "project_view",
    "visible_projects",
]

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Actor:
    """Whoever is acting in a project: the name that history records, and their role there."""

    name: str
    role: Role

    @property
    def can_contribute(self) -> bool:
        return self.role >= Role.CONTRIBUTOR

    @property
    def can_lead(self) -> bool:
        return self.role >= Role.LEAD

    @classmethod
    def of_token(cls, token: Token) -> "Actor":
        return cls(f"{token.name} (token)", token.role)


def visible_projects(user: User | AnonymousUser) -> QuerySet[Project]:
    if not user.is_authenticated:
        return Project.objects.filter(is_public=True)
    if user.is_superuser:
        return Project.objects.all()
    joined = Membership.objects.filter(user=user).values("project")
    return Project.objects.filter(Q(is_public=True) | Q(pk__in=joined))


def find_access(user: User | AnonymousUser, slug: str) -> tuple[Project, Actor] | None:
    """The project and the user's standing in it, in one query. None if they cannot see it."""
    own_role = Membership.objects.filter(project=OuterRef("pk"), user=user.pk or 0).values("role")
    try:
        project = Project.objects.annotate(own_role=Subquery(own_role)).get(slug=slug)
    except Project.DoesNotExist:
        return None
    name = user.get_username() or "visitor"
    if user.is_superuser:
        return project, Actor(name, Role.LEAD)
    if project.own_role:
        return project, Actor(name, Role(project.own_role))
    return (project, Actor(name, Role.VIEWER)) if project.is_public else None


def role_too_low(project: Project, actor: Actor, needed: Role) -> str:
    return (
        f"This needs the {needed.word} role, and you are a {actor.role.word} "
        f"in {project.name}. One of its leads can change your role."
    )


def project_view(role: Role) -> Callable[[View], View]:
    """Guard a page whose URL has a `project` slug: `view(request, project, actor, **rest)`.

    A private project and one that does not exist get the same answer.
    """

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, project: str, **rest: Any) -> HttpResponseBase:
            access = find_access(request.user, project)
            allowed = access is not None and access[1].role >= role
            if not allowed and not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if access is None:
                raise Http404
            found, actor = access
            request.project_context = {"project": found, "actor": actor}  # type: ignore[attr-defined]
            if not allowed:
                raise PermissionDenied(role_too_low(found, actor, role))
            return view(request, found, actor, **rest)

        return guarded

    return guard


def project_creator(view: View) -> View:
    """Guard a page that creates a project. Its lead can spend the installation's model keys."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponseBase:
        if not request.user.has_perm("parity.add_project"):
            raise PermissionDenied(
                "Only an administrator, or someone they allow, creates projects."
            )
        return view(request)

    return login_required(guarded)


def project_context(request: HttpRequest) -> dict[str, Any]:
    """Context processor: gives `project` and `actor` to the templates of a guarded page."""
    return getattr(request, "project_context", {})
