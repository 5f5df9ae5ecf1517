"""Serves trials from a process that runs unittest, once its runner has made all ready."""

from __future__ import annotations

import unittest
from typing import NoReturn

from lattice_unittest import Raised, cases, identify, stands_for_module, subtest_name

from .endings import Phase, Verdict, ending
from .messages import CRASHED, Reply
from .session import Session, Work


class UnittestSession(Session[unittest.TestCase]):
    def __init__(self, work: Work) -> None:
        super().__init__(work)
        self.run_suite = unittest.TestSuite.run
        unittest.TestSuite.run = lambda suite, *_args, **_named: self.take(suite)

    def take(self, suite: unittest.TestSuite) -> NoReturn:
        unittest.TestSuite.run = self.run_suite
        collected = {}
        for test in cases(suite):
            if stands_for_module(test):
                self.broken.append(str(getattr(test, "_exception", "")))
            else:
                known = identify(test)
                collected[(known["File"], *known["Names"])] = test
        self.serve(collected)

    def run_test(self, test: unittest.TestCase, subtest: str | None) -> Reply:
        watch, name = Watch(), test._testMethodName
        try:
            unittest.TestSuite([test]).run(watch)
        except BaseException as error:
            return ending(CRASHED, error)
        return Verdict(self.project, getattr(test, name), name).conclude(watch.phases, subtest)

    def retire(self) -> NoReturn:
        """Leave through the runner, so that Django drops its test databases."""
        raise SystemExit(0)


class Watch(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        self.phases: list[Phase] = []

    def note(self, test: unittest.TestCase, error: BaseException | None) -> None:
        self.phases.append(Phase("call", error, subtest_name(test) if isinstance(test, unittest.case._SubTest) else None))

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.note(test, None)

    def addError(self, test: unittest.TestCase, err: Raised) -> None:
        self.note(test, err[1])

    addFailure = addError

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.note(test, unittest.SkipTest(reason))

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Raised | None) -> None:
        self.note(subtest, err[1] if err else None)
