"""Writes each test's outcome for Lattice, one JSON object a line."""

from __future__ import annotations

import json
import os
import tempfile
from typing import TypedDict

RUNNER = os.path.dirname(os.path.dirname(__file__))
RECORDING = "LATTICE_RECORDING"
MAX_TEXT = 16_000
MAX_NAME = 2_000
MAX_FRAMES = 50


class Place(TypedDict):
    File: str
    Line: int


class Record(TypedDict, total=False):
    File: str
    Names: list[str]
    Cases: list[str]
    Declared: Place
    Status: str
    Message: str
    Frames: list[Place]


class Results:
    def __init__(self) -> None:
        self.file, name = tempfile.mkstemp(".jsonl", dir=os.path.join(RUNNER, "results"))
        os.chmod(name, 0o644)
        # Tests may replace these, as a fake file system does.
        self.send, self.encode, self.close_file = os.write, json.dumps, os.close
        with open(os.path.join(RUNNER, "plan.json"), encoding="utf-8") as plan:
            self.only = {(test["File"], test["Name"]) for test in json.load(plan)["Only"] or []}

    def close(self) -> None:
        self.close_file(self.file)

    def write(self, record: Record) -> None:
        self.send(self.file, (self.encode(record) + "\n").encode())

    def is_chosen(self, test: Record) -> bool:
        """Report whether a retry is for this test."""
        return any((test["File"], name) in self.only for name in ["", *test["Names"][-1:]])

    def finish(self, test: Record, own: Record, subtests: list[Record]) -> None:
        """Report a test through its subtests, unless it ended in a way that none of them shows."""
        if not subtests or own["Status"] != "passed" and all(subtest["Status"] != "failed" for subtest in subtests):
            self.write({**test, **own})
            return
        self.write({**test, "Status": "not run"})
        for subtest in subtests:
            self.write({**test, **subtest, "Cases": [*test["Cases"], *subtest["Cases"]]})
