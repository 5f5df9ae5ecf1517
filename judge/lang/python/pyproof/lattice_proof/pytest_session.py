"""Serves trials from a pytest session."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Generator

import pytest
from _pytest.runner import runtestprotocol
from lattice_pytest import split_node_id, subtest_name

from . import forks
from .endings import Phase, Verdict, ending
from .messages import CRASHED, SURVIVED, Reply
from .project import Project
from .session import Session, Work

if TYPE_CHECKING:
    import pluggy

# Options, of pytest and its common plugins, that would spread, measure, skip or report the run.
OPTIONS = {
    "numprocesses": 0, "dist": "no", "distload": False, "tx": [], "looponfail": False,
    "no_cov": True, "maxfail": 0, "lf": False, "stepwise": False, "usepdb": False,
    "cacheclear": False, "xmlpath": None, "htmlpath": None, "report_log": None, "log_file": os.devnull,
    # Nobody reads the reports, and pytest's own tracebacks take longer than most tests.
    "tbstyle": "native",
}


class PytestSession(Session[pytest.Item]):
    """A plugin."""

    session: pytest.Session

    def __init__(self, config: pytest.Config, work: Work) -> None:
        super().__init__(work)
        self.files = {self.project.path(target["File"]) for target in work.targets}
        self.folders = {str(folder) for file in self.files for folder in Path(file).parents}
        self.watch = Watch(self.project)
        override(config.known_args_namespace)
        config.pluginmanager.register(self, "lattice-proof")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, pluggy.Result[int], None]:
        override(config.option)
        config.option.basetemp = os.path.join(self.scratch, "pytest")
        yield
        self.abandon("pytest ended before it ran the test.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        path = os.path.realpath(collection_path)
        return None if path in self.files or path in self.folders or collection_path.name == "__init__.py" else True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.broken.append(report.longreprtext)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, pluggy.Result[bool], None]:
        self.session = session
        session.config.pluginmanager.register(self.watch)
        items = [] if session.config.option.collectonly else session.items
        real = {path: os.path.realpath(path) for path in {item.path for item in items}}
        collected = {}
        for item in items:
            _, names, cases = split_node_id(item.nodeid)
            collected[(real[item.path], *names, *cases)] = item
        self.serve(collected)
        yield

    def run_test(self, test: pytest.Item, subtest: str | None) -> Reply:
        if not isinstance(self.job, forks.Trial):
            forget_output(self.session.config)
        return self.watch.run(test, subtest)

    def clean_up(self) -> None:
        """Call the project's own hooks alone. Other plugins would write reports."""
        manager = self.session.config.pluginmanager
        others = [plugin for plugin in manager.get_plugins() if not str(getattr(plugin, "__file__", "")).endswith("conftest.py")]
        with contextlib.suppress(Exception):
            manager.subset_hook_caller("pytest_sessionfinish", others)(session=self.session, exitstatus=0)
            manager.subset_hook_caller("pytest_unconfigure", others)(config=self.session.config)
        super().clean_up()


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
        function, name = getattr(item, "function", None), getattr(item, "originalname", None)
        verdict = Verdict(self.project, function, name, (pytest.fail.Exception,), (pytest.skip.Exception, pytest.xfail.Exception))
        reply = verdict.conclude(self.phases, subtest)
        if reply["Ending"] == SURVIVED and self.reported_failure and subtest is None:
            return {"Ending": CRASHED, "Detail": "A plugin failed the test, though it raised nothing."}
        return reply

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
            self.phases[-1].subtest = subtest_name(report)


def override(options: object) -> None:
    vars(options).update({name: value for name, value in OPTIONS.items() if hasattr(options, name)})


def forget_output(config: pytest.Config) -> None:
    """Empty the files that capture output, which all forks share."""
    capture = config.pluginmanager.getplugin("capturemanager")
    if capture:
        capture.resume_global_capture()
        for descriptor in (1, 2):
            with contextlib.suppress(OSError):
                os.ftruncate(descriptor, 0)
                os.lseek(descriptor, 0, os.SEEK_SET)
        capture.suspend_global_capture()
