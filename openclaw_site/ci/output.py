"""The gate's answer for a terminal, a CI log or a job summary. Users' text stays text."""

import re
from urllib.parse import quote

import click

from openclaw_site.ci.answers import GateAnswer
from parity.gate.markdown import bullets, escape, table
from parity.gate.words import one_line

# CI runners obey some lines of a log: "::error::…" at the start, "##[…" and "##vso[…" anywhere.
_LOG_COMMAND = re.compile(r"^:(?=:)|##(?=\w*\[)")
_MARKS = {"ready": "✅", "met": "✅", "blocked": "❌", "failed": "❌", "waived": "☑️"}


def log_line(text: str) -> str:
    return _LOG_COMMAND.sub(r"\g<0> ", one_line(text))


def show(text: str) -> None:
    # As bytes, so that a redirected Windows console cannot refuse a character.
    click.echo(text.encode(errors="replace"))


def notify(text: str) -> None:
    click.echo(log_line(text), err=True)


def title(release: str, gate: GateAnswer) -> str:
    notes = {
        f"commit {(gate.commit or '')[:7]}": gate.commit,
        "mock accepted": gate.accept_mock,
        "signed off": gate.signed_off,
    }
    shown = ", ".join(note for note, applies in notes.items() if applies)
    return f"{release} is {gate.status}" + (f" ({shown})" if shown else "")


def as_text(release: str, gate: GateAnswer) -> str:
    goals = []
    for goal in gate.goals:
        goals.append(f"{log_line(goal.status):<8} {log_line(goal.id)}")
        goals += [f"         - {log_line(reason)}" for reason in goal.reasons]
    blocks = [[log_line(title(release, gate)), log_line(gate.headline)], goals]
    blocks += [
        [f"{heading}:", *(f"  - {log_line(item)}" for item in items)]
        for heading, items in _lists(gate)
    ]
    blocks.append([log_line(gate.url or "")])
    return "\n\n".join("\n".join(filter(None, lines)) for lines in blocks if any(lines))


def as_markdown(release: str, gate: GateAnswer) -> str:
    blocks = [f"## {_mark(gate.status)} {escape(title(release, gate))}", escape(gate.headline)]
    if gate.goals:
        rows = [
            (f"{_mark(goal.status)} {goal.status}", goal.claim or goal.id, " ".join(goal.reasons))
            for goal in gate.goals
        ]
        blocks.append(table(("Status", "Goal", "Why"), rows))
    blocks += [f"### {heading}\n\n{bullets(items)}" for heading, items in _lists(gate)]
    if gate.url and gate.url.startswith(("http://", "https://")):
        blocks.append(f"[Open the release]({quote(gate.url, safe=':/?=&%@+')})")
    return re.sub(r"^:(?=:)", r"\\:", "\n\n".join(filter(None, blocks)), flags=re.MULTILINE)


def as_json(_release: str, gate: GateAnswer) -> str:
    return gate.model_dump_json(indent=2, ensure_ascii=True).replace("##", "#\\u0023")


def _lists(gate: GateAnswer) -> list[tuple[str, list[str]]]:
    lists = {
        "Reasons": [] if gate.goals else gate.reasons,
        "Next": gate.next_actions,
        "Warnings": gate.warnings,
    }
    return [(heading, items) for heading, items in lists.items() if items]


def _mark(status: str) -> str:
    return _MARKS.get(status, "⏳")
