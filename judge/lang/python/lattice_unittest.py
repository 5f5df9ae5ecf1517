"""Records each test's outcome for Lattice, under any runner that is built on unittest."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import inspect
import os
import re
import sys
import traceback
import unittest
from types import TracebackType
from typing import Callable, Iterator, Optional, Tuple, Type

from lattice_results import MAX_FRAMES, MAX_NAME, MAX_TEXT, RECORDING, RUNNER, Record, Results

Raised = Tuple[Type[BaseException], BaseException, Optional[TracebackType]]
EVENTS = ("startTest", "stopTest", "addSuccess", "addError", "addFailure", "addSkip", "addExpectedFailure", "addUnexpectedSuccess", "addSubTest")
# How unittest names a fixture of a class or module, such as "setUpClass (shop.Cart)".
FIXTURE = re.compile(r"\w+ \((.+)\)")


def install() -> None:
    run_suite = unittest.TestSuite.run

    @functools.wraps(run_suite)
    def run(suite: unittest.TestSuite, result: unittest.TestResult, debug: bool = False) -> unittest.TestResult:
        if debug or os.environ.get(RECORDING) != os.path.dirname(RUNNER):
            return run_suite(suite, result, debug)
        # Inner suites find no recording, nor do the runners that tests start.
        recording = os.environ.pop(RECORDING)
        try:
            with contextlib.closing(Recorder(suite)) as recorder, recorder.listening(result):
                return run_suite(suite, result, debug)
        finally:
            os.environ[RECORDING] = recording

    unittest.TestSuite.run = run


def cases(suite: unittest.BaseTestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from cases(test)
        elif isinstance(test, unittest.TestCase):
            yield test


def stands_for_module(test: unittest.TestCase) -> bool:
    """The loader makes a test of a module that fails or skips as it is imported."""
    return type(test).__module__ == "unittest.loader"


def identify(test: unittest.TestCase) -> Record:
    name = test._testMethodName
    if stands_for_module(test):
        with contextlib.suppress(Exception):
            return {"File": os.path.realpath(importlib.util.find_spec(name).origin), "Names": [], "Cases": []}
        return {"File": "", "Names": [], "Cases": []}
    file = getattr(sys.modules.get(type(test).__module__), "__file__", None)
    record: Record = {"File": os.path.realpath(file) if file else "", "Names": [*type(test).__qualname__.split("."), name], "Cases": []}
    code = getattr(inspect.unwrap(getattr(test, name, None)), "__code__", None)
    if code:
        record["Declared"] = {"File": os.path.realpath(code.co_filename), "Line": code.co_firstlineno}
    return record


def subtest_name(subtest: unittest.TestCase) -> str:
    message = None if subtest._message is unittest.case._subtest_msg_sentinel else subtest._message
    return str(message or dict(subtest.params))[:MAX_NAME]


def failure(raised: Raised) -> Record:
    frames = [{"File": frame.f_code.co_filename, "Line": line or 0} for frame, line in traceback.walk_tb(raised[2])]
    message = "".join(traceback.format_exception_only(raised[0], raised[1])).strip()
    return {"Status": "failed", "Message": message[:MAX_TEXT], "Frames": frames[-MAX_FRAMES:]}


class Recorder(Results):
    """Hears what a result is told. Its methods for that have the names of the result's."""

    def __init__(self, suite: unittest.TestSuite) -> None:
        super().__init__()
        if self.only and any(self.is_chosen(identify(test)) for test in cases(suite)):
            suite._tests = [test for test in cases(suite) if self.is_chosen(identify(test))]
        # Tests may change the folder or the modules, so they are looked at before any runs.
        self.tests = {id(test): (test, identify(test)) for test in cases(suite)}
        self.own: dict[int, Record] = {}
        self.subtests: dict[int, list[Record]] = {}

    @contextlib.contextmanager
    def listening(self, result: unittest.TestResult) -> Iterator[None]:
        def both(ours: Callable[..., None], theirs: Callable[..., object]) -> Callable[..., object]:
            return lambda *args, **named: ours(*args, *named.values()) or theirs(*args, **named)

        events = [event for event in EVENTS if hasattr(result, event)]
        before = {event: vars(result)[event] for event in events if event in vars(result)}
        for event in events:
            setattr(result, event, both(getattr(self, event), getattr(result, event)))
        try:
            yield
        finally:
            for event in events:
                vars(result).pop(event, None)
            vars(result).update(before)

    def known(self, test: unittest.TestCase) -> Record:
        return self.tests[id(test)][1] if id(test) in self.tests else identify(test)

    def startTest(self, test: unittest.TestCase) -> None:
        self.write({**self.known(test), "Status": "started"})

    def stopTest(self, test: unittest.TestCase) -> None:
        subtests = self.subtests.pop(id(test), [])
        self.finish(self.known(test), self.own.pop(id(test), {"Status": "passed" if subtests else "not run"}), subtests)

    def note(self, test: unittest.TestCase, outcome: Record) -> None:
        if isinstance(test, unittest.case._SubTest):
            self.subtests.setdefault(id(test.test_case), []).append({**outcome, "Cases": [subtest_name(test)]})
        elif not isinstance(test, unittest.TestCase):
            self.note_fixture(test.id(), outcome)
        elif self.own.get(id(test), {}).get("Status") != "failed":
            self.own[id(test)] = outcome

    def note_fixture(self, description: str, outcome: Record) -> None:
        named = FIXTURE.fullmatch(description)
        for test, record in self.tests.values():
            if named and named[1] in (type(test).__module__, unittest.util.strclass(type(test))):
                self.write({**record, **outcome})

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, {"Status": "passed"})

    def addError(self, test: unittest.TestCase, raised: Raised) -> None:
        if stands_for_module(test):
            self.note(test, {"Status": "broken", "Message": str(raised[1])[-MAX_TEXT:]})
        else:
            self.note(test, failure(raised))

    addFailure = addError

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.note(test, {"Status": "skipped", "Message": str(reason)[:MAX_TEXT]})

    def addExpectedFailure(self, test: unittest.TestCase, _raised: Raised) -> None:
        self.note(test, {"Status": "expected to fail"})

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, {"Status": "failed", "Message": "it passed, though it was expected to fail"})

    def addSubTest(self, _test: unittest.TestCase, subtest: unittest.TestCase, raised: Raised | None) -> None:
        self.note(subtest, failure(raised) if raised else {"Status": "passed"})
