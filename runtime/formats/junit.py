"""JUnit XML, as pytest, Vitest and Jest write it and as `selfcheck` does."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import pairwise
from xml.etree.ElementTree import Element

from runtime.formats.errors import InputError
from runtime.formats.fields import storable
from runtime.formats.limits import MAX_JUNIT_CASES, MAX_NAME_LENGTH, check_file_size
from runtime.formats.summary import PRODUCER
from runtime.formats.xmltree import CONTROL, read_tree

MAX_MESSAGE_LENGTH = 4_000
_SUITE_TAGS = ("testsuites", "testsuite")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# pytest spells the escape character "#x1B".
_COLOUR = re.compile(rf"(?:{CONTROL}|#x1B)\[[0-9;]*m")
_BARE_COLOUR = re.compile(r"\[[0-9][0-9;]*m")
_BARE_RESET = re.compile(r"\[(?:0|22|39)m(?!\])")


class SuiteName(StrEnum):
    STRICT_AGENTIC = "strict-agentic"
    TRUTHFULNESS = "truthfulness"
    LIFECYCLE = "lifecycle"


class CaseOutcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERRORED = "errored"
    SKIPPED = "skipped"


_FAILING_TAGS = {"failure": CaseOutcome.FAILED, "error": CaseOutcome.ERRORED}
# CTest and GoogleTest give a case's outcome in its `status`.
_STATUSES = {
    **dict.fromkeys(("fail", "failed", "failure"), CaseOutcome.FAILED),
    **dict.fromkeys(("error", "errored"), CaseOutcome.ERRORED),
    **dict.fromkeys(("skip", "skipped", "notrun", "disabled"), CaseOutcome.SKIPPED),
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
    root = read_tree(data, name, {"testcase": MAX_JUNIT_CASES, "testsuite": MAX_JUNIT_CASES})
    if root.tag not in _SUITE_TAGS:
        raise InputError(f"{name}: not a JUnit report: it starts with <{root.tag[:50]}>.")
    tally = _Tally(name)
    tally.add_suite(root)
    properties = {item.get("name"): item.get("value") for item in root.iter("property")}
    ours = properties.get("producer") == PRODUCER
    return JUnitReport(
        passed=tally.counts[CaseOutcome.PASSED],
        failed=tally.counts[CaseOutcome.FAILED],
        errored=tally.counts[CaseOutcome.ERRORED],
        skipped=tally.counts[CaseOutcome.SKIPPED],
        failing=tuple(tally.failing),
        ours=ours,
        suite=next((s for s in SuiteName if ours and s == properties.get("suite")), None),
    )


@dataclass
class _Tally:
    file_name: str
    counts: Counter[CaseOutcome] = field(default_factory=Counter)
    failing: list[Case] = field(default_factory=list)

    def add_suite(self, suite: Element) -> None:
        failing_before = len(self.failing)
        for child in suite:
            if child.tag == "testcase":
                self._add_case(child)
            elif child.tag in _FAILING_TAGS:
                self._add_failing(_title(suite), _FAILING_TAGS[child.tag], _message(child))
            elif len(child) or child.tag in _SUITE_TAGS:
                self.add_suite(child)
        admitted = self._stated(suite, "failures") + self._stated(suite, "errors")
        if admitted and len(self.failing) == failing_before:
            message = f"The header counts {admitted:,} failed or errored, but no case shows which."
            self._add_failing(_title(suite), CaseOutcome.ERRORED, message)
        if suite.get("tests"):
            self._discount_unrun(suite, admitted)

    def _add_case(self, case: Element) -> None:
        for tag, outcome in _FAILING_TAGS.items():
            if (result := next(case.iter(tag), None)) is not None:
                self._add_failing(_title(case), outcome, _message(result))
                return
        if (stated := _stated_outcome(case)) in _FAILING_TAGS.values():
            self._add_failing(_title(case), stated, f'Its status is "{case.get("status")}".')
        elif _cut_off(case):
            message = "The run was interrupted during a test, so later tests never ran."
            self._add_failing("(interrupted)", CaseOutcome.ERRORED, message)
        else:
            self.counts[stated if case.find("skipped") is None else CaseOutcome.SKIPPED] += 1

    def _add_failing(self, name: str, outcome: CaseOutcome, message: str) -> None:
        self.counts[outcome] += 1
        self.failing.append(Case(name, outcome, message))

    def _discount_unrun(self, suite: Element, admitted: int) -> None:
        """Two things look like a pass, and only the header's count of tests leaves them out.

        They are Jest's `test.todo`, and each failed try that pytest went on to repeat.
        """
        cases = suite.findall("testcase")
        passes = [case for case in cases if _looks_passed(case)]
        room = self._stated(suite, "tests") - self._stated(suite, "skipped") - admitted
        surplus = max(0, len(passes) - max(0, room))
        todos = min(surplus, sum(case.get("time") == "0" for case in passes))
        repeated = sum(_looks_passed(a) and _same_test(a, b) for a, b in pairwise(cases))
        self.counts[CaseOutcome.PASSED] -= min(surplus, todos + repeated)
        self.counts[CaseOutcome.SKIPPED] += todos

    def _stated(self, suite: Element, attribute: str) -> int:
        value = suite.get(attribute, "").strip().removesuffix(".0") or "0"
        if not re.fullmatch("[0-9]{1,18}", value):
            raise InputError(
                f"{self.file_name}: in {_title(suite)!r}, {attribute}={value[:50]!r} is no count."
            )
        return int(value)


def _stated_outcome(case: Element) -> CaseOutcome:
    return _STATUSES.get(case.get("status", "").lower(), CaseOutcome.PASSED)


def _cut_off(case: Element) -> bool:
    """How pytest leaves the test that was running when it was interrupted."""
    return case.keys() == ["time"]


def _looks_passed(case: Element) -> bool:
    marked = any(part.tag in ("failure", "error", "skipped") for part in case.iter())
    return not marked and not _cut_off(case) and _stated_outcome(case) is CaseOutcome.PASSED


def _same_test(one: Element, other: Element) -> bool:
    return all(one.get(key) == other.get(key) for key in ("name", "classname"))


def _title(element: Element) -> str:
    name, group = (element.get(key, "").strip() for key in ("name", "classname"))
    # Jest repeats the name as the class name.
    title = f"{group} › {name}" if group and name and group != name else name or group
    return _plain(title, MAX_NAME_LENGTH) or f"(unnamed {element.tag[:50]})"


def _message(result: Element) -> str:
    summary = _plain(result.get("message", ""), MAX_MESSAGE_LENGTH)
    details = _plain(result.text or "", MAX_MESSAGE_LENGTH)
    if summary.partition("\n")[0] in details.partition("\n")[0]:
        return details
    return f"{summary}\n\n{details}".strip()[:MAX_MESSAGE_LENGTH]


def _plain(text: str, limit: int) -> str:
    text = _COLOUR.sub("", text.strip()[:limit])
    # Vitest drops the escape character and keeps the rest, which only a reset tells from text.
    if _BARE_RESET.search(text):
        text = _BARE_COLOUR.sub("", text)
    return storable(text.replace(CONTROL, "\ufffd")).strip()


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
