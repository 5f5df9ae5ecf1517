"""Tells from a test's exceptions how it ended. Reports can be rewritten by any hook."""

from __future__ import annotations

import inspect
import itertools
import re
import traceback
import unittest
from dataclasses import dataclass
from types import FrameType
from typing import Callable

from .messages import ABSENT, ASSERTED, CRASHED, MAX_DETAIL, SURVIVED, Reply
from .project import Project

# The modules and functions of other libraries assert their own invariants.
ASSERTION_LIBRARY = re.compile(r"test|assert|mock|expect|should|verify|^(sure|responses|respx)\b", re.IGNORECASE)
# Parts of a subtest's name that differ between runs: addresses, and the quotes that xdist adds.
UNSTEADY = re.compile(r"at 0x[0-9a-f]+|['\"\\]")


@dataclass
class Phase:
    when: str
    error: BaseException | None
    subtest: str | None = None


@dataclass
class Verdict:
    project: Project
    # The test's own.
    function: Callable[..., object] | None
    name: str | None
    # The runner's own exceptions, beside those of unittest.
    failures: tuple[type[BaseException], ...] = ()
    skips: tuple[type[BaseException], ...] = ()

    def conclude(self, phases: list[Phase], subtest: str | None) -> Reply:
        named = [phase for phase in phases if subtest is None or steady(phase.subtest) == steady(subtest)]
        for phase in named:
            if phase.error is None:
                continue
            if isinstance(phase.error, (*self.skips, unittest.SkipTest)):
                return ending(ABSENT, phase.error)
            return ending(ASSERTED if phase.when == "call" and self.is_assertion(phase.error, []) else CRASHED, phase.error)
        if not any(phase.when == "call" for phase in named):
            return {"Ending": ABSENT}
        return {"Ending": SURVIVED}

    def is_assertion(self, error: BaseException, outer: list[FrameType]) -> bool:
        frames = outer + [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        if type(error).__name__.endswith("ExceptionGroup"):
            return any(self.is_assertion(inner, frames) for inner in error.exceptions)
        if not isinstance(error, (AssertionError, *self.failures)) or not any(map(self.is_the_test, frames)):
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
        codes = [getattr(candidate, "__code__", None) for candidate in (self.function, inspect.unwrap(self.function))]
        return frame.f_code in codes or frame.f_code.co_name == self.name


def steady(subtest: str | None) -> str | None:
    return subtest and UNSTEADY.sub("", subtest)


def ending(kind: str, error: BaseException) -> Reply:
    return {"Ending": kind, "Detail": traceback.format_exception_only(type(error), error)[-1].strip()[:MAX_DETAIL]}
