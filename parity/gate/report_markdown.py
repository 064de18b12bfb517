"""`qa-agentic-parity-report.md`, written from the verdict file so that the two cannot differ."""

from collections.abc import Iterator, Mapping
from typing import Any

from parity.gate import markdown
from parity.gate.metrics import Rate
from parity.gate.policies import Policy
from parity.gate.reasons import Result
from parity.gate.sides import Side
from parity.gate.words import percent, shorten
from runtime.formats.summary import Mode, Status

REPORT_FILE = "qa-agentic-parity-report.md"
DETAILS_LENGTH = 300
FLAKY = "flaky"
_MARKS = {"pass": "✓", "fail": "✗", FLAKY: "≈"}
_HEADLINES = {
    Result.PASS: "{candidate} holds up against {baseline}.",
    Result.FAIL: "{candidate} does not reach parity with {baseline}.",
    Result.INCONCLUSIVE: "The evidence cannot yet tell {candidate} from {baseline}.",
}

Document = Mapping[str, Any]


def headline(document: Document) -> str:
    template = _HEADLINES[Result(document["result"])]
    return template.format(candidate=document["candidateLabel"], baseline=document["baselineLabel"])


def rests_on_mock(document: Document) -> bool:
    return any(file["mode"] == Mode.MOCK for side in Side for file in document["inputs"][side])


def key_sentence(document: Document) -> str:
    """How far apart the sides plausibly are. Empty if unknown, or if a reason already says it."""
    sentence: str = (document["statistics"] or {}).get("sentence", "")
    return "" if any(sentence in failure for failure in document["failures"]) else sentence


def shown_k(document: Document) -> str:
    """The k for which to show pass^k: up to 5, and one that every repeated scenario has."""
    cells = (row.get(f"{side}Trials") for row in document["scenarioComparisons"] for side in Side)
    known = [cell["passK"] for cell in cells if cell and cell["passK"]]
    return next((k for k in ("5", "3", "2") if known and all(k in each for each in known)), "")


def shown_status(document: Document, row: Document, side: Side) -> str:
    """The statistical policy expects some trials to fail, so mixed results are only flaky."""
    status: str = row[f"{side}Status"]
    if document["policy"] != Policy.STATISTICAL or status != Status.FAIL:
        return status
    if side is Side.CANDIDATE and row["clearlyWorse"]:
        return status
    return FLAKY if row[f"{side}Trials"]["passed"] else status


def render_report(document: Document) -> str:
    return "\n\n".join(_blocks(document)) + "\n"


def _blocks(document: Document) -> Iterator[str]:
    mock = " (mock run)" if rests_on_mock(document) else ""
    yield f"# Parity verdict: {document['result']}{mock}"
    yield markdown.escape(headline(document))
    if sentence := key_sentence(document):
        yield markdown.escape(sentence)
    yield markdown.escape(
        f"Pack {document['pack']} · policy {document['policy']} · {document['basis']} basis · "
        f"compared at {document['comparedAt']}"
    )
    why = "Failures" if document["result"] == Result.FAIL else "Why it is undecided"
    yield from _section(why, document["failures"])
    yield from _section("Warnings", document["warnings"])

    sides = [f"{side.title()}: {document[f'{side}Label']}" for side in Side]
    yield "## Metrics"
    yield from _metrics(document, sides)
    yield "## Scenarios"
    rows = document["scenarioComparisons"]
    k = shown_k(document)
    yield markdown.table(
        ["Scenario", "Candidate", "Baseline"], (_scenario_row(document, r, k) for r in rows)
    )
    if k:
        yield f"pass^{k} is the chance that {k} tries in a row all succeed."
    yield from _section("Details", [line for row in rows for line in _details(row)])
    inputs = [
        f"{side.title()}: {file['file']}, SHA-256 {file['sha256']}"
        for side in Side
        for file in document["inputs"][side]
    ]
    yield from _section("Notes", [*document["notes"], *inputs])


def _section(title: str, items: list[str]) -> Iterator[str]:
    if items:
        yield f"## {title}"
        yield markdown.bullets(items)


def _metrics(document: Document, sides: list[str]) -> Iterator[str]:
    metrics = [document[f"{side}Metrics"] for side in Side]
    rows = [[rate.label.capitalize(), *(_rate(each, rate) for each in metrics)] for rate in Rate]
    rows.append(["Fake-success count", *(str(each["fakeSuccessCount"]) for each in metrics)])
    yield markdown.table(["Metric", *sides], rows)
    if any(each["intervals"] for each in metrics):
        yield "The ranges in brackets are 95% confidence intervals."
        if rates := document["statistics"]["rates"]:
            yield markdown.bullets(each["sentence"] for each in rates.values())


def _rate(metrics: Document, rate: Rate) -> str:
    ends = metrics["intervals"].get(rate)
    return percent(metrics[rate]) + (f" ({' to '.join(map(percent, ends))})" if ends else "")


def _scenario_row(document: Document, row: Document, k: str) -> list[str]:
    cells = [row["name"] + ("" if row["inPack"] else " (not scored)")]
    for side in Side:
        status, trials = shown_status(document, row, side), row.get(f"{side}Trials")
        cell = f"{_MARKS.get(status, '–')} {status}"
        if trials and trials["scored"] > 1:
            cell += f" ({trials['passed']} of {trials['scored']} passed"
            cell += f", pass^{k} {percent(trials['passK'][k])})"
        cells.append(cell)
    return cells


def _details(row: Document) -> Iterator[str]:
    for side in Side:
        where = f"{row['name']}, {side}"
        if row[f"{side}Status"] != Status.PASS and (details := row.get(f"{side}Details")):
            yield f"{where}: {shorten(details, DETAILS_LENGTH)}"
        for match in row.get(f"{side}Matches", ()):
            context = f"{match['before']}{match['words']}{match['after']}"
            yield f'{where}: {match["kind"]} phrase "{match["words"]}" in "{context}"'
