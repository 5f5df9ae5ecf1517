"""A pytest plugin that records each test's outcome for Lattice."""

from __future__ import annotations

import os
import traceback
from typing import TYPE_CHECKING, Generator

import pytest
from lattice_results import MAX_FRAMES, MAX_NAME, MAX_TEXT, RECORDING, RUNNER, Place, Record, Results

if TYPE_CHECKING:
    import pluggy


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, pluggy.Result[None], None]:
    """Take the recording for this session, so that sessions which its tests start find none."""
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    if os.environ.get(RECORDING) != os.path.dirname(RUNNER):
        yield
        return
    recording = os.environ.pop(RECORDING)
    if os.path.exists(os.path.join(RUNNER, "experiment.json")):
        from lattice_proof.pytest_session import PytestSession
        from lattice_proof.session import take_over

        session = PytestSession(early_config, take_over(RUNNER))
        failure = (yield).excinfo
        if failure:
            session.abandon(str(failure[1]))
        return
    recorder = Recorder(early_config)
    early_config.add_cleanup(lambda: os.environ.update({RECORDING: recording}))
    early_config.add_cleanup(recorder.close)
    early_config.pluginmanager.register(recorder, "lattice-recorder")
    failure = (yield).excinfo
    if failure and hasattr(failure[1], "path"):
        text = "".join(traceback.format_exception(*failure))
        recorder.write({"File": str(failure[1].path), "Status": "broken", "Message": text[-MAX_TEXT:]})


def split_node_id(nodeid: str) -> tuple[str, list[str], list[str]]:
    """Give a test's file, its classes and function, and the id of its parameters."""
    file, _, rest = nodeid.partition("::")
    names, bracket, case = rest.partition("[")
    return file, names.split("::") if names else [], [case[: case.rfind("]")][:MAX_NAME]] if bracket else []


def subtest_name(report: pytest.TestReport) -> str:
    return str(report.context.msg or dict(report.context.kwargs))[:MAX_NAME]


class Recorder(Results):
    """Works from reports alone, which is all that it sees of tests that xdist runs."""

    def __init__(self, config: pytest.Config) -> None:
        super().__init__()
        self.root = str(config.rootpath)
        self.start = str(config.invocation_params.dir)
        self.files: dict[str, str] = {}
        self.reports: dict[str, list[pytest.TestReport]] = {}

    def identify(self, nodeid: str) -> Record:
        file, names, cases = split_node_id(nodeid)
        return {
            "File": self.files.get(nodeid) or os.path.normpath(os.path.join(self.root, file)),
            "Names": names,
            "Cases": cases,
        }

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        self.files = {item.nodeid: str(item.path) for item in items}

        def selected(item: pytest.Item) -> bool:
            return self.is_chosen(self.identify(item.nodeid))

        # A session with no tests left would fail.
        if any(map(selected, items)):
            config.hook.pytest_deselected(items=[item for item in items if not selected(item)])
            items[:] = filter(selected, items)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        record = self.identify(report.nodeid)
        if report.failed:
            self.write({**record, "Status": "broken", "Message": report.longreprtext[-MAX_TEXT:]})
        elif report.skipped:
            self.write({**record, **self.explain(report), "Status": "skipped"})

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.write({**self.identify(nodeid), "Status": "started"})

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.outcome != "rerun":
            self.reports.setdefault(report.nodeid, []).append(report)
        # xdist reports a crashed worker's test in a phase of its own.
        if report.when not in ("setup", "call") and report.nodeid in self.reports:
            self.sum_up(report, self.reports.pop(report.nodeid))

    def sum_up(self, last: pytest.TestReport, reports: list[pytest.TestReport]) -> None:
        test = self.identify(last.nodeid)
        file, line, _ = last.location
        test["Declared"] = {"File": os.path.normpath(os.path.join(self.root, file)), "Line": (line or 0) + 1}
        subtests = [report for report in reports if hasattr(report, "context")]
        own = self.conclude([report for report in reports if not hasattr(report, "context")])
        self.finish(test, own, [{**self.conclude([report]), "Cases": [subtest_name(report)]} for report in subtests])

    def conclude(self, phases: list[pytest.TestReport]) -> Record:
        for report in phases:
            if report.failed:
                return {**self.explain(report), "Status": "failed"}
        for report in phases:
            if hasattr(report, "wasxfail"):
                return {"Status": "expected to fail", "Message": str(report.wasxfail)[:MAX_TEXT]}
            if report.skipped:
                return {**self.explain(report), "Status": "skipped"}
        # With --setup-only, every phase passes and the test is never called.
        return {"Status": "passed" if any(report.when == "call" for report in phases) else "not run"}

    def explain(self, report: pytest.TestReport | pytest.CollectReport) -> Record:
        """Give the message, and the frames with the innermost last."""
        detail = report.longrepr
        if isinstance(detail, (tuple, list)):
            file, line, reason = detail
            return {"Message": reason.split("Skipped: ", 1)[-1][:MAX_TEXT], "Frames": [self.place(file, line)]}
        crash = getattr(detail, "reprcrash", None)
        entries = getattr(getattr(detail, "reprtraceback", None), "reprentries", [])
        places = [getattr(entry, "reprfileloc", None) for entry in entries] + [crash]
        message = crash.message if crash else getattr(detail, "errorstring", None) or report.longreprtext
        frames = [self.place(place.path, place.lineno) for place in places if place]
        return {"Message": message[:MAX_TEXT], "Frames": frames[-MAX_FRAMES:]}

    def place(self, file: str, line: int | None) -> Place:
        return {"File": os.path.normpath(os.path.join(self.start, file)), "Line": line or 0}
