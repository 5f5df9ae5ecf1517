"""Starts Lattice's watch for unittest from PYTHONPATH, then runs the sitecustomize that this one hides."""

import os
import sys
from importlib.machinery import PathFinder

import lattice_watch  # noqa: F401

_hidden = PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != os.path.dirname(__file__)])
if _hidden and _hidden.loader:
    from importlib.util import module_from_spec

    sys.modules[__name__] = module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
