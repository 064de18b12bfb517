"""JUnit XML, as pytest, Vitest and Jest write it and as `selfcheck` does."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from xml.etree.ElementTree import Element

from runtime.formats.errors import InputError
from runtime.formats.fields import storable
from runtime.formats.limits import MAX_JUNIT_CASES, MAX_NAME_LENGTH, check_file_size
from runtime.formats.summary import PRODUCER
from runtime.formats.xmltree import read_tree

MAX_MESSAGE_LENGTH = 4_000
_SUITE_TAGS = ("testsuites", "testsuite")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class SuiteName(StrEnum):
    STRICT_AGENTIC = "strict-agentic"
    TRUTHFULNESS = "truthfulness"
    LIFECYCLE = "lifecycle"


class CaseOutcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERRORED = "errored"
    SKIPPED = "skipped"


# Worst first: a case that was skipped and then broke in its teardown is an error.
_RESULT_TAGS = {
    "failure": CaseOutcome.FAILED,
    "error": CaseOutcome.ERRORED,
    "skipped": CaseOutcome.SKIPPED,
}


@dataclass(frozen=True)
class Case:
    name: str
    outcome: CaseOutcome = CaseOutcome.PASSED
    message: str = ""
    seconds: float = 0.0


@dataclass(frozen=True)
class JUnitReport:
    passed: int
    failed: int
    errored: int
    skipped: int
    failing: tuple[Case, ...]
    """Every failed or errored case, in the file's order."""
    ours: bool
    """Whether the file says that it is about this product's runtime."""
    suite: SuiteName | None
    """The suite that one of our own files says it is."""

    @property
    def ran(self) -> int:
        return self.passed + self.failed + self.errored

    @property
    def green(self) -> bool:
        return self.passed > 0 and not self.failing


def read_junit(data: bytes, name: str) -> JUnitReport:
    """Read a report. Cases are counted; a header can add a failure but never hide one."""
    check_file_size(len(data), name)
    root = read_tree(data, name, "testcase", MAX_JUNIT_CASES)
    if root.tag not in _SUITE_TAGS:
        raise InputError(f"{name}: not a JUnit report: it starts with <{root.tag[:50]}>.")
    cases = [_read_case(element) for element in root.iter("testcase")]
    counts = Counter(case.outcome for case in cases)
    properties = {item.get("name"): item.get("value") for item in root.iter("property")}
    ours = properties.get("producer") == PRODUCER
    return JUnitReport(
        passed=counts[CaseOutcome.PASSED],
        failed=counts[CaseOutcome.FAILED],
        errored=counts[CaseOutcome.ERRORED],
        skipped=counts[CaseOutcome.SKIPPED],
        failing=tuple(c for c in cases if c.outcome in (CaseOutcome.FAILED, CaseOutcome.ERRORED)),
        ours=ours,
        suite=next((s for s in SuiteName if ours and s == properties.get("suite")), None),
    )


def _read_case(element: Element) -> Case:
    name = storable(element.get("name", ""))[:MAX_NAME_LENGTH]
    for tag, outcome in _RESULT_TAGS.items():
        if (result := element.find(tag)) is not None:
            message = result.get("message") or result.text or ""
            return Case(name, outcome, storable(message[:MAX_MESSAGE_LENGTH]))
    return Case(name)


def write_junit(suite: SuiteName, cases: Iterable[Case]) -> bytes:
    """A report that says it is about this runtime, and which suite it is."""
    import junitparser

    results = {
        CaseOutcome.FAILED: junitparser.Failure,
        CaseOutcome.ERRORED: junitparser.Error,
        CaseOutcome.SKIPPED: junitparser.Skipped,
    }
    written = junitparser.TestSuite(suite.value)
    written.add_property("producer", PRODUCER)
    written.add_property("suite", suite.value)
    for case in cases:
        entry = junitparser.TestCase(_NOT_XML.sub("\ufffd", case.name), suite.value, case.seconds)
        if case.outcome in results:
            entry.result = [results[case.outcome](_NOT_XML.sub("\ufffd", case.message))]
        written.append(entry)
    report = junitparser.JUnitXml()
    report.add_testsuite(written)
    report.update_statistics()
    return bytes(report.tostring()) + b"\n"
