"""Runs one test, and tells from its exceptions how it ended. Reports can be rewritten by any hook."""

from __future__ import annotations

import inspect
import itertools
import re
import traceback
import unittest
from dataclasses import dataclass
from types import FrameType
from typing import TYPE_CHECKING, Generator

import pytest
from _pytest.runner import runtestprotocol
from lattice_pytest import subtest_name

from .messages import ABSENT, ASSERTED, CRASHED, MAX_DETAIL, SURVIVED, Reply
from .project import Project

if TYPE_CHECKING:
    import pluggy

# The modules and functions of other libraries assert their own invariants.
ASSERTION_LIBRARY = re.compile(r"test|assert|mock|expect|should|verify|^(sure|responses|respx)\b", re.IGNORECASE)
# Parts of a subtest's name that differ between runs: addresses, and the quotes that xdist adds.
UNSTEADY = re.compile(r"at 0x[0-9a-f]+|['\"\\]")


@dataclass
class Phase:
    when: str
    error: BaseException | None
    subtest: str | None = None


class Watch:
    """A plugin for one run of one test. Registered last, its hooks come first."""

    item: pytest.Item

    def __init__(self, project: Project) -> None:
        self.project = project
        self.phases: list[Phase] = []
        self.reported_failure = False

    def run(self, item: pytest.Item, subtest: str | None) -> Reply:
        self.item = item
        try:
            self.item.config.hook.pytest_runtest_protocol(item=self.item, nextitem=None)
        except BaseException as error:
            return ending(CRASHED, error)
        return self.conclude(subtest and UNSTEADY.sub("", subtest))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        """Come before the plugins that run a test again."""
        self.reported_failure = any(report.failed for report in runtestprotocol(item, log=False))
        return True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, pluggy.Result[pytest.TestReport], None]:
        # A unittest case keeps its exceptions, instead of raising them.
        raised = next(iter(getattr(self.item, "_excinfo", None) or []), call.excinfo)
        self.phases.append(Phase(call.when, raised.value if raised else None))
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "context") and self.phases:
            self.phases[-1].subtest = UNSTEADY.sub("", subtest_name(report))

    def conclude(self, subtest: str | None) -> Reply:
        named = [phase for phase in self.phases if subtest is None or phase.subtest == subtest]
        for phase in named:
            if phase.error is None:
                continue
            if isinstance(phase.error, (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)):
                return ending(ABSENT, phase.error)
            return ending(ASSERTED if phase.when == "call" and self.is_assertion(phase.error, []) else CRASHED, phase.error)
        if not any(phase.when == "call" for phase in named):
            return {"Ending": ABSENT}
        if self.reported_failure and subtest is None:
            return {"Ending": CRASHED, "Detail": "A plugin failed the test, though it raised nothing."}
        return {"Ending": SURVIVED}

    def is_assertion(self, error: BaseException, outer: list[FrameType]) -> bool:
        frames = outer + [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if type(error).__name__.endswith("ExceptionGroup"):
            return any(self.is_assertion(inner, frames) for inner in error.exceptions)
        if not isinstance(error, (AssertionError, pytest.fail.Exception)) or not any(map(self.is_the_test, frames)):
            return False
        foreign = list(itertools.takewhile(lambda frame: not self.project.owns(frame.f_code.co_filename), reversed(frames)))
        libraries = [f"{frame.f_globals.get('__name__')} {frame.f_code.co_name}" for frame in foreign]
        if len(foreign) == len(frames) or any(name.startswith("pytest_timeout") for name in libraries):
            return False
        if self.project.is_test_code(frames[-len(foreign) - 1].f_code.co_filename):
            return not libraries or any(map(ASSERTION_LIBRARY.search, libraries[:2]))
        # The code called a mock that the test forbade it to call.
        return any("mock" in name for name in libraries[:1])

    def is_the_test(self, frame: FrameType) -> bool:
        function = getattr(self.item, "function", None)
        codes = [getattr(candidate, "__code__", None) for candidate in (function, inspect.unwrap(function))]
        return frame.f_code in codes or frame.f_code.co_name == getattr(self.item, "originalname", None)


def ending(kind: str, error: BaseException) -> Reply:
    return {"Ending": kind, "Detail": traceback.format_exception_only(type(error), error)[-1].strip()[:MAX_DETAIL]}
