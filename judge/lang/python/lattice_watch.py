"""Runs as Python starts, and hooks unittest if it is ever imported. Until then it loads next to nothing."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

RUNNER = os.path.dirname(os.path.dirname(__file__))
RECORDING = "LATTICE_RECORDING"
# Marks a process that was started again to serve trials.
SERVING = "LATTICE_SERVING"


def is_recording() -> bool:
    return os.environ.get(RECORDING) == os.path.dirname(RUNNER)


class Finder:
    def __init__(self) -> None:
        self.folder, self.environment = os.getcwd(), dict(os.environ)

    def find_spec(self, name: str, path: list[str] | None = None, _target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "unittest" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_hook(module: ModuleType) -> None:
                execute(module)
                self.hook()

            spec.loader.exec_module = execute_and_hook
        return spec

    def hook(self) -> None:
        import unittest

        import lattice_unittest

        if not os.path.exists(os.path.join(RUNNER, "experiment.json")):
            lattice_unittest.install()
            return
        make_suite = unittest.BaseTestSuite.__init__

        def make_suite_or_restart(suite: unittest.BaseTestSuite, *args: object, **named: object) -> None:
            if is_recording() and hasattr(sys, "orig_argv"):
                self.restart()
            make_suite(suite, *args, **named)

        unittest.BaseTestSuite.__init__ = make_suite_or_restart

    def restart(self) -> None:
        """Only now is this process known to run tests, and trials must fork before the project is imported."""
        arguments = sys.orig_argv[1:]
        if "django.test.runner" in sys.modules and any(argument.startswith("--parallel") for argument in arguments):
            arguments.append("--parallel=1")
        os.chdir(self.folder)
        os.execve(sys.executable, [sys.executable, *arguments], {**self.environment, SERVING: "1"})


if is_recording():
    if os.environ.pop(SERVING, None):
        del os.environ[RECORDING]
        from lattice_proof.session import take_over
        from lattice_proof.unittest_session import UnittestSession

        UnittestSession(take_over(RUNNER))
    elif "unittest" in sys.modules:
        Finder().hook()
    else:
        sys.meta_path.insert(0, Finder())
