"""Finding a project's things by what a URL calls them. Another project's are never found."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.http import Http404

from parity.models import Project, Release, Run, SuiteResult
from parity.models.releases import validate_version
from parity.services.assess import up_to_date


def find_release(project: Project, version: str) -> Release:
    try:
        validate_version(version)
        return up_to_date(project.releases.get(version=version))
    except ValidationError as error:
        raise Http404(error.messages[0]) from None
    except Release.DoesNotExist:
        raise Http404(f"{project.name} has no release {version} yet.") from None


def find_run(project: Project, run_id: int) -> Run:
    run = Run.objects.select_related("release").filter(release__project=project, pk=run_id).first()
    if run is None:
        raise Http404(f"{project.name} has no run {run_id}.")
    run.release.project = project
    return run


def find_suite_result(project: Project, result_id: int) -> SuiteResult:
    results = SuiteResult.objects.select_related("release").filter(release__project=project)
    result = results.filter(pk=result_id).first()
    if result is None:
        raise Http404(f"{project.name} has no suite result {result_id}.")
    result.release.project = project
    return result


def find_record(project: Project, url_ids: Mapping[str, int]) -> Run | SuiteResult:
    """The run or the suite result, whichever the URL names."""
    if "run_id" in url_ids:
        return find_run(project, url_ids["run_id"])
    return find_suite_result(project, url_ids["result_id"])
