"""Turns a process from running the suite to serving trials, whichever runner it has."""

from __future__ import annotations

import abc
import atexit
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from typing import Generic, NamedTuple, NoReturn, TypeVar

from . import forks
from .messages import ABSENT, MAX_DETAIL, Reply, Setup, Target
from .observer import Observer
from .project import Project

# The time that the warm server gets to clean up.
FAREWELL_SECONDS = 5

Test = TypeVar("Test")


class Work(NamedTuple):
    project: Project
    targets: list[Target]
    scratch: str
    # The warm server has a socket.
    job: socket.socket | forks.Trial


def take_over(runner: str) -> Work:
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
        return Work(project, setup["Targets"], scratch, warm)
    warm.close()
    os.close(alive)
    trial = forks.serve(cold)
    if trial:
        return Work(project, [t for t in setup["Targets"] if t["ID"] == trial.request["Target"]], scratch, trial)
    status = shim.wait()
    forks.await_reply(warm_server, ended, FAREWELL_SECONDS)
    forks.end(warm_server)
    forks.end_children(set())
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(status)


class Session(abc.ABC, Generic[Test]):
    """The warm server, or one cold trial."""

    def __init__(self, work: Work) -> None:
        self.project, targets, self.scratch, self.job = work
        self.targets = {target["ID"]: target for target in targets}
        # Why files did not load.
        self.broken: list[str] = []
        self.observer: Observer | None = None
        if isinstance(self.job, forks.Trial) and self.job.request["Mutant"]:
            self.project.switch.choose(self.job.request["Mutant"])
        else:
            self.observer = Observer(self.project)
        self.project.install()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in range(3):
            os.dup2(nowhere, descriptor)
        # What was registered so far belongs to the process that this one was forked from.
        atexit._clear()

    @abc.abstractmethod
    def run_test(self, test: Test, subtest: str | None) -> Reply:
        """Run one test with its fixtures, in a process that runs no other."""

    def clean_up(self) -> None:
        """Let the project undo what it set up."""
        atexit._run_exitfuncs()

    def retire(self) -> NoReturn:
        """End the warm server."""
        self.clean_up()
        os._exit(0)

    def abandon(self, reason: str) -> NoReturn:
        if isinstance(self.job, forks.Trial):
            forks.send(self.job.pipe, {"Ending": ABSENT, "Detail": reason[-MAX_DETAIL:]})
        os._exit(0)

    def serve(self, collected: dict[tuple[str, ...], Test]) -> NoReturn:
        """Take the runner's tests, each by its file's real path and its names."""
        if self.observer:
            self.observer.end_imports()
        tests = self.find(collected)
        if isinstance(self.job, forks.Trial):
            reply = self.run(self.job, tests)
            self.clean_up()
            forks.send(self.job.pipe, reply)
            os._exit(0)
        forkable = threading.active_count() == 1 and not forks.children()
        if not forkable:
            # The cold runs will want its ports.
            self.clean_up()
            forks.end_children(set())
        broken = [number for number in self.targets if number not in tests] if self.broken else []
        forks.send(self.job.fileno(), {"Found": list(tests), "Broken": broken, "Forkable": forkable})
        if forkable:
            trial = forks.serve(self.job)
            if not trial:
                self.retire()
            forks.send(trial.pipe, self.run(trial, tests))
        os._exit(0)

    def find(self, collected: dict[tuple[str, ...], Test]) -> dict[int, tuple[Test, str | None]]:
        """Give each target's test, and the name of the subtest that it stands for."""
        tests: dict[int, tuple[Test, str | None]] = {}
        for number, target in self.targets.items():
            key = (self.project.path(target["File"]), *target["Names"])
            if key in collected:
                tests[number] = collected[key], None
            elif key[:-1] in collected:
                tests[number] = collected[key[:-1]], key[-1]
        return tests

    def run(self, trial: forks.Trial, tests: dict[int, tuple[Test, str | None]]) -> Reply:
        if trial.request["Target"] not in tests:
            return {"Ending": ABSENT, "Detail": "".join(self.broken)[-MAX_DETAIL:]}
        test, subtest = tests[trial.request["Target"]]
        observer = None if trial.request["Mutant"] else self.observer
        if observer:
            observer.start_test()
        else:
            self.project.switch.choose(trial.request["Mutant"])
        process = os.getpid()
        reply = self.run_test(test, subtest)
        # A process that the test forked has no say.
        if os.getpid() != process:
            os._exit(0)
        return {**reply, **observer.findings()} if observer else reply
