"""Notes which mutants run, and whether another process is started."""

from __future__ import annotations

import ast
import sys
import threading
import tokenize
from types import CodeType, FrameType
from typing import Iterator, NamedTuple

from .messages import Reply
from .project import Project, imported_files

SPAWNS = {"subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}
# These start processes without an audit event.
SPAWNERS = {"multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver"}
# Each mutant that ran on import costs a cold start. Up to FEW_EARLY are all
# tried, and of more, the MOST_EARLY that are nearest to the test.
FEW_EARLY = 16
MOST_EARLY = 48


class Origin(NamedTuple):
    """The line of a module that ran a mutant on import, and the globals that its calls touched."""

    file: str
    line: int
    touched: set[str]


class Statement(NamedTuple):
    sets: set[str]
    reads: set[str]
    mutants: list[int]


class Observer:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.early: dict[int, Origin] = {}
        self.statements: list[Statement] = []
        self.reached: set[int] = set()
        self.executed: set[CodeType] = set()
        self.importing = True
        # The server forks between the imports and the test.
        self.between = False
        self.spawned = False
        project.switch.on = self.note_early
        sys.addaudithook(self.audit)

    def note_early(self, mutant: int) -> None:
        if mutant not in self.early:
            self.early[mutant] = origin(sys._getframe(1))

    def audit(self, event: str, _: tuple[object, ...]) -> None:
        if self.between:
            return
        # Libraries run programs as they are imported, to learn about the machine.
        if event in SPAWNS and (not self.importing or self.project.is_test_code(origin(sys._getframe(1)).file)):
            self.spawned = True

    def end_imports(self) -> None:
        self.between = True
        self.project.switch.choose(0)
        if len(self.early) > FEW_EARLY:
            self.statements = list(self.read_statements())

    def start_test(self) -> None:
        self.importing = self.between = False
        self.project.switch.on = self.reached.add
        if self.statements:
            threading.settrace(self.trace)
            sys.settrace(self.trace)

    def trace(self, frame: FrameType, _event: str, _argument: object) -> None:
        self.executed.add(frame.f_code)

    def findings(self) -> Reply:
        sys.settrace(None)
        return {
            "Reached": list(self.reached),
            "Early": self.nearest() if self.statements else list(self.early),
            "Spawned": self.spawned or not SPAWNERS.isdisjoint(sys.modules) or self.project.escaped(),
        }

    def read_statements(self) -> Iterator[Statement]:
        by_file: dict[str, list[int]] = {}
        for mutant, source in self.early.items():
            by_file.setdefault(source.file, []).append(mutant)
        for file in sorted({*by_file, *self.project.loaded, *(imported_files() & self.project.test_code)}):
            pending = sorted(by_file.get(file, []), key=lambda mutant: -self.early[mutant].line)
            if not self.project.owns(file):
                # No line of the project says what these are for, so any test may need them.
                yield Statement({""}, set(), pending)
                continue
            with tokenize.open(file) as source:
                tree = ast.parse(source.read())
            for node in tree.body:
                statement = Statement(set(names_set(node)), set(names_read(node)), [])
                while pending and self.early[pending[-1]].line <= node.end_lineno:
                    statement.sets.update(self.early[pending[-1]].touched)
                    statement.mutants.append(pending.pop())
                yield statement

    def nearest(self) -> list[int]:
        """Follow names outwards from the code that the test ran."""
        own = set(filter(self.project.owns, {code.co_filename for code in list(self.executed)}))
        names = {""}
        for code in list(self.executed):
            if code.co_filename in own:
                names.update(code.co_names, [code.co_name], (text for text in code.co_consts if isinstance(text, str)))
        found: list[int] = []
        rest = self.statements
        while names and len(found) < MOST_EARLY:
            near = [statement for statement in rest if statement.sets & names]
            rest = [statement for statement in rest if not statement.sets & names]
            # Small statements first, so that one long table does not crowd out the others.
            found += (mutant for statement in sorted(near, key=lambda s: len(s.mutants)) for mutant in statement.mutants)
            names = {name for statement in near for name in statement.reads}
        return found[:MOST_EARLY]


def origin(frame: FrameType | None) -> Origin:
    touched: set[str] = set()
    while frame and frame.f_code.co_name != "<module>":
        touched.update(name for name in frame.f_code.co_names if isinstance(frame.f_globals.get(name), (dict, list, set)))
        frame = frame.f_back
    return Origin(frame.f_code.co_filename, frame.f_lineno, touched) if frame else Origin("", 0, touched)


def names_read(statement: ast.AST) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.alias) and node.asname:
            yield node.name


def names_set(node: ast.AST) -> Iterator[str]:
    """Give the names that a statement binds, and those of the objects that it may change."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        if not node.name.startswith("__"):
            yield node.name
        for decorator in node.decorator_list:
            yield from receiver(decorator)
    elif isinstance(node, ast.Expr):
        yield from receiver(node.value)
    elif isinstance(node, ast.alias) and node.asname:
        yield node.asname
    elif isinstance(getattr(node, "ctx", None), ast.Store):
        yield from names_read(node)
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.expr)):
        for child in ast.iter_child_nodes(node):
            yield from names_set(child)


def receiver(node: ast.expr) -> Iterator[str]:
    method = node.func if isinstance(node, ast.Call) else node
    return names_read(method.value) if isinstance(method, ast.Attribute) else iter(())
