"""Runs as Python starts, from the user folder that Lattice put in place of the real one.

That folder keeps the pytest plugin on sys.path when a command sets its own PYTHONPATH.
"""

import os
import site

_RUNNER: str = os.path.dirname(os.path.dirname(__file__))

if os.environ.get("PYTHONUSERBASE") == os.path.join(_RUNNER, "user"):
    del os.environ["PYTHONUSERBASE"]
    if os.environ.get("LATTICE_USER_BASE"):
        os.environ["PYTHONUSERBASE"] = os.environ.pop("LATTICE_USER_BASE")
    site.USER_BASE = site.USER_SITE = None
    if os.path.isdir(site.getusersitepackages()):
        site.addsitedir(site.getusersitepackages())

if os.environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD") and os.environ.get("LATTICE_RECORDING"):
    os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), "lattice_pytest"]))
