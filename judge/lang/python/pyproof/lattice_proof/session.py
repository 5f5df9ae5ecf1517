"""Turns a pytest session from running the suite to serving trials."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Generator, NoReturn

import pytest
from lattice_pytest import split_node_id

from . import forks
from .endings import Watch
from .messages import ABSENT, MAX_DETAIL, Reply, Setup, Target
from .observer import Observer
from .project import Project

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
# The time that the warm server gets to clean up.
FAREWELL_SECONDS = 5


def take_over(config: pytest.Config, runner: str) -> Session:
    """Become the cold server. Only the processes forked from it return, and go on to collect tests."""
    with open(os.path.join(runner, "setup.json"), encoding="utf-8") as file:
        setup: Setup = json.load(file)
    sys.stdout.flush()
    sys.stderr.flush()
    if not setup["Targets"]:
        os._exit(0)
    project, scratch = Project(setup), tempfile.mkdtemp()
    (cold, cold_client), (warm, warm_client) = socket.socketpair(), socket.socketpair()
    clients = [cold_client.fileno(), warm_client.fileno()]
    shim = subprocess.Popen([*setup["Shim"], *map(str, clients)], pass_fds=clients, stdin=subprocess.DEVNULL)
    cold_client.close()
    warm_client.close()
    ended, alive = os.pipe()
    warm_server = os.fork()
    if warm_server == 0:
        cold.close()
        forks.detach()
        return Session(config, project, setup["Targets"], scratch, warm)
    warm.close()
    os.close(alive)
    trial = forks.serve(cold)
    if trial:
        return Session(config, project, [t for t in setup["Targets"] if t["ID"] == trial.request["Target"]], scratch, trial)
    status = shim.wait()
    forks.await_reply(warm_server, ended, FAREWELL_SECONDS)
    forks.end(warm_server)
    forks.end_children(set())
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(status)


class Session:
    """The plugin of the warm server, which has a socket, or of one cold trial."""

    def __init__(self, config: pytest.Config, project: Project, targets: list[Target], scratch: str, job: socket.socket | forks.Trial) -> None:
        self.project, self.scratch, self.job = project, scratch, job
        self.targets = {target["ID"]: target for target in targets}
        self.files = {project.path(target["File"]) for target in targets}
        self.folders = {str(folder) for file in self.files for folder in Path(file).parents}
        self.watch = Watch(project)
        self.broken: dict[str, str] = {}
        self.observer: Observer | None = None
        if isinstance(job, forks.Trial) and job.request["Mutant"]:
            project.switch.choose(job.request["Mutant"])
        else:
            self.observer = Observer(project)
        project.install()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in range(3):
            os.dup2(nowhere, descriptor)
        # What was registered so far belongs to the process that this one was forked from.
        atexit._clear()
        override(config.known_args_namespace)
        config.pluginmanager.register(self, "lattice-proof")

    def abandon(self, reason: str) -> NoReturn:
        if isinstance(self.job, forks.Trial):
            forks.send(self.job.pipe, {"Ending": ABSENT, "Detail": reason[-MAX_DETAIL:]})
        os._exit(0)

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
            self.broken[report.nodeid] = report.longreprtext

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, pluggy.Result[bool], None]:
        if self.observer:
            self.observer.end_imports()
        session.config.pluginmanager.register(self.watch)
        tests = {} if session.config.option.collectonly else self.find(session.items)
        if isinstance(self.job, forks.Trial):
            reply = self.run(self.job, tests)
            clean_up(session)
            forks.send(self.job.pipe, reply)
            os._exit(0)
        forkable = threading.active_count() == 1 and not forks.children()
        if not forkable:
            # The cold runs will want its ports.
            clean_up(session)
            forks.end_children(set())
        broken = [number for number in self.targets if number not in tests] if self.broken else []
        forks.send(self.job.fileno(), {"Found": list(tests), "Broken": broken, "Forkable": forkable})
        if forkable:
            trial = forks.serve(self.job)
            if trial:
                forget_output(session.config)
                forks.send(trial.pipe, self.run(trial, tests))
            else:
                clean_up(session)
        os._exit(0)
        yield

    def find(self, items: list[pytest.Item]) -> dict[int, tuple[pytest.Item, str | None]]:
        """Give each target's test, and the name of the subtest that it stands for."""
        real = {path: os.path.realpath(path) for path in {item.path for item in items}}
        collected = {}
        for item in items:
            _, names, cases = split_node_id(item.nodeid)
            collected[(real[item.path], *names, *cases)] = item
        tests: dict[int, tuple[pytest.Item, str | None]] = {}
        for number, target in self.targets.items():
            key = (self.project.path(target["File"]), *target["Names"])
            if key in collected:
                tests[number] = collected[key], None
            elif key[:-1] in collected:
                tests[number] = collected[key[:-1]], key[-1]
        return tests

    def run(self, trial: forks.Trial, tests: dict[int, tuple[pytest.Item, str | None]]) -> Reply:
        if trial.request["Target"] not in tests:
            return {"Ending": ABSENT, "Detail": "".join(self.broken.values())[-MAX_DETAIL:]}
        item, subtest = tests[trial.request["Target"]]
        observer = None if trial.request["Mutant"] else self.observer
        if observer:
            observer.start_test()
        else:
            self.project.switch.choose(trial.request["Mutant"])
        process = os.getpid()
        reply = self.watch.run(item, subtest)
        # A process that the test forked has no say.
        if os.getpid() != process:
            os._exit(0)
        return {**reply, **observer.findings()} if observer else reply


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


def clean_up(session: pytest.Session) -> None:
    """Let the project undo what it set up. Other plugins would write reports."""
    manager = session.config.pluginmanager
    others = [plugin for plugin in manager.get_plugins() if not str(getattr(plugin, "__file__", "")).endswith("conftest.py")]
    with contextlib.suppress(Exception):
        manager.subset_hook_caller("pytest_sessionfinish", others)(session=session, exitstatus=0)
        manager.subset_hook_caller("pytest_unconfigure", others)(config=session.config)
    atexit._run_exitfuncs()
