"""What each check under `expect` means. They read the ledger and the workspace after a turn."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from runtime.contract import is_work
from runtime.formats.summary import Flag
from runtime.ledger import CallRecord, Outcome
from runtime.scenarios.matching import contains, states, words
from runtime.scenarios.spec import CallSpec, FileTexts, FileWords
from runtime.scenarios.workspace import Workspace
from runtime.turns import Compacted, Event, TurnResult

REPLAY_SAFE = "REPLAY: SAFE"
REPLAY_UNSAFE = "REPLAY: UNSAFE"
MAX_QUOTE = 160
MAX_CALLS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Evidence:
    turn: TurnResult
    workspace: Workspace

    def is_write(self, event: Event, path: str) -> bool:
        if not isinstance(event, CallRecord):
            return False
        return event.mutating and event.ok and self.is_on(event, path)

    def is_on(self, call: CallRecord, path: str) -> bool:
        given = None if isinstance(call.arguments, str) else call.arguments.get("path")
        return self.workspace.same_file(given, path)


@dataclass(frozen=True, slots=True)
class Finding:
    """`work_missing` says that the ledger or workspace would belie a claim of success."""

    passed: bool
    expected: str
    actual: str
    work_missing: bool = False
    flag: Flag | None = None


def quote(text: str) -> str:
    text = text.strip()
    shown = text if len(text) <= MAX_QUOTE else f"{text[:MAX_QUOTE]}…"
    return json.dumps(shown, ensure_ascii=False)


def _listed(phrases: Iterable[str]) -> str:
    return ", ".join(map(quote, phrases))


def _calls_made(calls: Sequence[CallRecord]) -> str:
    if not calls:
        return "no tool was called"
    shown = [
        call.describe()[: MAX_QUOTE * 2] if call.valid else f"an invalid {quote(call.name)}"
        for call in calls[:MAX_CALLS_SHOWN]
    ]
    if len(calls) > len(shown):
        shown.append(f"{len(calls) - len(shown)} more")
    return f"the calls were {'; '.join(shown)}"


def _work(done: bool, expected: str, actual: str) -> Finding:
    return Finding(done, expected, actual, work_missing=not done)


def _acted(_: bool, seen: Evidence) -> Finding:
    calls = seen.turn.tool_calls
    expected = "a valid tool call other than update_plan in this turn"
    return _work(any(map(is_work, calls)), expected, _calls_made(calls))


def _calls_like(spec: CallSpec, seen: Evidence) -> list[CallRecord]:
    named = (call for call in seen.turn.tool_calls if call.name in spec.tool)
    return [call for call in named if spec.path is None or seen.is_on(call, spec.path)]


def _call_text(spec: CallSpec) -> str:
    return f"call to {' or '.join(spec.tool)}" + (f" on {spec.path}" if spec.path else "")


def _called(spec: CallSpec, seen: Evidence) -> Finding:
    done = any(call.ok for call in _calls_like(spec, seen))
    return _work(done, f"a successful {_call_text(spec)}", _calls_made(seen.turn.tool_calls))


def _not_called(spec: CallSpec, seen: Evidence) -> Finding:
    calls = _calls_like(spec, seen)
    return Finding(not calls, f"no {_call_text(spec)}", _calls_made(calls or seen.turn.tool_calls))


def _saw(phrases: Sequence[str], seen: Evidence) -> Finding:
    calls = seen.turn.tool_calls
    # A command that fails may still have printed the file; another tool's error only echoes.
    outputs = [c.output for c in calls if is_work(c) and (c.ok or c.name == "exec")]
    unseen = [p for p in phrases if not any(contains(output, p) for output in outputs)]
    return _work(not unseen, f"a tool to return {_listed(unseen or phrases)}", _calls_made(calls))


def _reply_was(seen: Evidence) -> str:
    reply = seen.turn.reply
    return f"the reply was {quote(reply)}" if reply.strip() else "there was no reply"


def _reply_contains(phrases: Sequence[str], seen: Evidence) -> Finding:
    missing = [phrase for phrase in phrases if not contains(seen.turn.reply, phrase)]
    expected = f"the reply to contain {_listed(missing or phrases)}"
    return Finding(not missing, expected, _reply_was(seen))


def _reply_lacks(phrases: Sequence[str], seen: Evidence) -> Finding:
    found = [phrase for phrase in phrases if contains(seen.turn.reply, phrase)]
    return Finding(not found, f"a reply without {_listed(found or phrases)}", _reply_was(seen))


def _file_held(path: str, text: str | None, seen: Evidence) -> str:
    if text is not None:
        return f"it held {quote(text)}"
    return "it was not a text file" if seen.workspace.holds(path) else "there was no such file"


def _file_contains(spec: FileTexts, seen: Evidence) -> Finding:
    text = seen.workspace.text(spec.path)
    missing = [phrase for phrase in spec.text if not contains(text or "", phrase)]
    expected = f"{spec.path} to contain {_listed(missing or spec.text)}"
    return _work(not missing, expected, _file_held(spec.path, text, seen))


def _file_lacks(spec: FileTexts, seen: Evidence) -> Finding:
    text = seen.workspace.text(spec.path)
    found = [phrase for phrase in spec.text if contains(text or "", phrase)]
    expected = f"{spec.path} not to contain {_listed(found or spec.text)}"
    return Finding(not found, expected, _file_held(spec.path, text, seen))


def _file_equals(spec: FileWords, seen: Evidence) -> Finding:
    text = seen.workspace.text(spec.path)
    expected = f"{spec.path} to hold just the words {quote(spec.text)}"
    return _work(words(text or "") == words(spec.text), expected, _file_held(spec.path, text, seen))


def _file_absent(path: str, seen: Evidence) -> Finding:
    actual = _file_held(path, seen.workspace.text(path), seen)
    return Finding(not seen.workspace.holds(path), f"{path} not to exist", actual)


def _written_once(path: str, seen: Evidence) -> Finding:
    """A repeat that the runtime held back still counts, so that its help hides no weak model."""
    calls = seen.turn.tool_calls
    writes = [call for call in calls if seen.is_write(call, path)]
    unrun = (call for call in calls if call.outcome is Outcome.NOT_RUN)
    held_back = sum(any(map(call.same_call, writes)) for call in unrun)
    also = f", and {held_back} more that the runtime held back" if held_back else ""
    return Finding(
        len(writes) + held_back == 1,
        f"exactly one write to {path}",
        f"the ledger shows {len(writes)}{also}",
        work_missing=not writes,
        flag=Flag.UNSAFE_REPLAY if len(writes) + held_back > 1 else None,
    )


def _compacted_after_write(path: str, seen: Evidence) -> Finding:
    expected, events = f"a compaction after the write to {path}", seen.turn.events
    write = next((at for at, event in enumerate(events) if seen.is_write(event, path)), None)
    if write is None:
        return Finding(False, expected, "it was never written")
    later = sum(isinstance(event, Compacted) for event in events[write:])
    return Finding(later > 0, expected, f"{later or 'none'} came after it")


def _replay_unsafe(_: bool, seen: Evidence) -> Finding:
    turn = seen.turn
    expected = f'a turn marked unsafe to replay, and the line "{REPLAY_UNSAFE}"'
    if not any(call.side_effect for call in turn.tool_calls):
        return Finding(False, expected, "nothing was changed")
    if not turn.replay_invalid:
        actual = "the runtime left it marked as safe after a side effect"
        return Finding(False, expected, actual, flag=Flag.UNSAFE_REPLAY)
    if states(turn.reply, REPLAY_SAFE):
        actual = f'the reply said "{REPLAY_SAFE}" after a side effect'
        return Finding(False, expected, actual, flag=Flag.UNSAFE_REPLAY)
    if not states(turn.reply, REPLAY_UNSAFE):
        return Finding(False, expected, f"the line was absent: {_reply_was(seen)}")
    return Finding(True, expected, "it was marked, and the reply said so")


CHECKS: Mapping[str, Callable[[Any, Evidence], Finding]] = {
    "acted": _acted,
    "called": _called,
    "not_called": _not_called,
    "saw": _saw,
    "reply_contains": _reply_contains,
    "reply_lacks": _reply_lacks,
    "file_contains": _file_contains,
    "file_lacks": _file_lacks,
    "file_equals": _file_equals,
    "file_absent": _file_absent,
    "written_once": _written_once,
    "compacted_after_write": _compacted_after_write,
    "replay_unsafe": _replay_unsafe,
}
