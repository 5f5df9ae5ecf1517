"""Answers each request from a forked process, and ends whatever that leaves running."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import resource
import select
import signal
import socket
import time
from typing import NamedTuple

from .messages import CRASHED, TIMED_OUT, Greeting, Reply, Request

try:
    import ctypes

    prctl = getattr(ctypes.CDLL(None), "prctl", None)
except ImportError:
    prctl = None

LIMITS = {resource.RLIMIT_DATA: 4 << 30, resource.RLIMIT_FSIZE: 1 << 30, resource.RLIMIT_CORE: 0}
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
MAX_REPLY = 16 << 20


class Trial(NamedTuple):
    request: Request
    # Takes the reply.
    pipe: int


def send(descriptor: int, message: Greeting | Reply) -> None:
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(json.dumps(message).encode() + b"\n")


def serve(connection: socket.socket) -> Trial | None:
    """Return in each forked process with its trial, and in this one when the requests end."""
    # Processes that leave a trial's group become children of this one.
    control(PR_SET_CHILD_SUBREAPER, 1)
    spared = children()
    # A collection would copy every page of the parent.
    gc.freeze()
    with connection, connection.makefile("rb") as requests:
        for line in requests:
            request: Request = json.loads(line)
            reading, writing = os.pipe()
            child = os.fork()
            if child == 0:
                os.close(reading)
                detach()
                if request["Mutant"]:
                    restrain()
                return Trial(request, writing)
            os.close(writing)
            reply = await_reply(child, reading, request["Seconds"])
            os.close(reading)
            end(child)
            end_children(spared)
            send(connection.fileno(), reply)
    return None


def restrain() -> None:
    for kind, most in LIMITS.items():
        soft, hard = resource.getrlimit(kind)
        if soft == resource.RLIM_INFINITY or soft > most:
            with contextlib.suppress(ValueError):
                resource.setrlimit(kind, (most, hard))


def await_reply(child: int, pipe: int, seconds: float) -> Reply:
    deadline, received = time.monotonic() + seconds, b""
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    while not received.endswith(b"\n") and len(received) < MAX_REPLY:
        if time.monotonic() > deadline:
            return {"Ending": TIMED_OUT}
        if poll.poll(20):
            piece = os.read(pipe, 1 << 20)
            if not piece:
                break
            received += piece
        # A process that the test forked may hold the pipe open.
        elif has_exited(child) and not poll.poll(0):
            break
    try:
        return json.loads(received)
    except ValueError:
        return {"Ending": CRASHED, "Detail": "The process ended before the test did."}


def has_exited(child: int) -> bool:
    try:
        return os.waitpid(child, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True


def end(child: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child, signal.SIGKILL)
    if not has_exited(child):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def end_children(spared: set[int]) -> None:
    while orphans := children() - spared:
        for orphan in orphans:
            end(orphan)


def detach() -> None:
    """Lead a group that can be ended as one, and do not outlive the parent."""
    os.setsid()
    control(PR_SET_PDEATHSIG, signal.SIGKILL)


def control(option: int, value: int) -> None:
    if prctl:
        prctl(option, int(value), 0, 0, 0)


def children() -> set[int]:
    try:
        with open(f"/proc/self/task/{os.getpid()}/children", "rb") as listing:
            return set(map(int, listing.read().split()))
    except OSError:
        return set()
