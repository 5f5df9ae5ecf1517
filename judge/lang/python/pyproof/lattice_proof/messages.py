"""What the harness and Lattice tell each other."""

from __future__ import annotations

from typing import TypedDict

SURVIVED = "passed"
ASSERTED = "failed an assertion"
CRASHED = "crashed"
TIMED_OUT = "timed out"
ABSENT = "did not run"
MAX_DETAIL = 500


class Target(TypedDict):
    ID: int
    File: str
    Names: list[str]


class Rewritten(TypedDict):
    Copy: str
    Bodies: dict[str, int]


class Setup(TypedDict):
    Checkout: str
    Shim: list[str]
    Switch: str
    Targets: list[Target] | None
    TestCode: list[str] | None
    Production: list[str] | None
    Sources: dict[str, Rewritten]


class Greeting(TypedDict):
    Found: list[int]
    Broken: list[int]
    Forkable: bool


class Request(TypedDict):
    Target: int
    Mutant: int
    Seconds: float


class Reply(TypedDict, total=False):
    Ending: str
    Detail: str
    Reached: list[int]
    Early: list[int]
    Spawned: bool
