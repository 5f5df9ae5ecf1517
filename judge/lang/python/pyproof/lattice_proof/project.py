"""Knows the project's files, and has Python load the rewritten ones in their place."""

from __future__ import annotations

import ast
import builtins
import filecmp
import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType

from .messages import Rewritten, Setup
from .switch import Switch


class Project:
    def __init__(self, setup: Setup) -> None:
        self.checkout, self.switch_name = setup["Checkout"], setup["Switch"]
        self.switch = Switch()
        self.test_code = {self.path(file) for file in setup["TestCode"] or []}
        self.test_code.update(self.path(target["File"]) for target in setup["Targets"] or [])
        self.production = {self.path(file) for file in setup["Production"] or []} - self.test_code
        self.sources: dict[str, dict[str, Rewritten]] = {}
        for file, source in setup["Sources"].items():
            self.sources.setdefault(os.path.basename(file), {})[self.path(file)] = source
        self.loaded: set[str] = set()
        self.preloaded = not self.production.isdisjoint(map(os.path.abspath, imported_files()))

    def path(self, file: str) -> str:
        return os.path.join(self.checkout, file)

    def is_test_code(self, file: str) -> bool:
        return os.path.realpath(file) in self.test_code

    def owns(self, file: str) -> bool:
        real = os.path.realpath(file)
        return file in self.loaded or real in self.production or real in self.test_code

    def install(self) -> None:
        """Hook the loader rather than a finder, since every way of finding a module ends there."""
        sys.dont_write_bytecode = True
        setattr(builtins, self.switch_name, self.switch)
        get_code = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda loader, name: self.load(loader.path) or get_code(loader, name)
        runpy.compile = lambda source, file, mode: self.load(file) or compile(source, file, mode, dont_inherit=True)

    def rewritten(self, file: str) -> Rewritten | None:
        """Find a file's rewritten source, also for a copy that was installed elsewhere."""
        namesakes = self.sources.get(os.path.basename(file))
        if not namesakes:
            return None
        real = os.path.realpath(file)
        if real in self.production or real in self.test_code:
            return namesakes.get(real)
        copied = (source for path, source in namesakes.items() if os.path.isfile(real) and filecmp.cmp(path, real, False))
        return next(copied, None)

    def load(self, file: str) -> CodeType | None:
        source = self.rewritten(file)
        if source is None:
            return None
        with open(source["Copy"], "rb") as copy:
            text = copy.read()
        try:
            code = compile(self.with_exits(text, source["Bodies"]), file, "exec", dont_inherit=True)
        except (SyntaxError, RecursionError, MemoryError):
            return None
        self.loaded.add(file)
        return code

    def with_exits(self, text: bytes, bodies: dict[str, int]) -> bytes | ast.Module:
        """Let mutants return from functions at once, without moving a line."""
        if not bodies:
            return text
        tree = ast.parse(text)
        pending: list[ast.AST] = [tree]
        while pending:
            node = pending.pop()
            pending += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and str(node.lineno) in bodies:
                leave = ast.parse(f"if {self.switch_name}.on({bodies[str(node.lineno)]}): return").body[0]
                node.body.insert(ast.get_docstring(node) is not None, ast.increment_lineno(leave, node.lineno - 1))
        return tree

    def escaped(self) -> bool:
        """Report whether a module runs without its mutants, as one does that pytest loads as a plugin."""
        return self.preloaded or any(file not in self.loaded and self.rewritten(file) for file in imported_files())


def imported_files() -> set[str]:
    # To ask a lazy module for anything would load it.
    modules = (module for module in list(sys.modules.values()) if type(module) is ModuleType and module is not sys.modules["__main__"])
    return {module.__file__ for module in modules if isinstance(vars(module).get("__file__"), str)}
