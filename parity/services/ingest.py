"""Taking in summaries, whether uploaded, pushed or written by a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from parity.access import Actor
from parity.gate.comparison import compare
from parity.gate.release.items import Subject
from parity.gate.report_json import metrics_document
from parity.gate.sides import Side, check_label
from parity.gate.warnings import file_warnings
from parity.models import Project, Release, Run, RunFile
from parity.services.arrivals import Provenance, Receipt, arrive
from parity.services.assess import assess
from parity.services.history import record_on
from parity.services.releases import opened
from parity.services.trials import store_trials
from runtime.formats.errors import InputError
from runtime.formats.fields import storable
from runtime.formats.packs import Pack
from runtime.formats.summary import PRODUCER, SUMMARY_FILE, Mode
from runtime.formats.summary_reader import SummaryFile, read_summary


@dataclass(frozen=True)
class Upload:
    """A summary that has been read, and what its sender declared about it."""

    role: Side
    data: bytes
    file: SummaryFile
    model: str = ""
    mode: Mode = Mode.UNKNOWN


class WrongModel(InputError):
    def __init__(self, errors: Mapping[Side, str]) -> None:
        super().__init__(" ".join(errors.values()))
        self.errors = errors


def read_upload(
    role: Side, data: bytes, name: str = SUMMARY_FILE, model: str = "", mode: Mode = Mode.UNKNOWN
) -> Upload:
    """Do the slow part, and refuse a bad file, before any lock is taken."""
    file = read_summary(data, storable(name)[:255])
    check_label(role, model, "", file.name, file.summary.run.model)
    return Upload(role, data, file, model, mode)


def add_runs(
    project: Project,
    actor: Actor,
    version: str,
    uploads: Sequence[Upload],
    provenance: Provenance,
) -> list[Receipt[Run]]:
    """Store all of the uploads or none, creating the release if need be."""
    with opened(project, actor, version) as (release, _):
        _check_models(release, uploads)
        added = [_add_run(release, actor, upload, provenance) for upload in uploads]
        stored = assess(release, provenance.commit)
    return [Receipt(run, created, stored.standing(run), release) for run, created in added]


def attach_summary(run: Run, data: bytes, file: SummaryFile) -> Pack:
    """Save a run with its summary and own figures. Returns the pack that they are over."""
    alone = compare([file], [])
    run.pack, run.pack_size = alone.pack.id, len(alone.pack.scenarios)
    run.contract = file.summary.run.contract or ""
    run.basis = alone.basis
    run.metrics = metrics_document(alone.candidate)
    run.warnings = [*run.warnings, *file_warnings(file.summary, "The summary")]
    run.file_name, run.sha256, run.content_hash = file.name, file.sha256, file.content_hash
    run.save()
    RunFile.objects.create(run=run, content=data)
    return alone.pack


def _check_models(release: Release, uploads: Sequence[Upload]) -> None:
    labels = {Side.CANDIDATE: release.candidate_model, Side.BASELINE: release.baseline_model}
    errors = {}
    for upload in uploads:
        side = upload.role
        try:
            check_label(side, labels[side], labels[side.other], upload.file.name, _model(upload))
        except InputError as error:
            errors[side] = (
                f"{error} If the release is wrong, a lead can swap sides or change model."
            )
    if errors:
        raise WrongModel(errors)


def _model(upload: Upload) -> str:
    return upload.file.summary.run.model or upload.model


def _mode(upload: Upload) -> Mode:
    """A sender can fill a silence or admit to a mock, but cannot call a mock run live."""
    said = (upload.file.mode, upload.mode)
    return next((mode for mode in (Mode.MOCK, Mode.LIVE) if mode in said), Mode.UNKNOWN)


def _add_run(
    release: Release, actor: Actor, upload: Upload, provenance: Provenance
) -> tuple[Run, bool]:
    file, model, mode = upload.file, _model(upload), _mode(upload)
    fingerprint = provenance.fingerprint(file.sha256, model, mode.value)
    same = release.runs.filter(role=upload.role, fingerprint=fingerprint, withdrawn=False)
    if existing := same.first():
        return existing, False
    run = Run(
        **arrive(release, actor, provenance),
        role=upload.role,
        model=model,
        mode=mode,
        subject=Subject.RUNTIME if file.summary.run.producer == PRODUCER else Subject.EXTERNAL,
        fingerprint=fingerprint,
    )
    if upload.mode is Mode.LIVE and mode is Mode.MOCK:
        run.warnings = ["It was declared live, but the file says mock. The file counts."]
    pack = attach_summary(run, upload.data, file)
    store_trials(run, file.summary, pack)
    of_model = f" ({model})" if model else ""
    record_on(release, actor, "run", f"Sent {run}{of_model}{provenance.description}.")
    return run, True
