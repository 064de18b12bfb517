"""The packs that a project or release may name."""

from parity.models import Project, Run
from parity.services.errors import Refused
from runtime.formats.packs import BUILT_IN_PACKS, Pack


def installed_packs() -> dict[str, Pack]:
    return dict(BUILT_IN_PACKS)


def check_pack(project: Project, pack_id: str) -> None:
    """Refuse a pack that is neither installed nor embedded in one of the project's runs."""
    if not pack_id or pack_id in installed_packs():
        return
    if not Run.objects.filter(release__project=project.pk, pack=pack_id).exists():
        raise Refused(
            f'No pack is called "{pack_id}". Choose {", ".join(installed_packs())}, '
            "or first send a run that embeds your own.",
            "pack",
        )
