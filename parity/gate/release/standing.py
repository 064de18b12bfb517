"""Whether one piece of evidence counts and, if not, why and how to make it count."""

from dataclasses import dataclass

from parity.gate.release.attempts import Counted, Gap, like_newest
from parity.gate.release.commits import for_commit, short
from parity.gate.release.evidence import Choices, Evidence
from parity.gate.release.items import Item, Progress, is_copied, slot_name
from parity.gate.sides import Side
from parity.gate.words import listing
from runtime.formats.summary import Mode


@dataclass(frozen=True)
class Standing:
    counts: bool
    word: str
    explanation: str


def standing_of(item: Item, evidence: Evidence, accept_mock: bool) -> Standing:
    commit = evidence.group_of(item.commit)
    counted = evidence.counted(commit, item.slot)
    if counted.pinned and item.id in counted.ids:
        commit = evidence.shown_commit
    if refusal := _set_aside(item, evidence) or _not_current(item, counted, evidence.choices):
        return Standing(False, *refusal)
    if not isinstance(item.slot, Side) and not any(each.cases_run for each in counted.items):
        why = "No test case ran, so the suite is still missing. Send a report in which tests ran."
        return Standing(False, "empty", why)
    if item.mode is not Mode.LIVE and not accept_mock:
        return Standing(False, "can only fail", _about_mode(item.mode, evidence.choices.pool_runs))
    if isinstance(item.slot, Side):
        opposite = evidence.counted(commit, item.slot.other).items
        if is_copied([item], opposite, accept_mock):
            why = (
                "It has the same content as the other side's run, so it can fail a goal but "
                "never meet one. Send each side's own run."
            )
            return Standing(False, "can only fail", why)
    if commit != evidence.shown_commit:
        own = f"commit {short(commit)}" if commit else "evidence with no commit"
        shown = f"commit {short(evidence.shown_commit)}" if evidence.shown_commit else "no commit"
        why = (
            f"It counts only for {own}, and the release shows {shown}. "
            "Send it for the commit shown, or have a lead change which commit is pinned."
        )
        return Standing(False, "other commit", why)
    return Standing(True, "counts", f"It counts as the {slot_name(item.slot)}{for_commit(commit)}.")


def _set_aside(item: Item, evidence: Evidence) -> tuple[str, str] | None:
    if item.withdrawn:
        return "withdrawn", "It was withdrawn as a mistaken upload. Send it again to use it."
    if item.progress is Progress.VOID:
        return "void", "It was voided as CI noise. Send a new run under a new attempt."
    if evidence.came_late(item):
        return "after sign-off", (
            "It arrived after sign-off, which froze the evidence. "
            "A lead can reopen the release, or you can send it to a new one."
        )
    if evidence.subject and item.subject is not evidence.subject:
        return "other subject", (
            f"It is about {item.subject.description}, but this release is about "
            f"{evidence.subject.description}. Send it to a release of its own."
        )
    if isinstance(item.slot, Side) and not evidence.is_right_model(item.slot, item.model):
        return "other model", (
            f"It is a run of {item.model}, but the {item.slot} is {evidence.model(item.slot)}. "
            "A lead can change the model."
        )
    return None


def _not_current(item: Item, counted: Counted, choices: Choices) -> tuple[str, str] | None:
    if item.id in counted.ids:
        return None
    if counted.pinned:
        return "baseline pinned", "Another run is pinned as the baseline. A lead can unpin it."
    if item.content_hash in {each.content_hash for each in counted.items} - {""}:
        return "copy", "The same run counts already. Only a new run adds anything."
    if not counted.attempts or item not in counted.attempts[-1].current:
        if choices.pool_runs and (why := _out_of_pool(item, counted, choices.pack)):
            return "not pooled", why
        return "superseded", (
            "A later attempt has taken its place. To use it, send it under a new attempt."
        )
    if counted.gap is Gap.SHARDS:
        missing = listing(f"{n}/{item.shard_count}" for n in counted.attempts[-1].missing_shards)
        return "needs shards", f"It will count once the rest of its attempt arrives: {missing}."
    if counted.gap is Gap.RUNNING:
        return "in progress", "It will count when it has finished."
    if counted.gap is Gap.CANCELLED:
        return "cancelled", "It was cancelled before it finished. Launch it again."
    return "void", "Another shard of its attempt was voided. Send that shard again."


def _out_of_pool(item: Item, counted: Counted, fixed_pack: str) -> str:
    """Sending such a run again would count its trials twice, or displace the pool."""
    if not isinstance(item.slot, Side) or item.progress is not Progress.FINISHED:
        return ""
    if not any(item in each.items for each in like_newest(counted.attempts, fixed_pack)):
        return "The newest run has another pack or contract, and only runs like it are pooled."
    return "It will be pooled again once the newest run counts." if counted.gap else ""


def _about_mode(mode: Mode, pooled: bool) -> str:
    # A pooled run is never superseded, so it has to be taken out.
    send = "Have a lead withdraw it and send" if pooled else "Send"
    if mode is Mode.MOCK:
        return (
            "It is a mock run, which can fail a goal but never meet one. "
            f"{send} a live run, or have a lead accept mock runs for this release."
        )
    return (
        "Its file does not say whether it was live, so it can fail a goal but never meet one. "
        f"{send} it again with the mode set to live, or have a lead accept mock runs."
    )
