package catalog_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pytestPython is the interpreter that has pytest, which need not be the first on PATH.
const pytestPython = `"$(sed -n '1s/^#! *//p' "$(command -v pytest)")"`

func TestPytestStatuses(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- tests/base.py --
class Contract:
    def test_inherited(self): pass
-- tests/test_a.py --
import unittest, pytest
from base import Contract
def test_pass(): print("tests/test_a.py::test_never PASSED")
def test_fail():
    assert 1 + 1 == 3
@pytest.mark.skip(reason="later")
def test_skip(): pass
@pytest.mark.xfail(reason="known")
def test_xfail(): assert False
@pytest.mark.xfail
def test_xpass(): pass
@pytest.mark.xfail(strict=True, reason="strict")
def test_strict(): pass
@pytest.fixture
def before(): raise OSError("no setup")
@pytest.fixture
def after():
    yield
    raise OSError("no teardown")
def test_setup(before): pass
def test_teardown(after): pass
class TestGroup(Contract):
    @pytest.mark.parametrize("n", [1, pytest.param(2, id="AC-2::[x]", marks=pytest.mark.skip(reason="two"))])
    def test_cases(self, n): pass
class Old(unittest.IsolatedAsyncioTestCase):
    async def test_async(self): self.assertEqual(1, 2)
def test_twice(): assert False
def test_twice(): pass
class TestEmpty: pass
-- tests/test_import.py --
import os
import nowhere
-- tests/test_skipped.py --
import pytest
pytest.skip("whole file", allow_module_level=True)
class TestIt:
    def test_one(self): pass
-- tests/test_syntax.py --
x = 1
def test_a(:
-- tests/test_z.py --
import os
def test_exits(): os._exit(7)
`)
	p.write("tests/test_uncommitted.py", "def test_x(): pass\n")
	p.record("pytest --continue-on-collection-errors").expect(t, 7, `
		tests/test_a.py<tests/base.py:2 [TestGroup > test_inherited] passed
		tests/test_a.py:3 [test_pass] passed
		tests/test_a.py:4 [test_fail] failed tests/test_a.py:5: assert (1 + 1) == 3
		tests/test_a.py:7 [test_skip] skipped tests/test_a.py:6: later
		tests/test_a.py:9 [test_xfail] expected to fail tests/test_a.py:9: known
		tests/test_a.py:11 [test_xpass] expected to fail
		tests/test_a.py:13 [test_strict] failed tests/test_a.py:13: [XPASS(strict)] strict
		tests/test_a.py:20 [test_setup] failed tests/test_a.py:15: OSError: no setup
		tests/test_a.py:21 [test_teardown] failed tests/test_a.py:19: OSError: no teardown
		tests/test_a.py:24 [TestGroup > test_cases > 1] passed
		tests/test_a.py:24 [TestGroup > test_cases > AC-2::[x]] skipped tests/test_a.py:23: two
		tests/test_a.py:26 [Old > test_async] failed tests/test_a.py:26: AssertionError: 1 != 2
		tests/test_a.py:28 [test_twice] passed
		tests/test_import.py [] broken tests/test_import.py:2: ModuleNotFoundError: No module named 'nowhere'
		tests/test_skipped.py:4 [TestIt > test_one] skipped tests/test_skipped.py:2: whole file
		tests/test_syntax.py [] broken tests/test_syntax.py:2: SyntaxError: invalid syntax
		tests/test_z.py:2 [test_exits] failed tests/test_z.py:2: the runner ended while this test was running`)
}

func TestPytestBrokenConftest(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- conftest.py --\nx = 1\nraise OSError('no')\n-- test_a.py --\ndef test_a(): pass\n")
	p.record("pytest").expect(t, 4, "conftest.py [] broken conftest.py:2: OSError: no")
}

func TestPytestCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- Makefile --\ntest:\n\tcd sub && pytest -q >out.txt\n-- sub/test_a.py --\ndef test_a(): pass\n")
	// This environment shares nothing with the system but a link to pytest's folder.
	venv := p.bare(pytestPython + ` -m venv --without-pip .venv && ` + pytestPython +
		` -c 'import pytest; print(pytest.__path__[0] + "/..")' > "$(echo .venv/lib/*/site-packages)/pytest.pth"`)
	require.Zero(t, venv.code, venv.output)
	for _, script := range []string{
		"make test",
		"PYTHONPATH=src pytest --junitxml=own.xml && grep -q test_a own.xml",
		"PYTHONPATH=src " + pytestPython + " -m pytest --rootdir=.venv sub",
		"PYTHONPATH=src .venv/bin/python -m pytest sub",
		"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -W error",
		"pytest -k nothing; pytest",
	} {
		p.record(script).expect(t, 0, "sub/test_a.py:1 [test_a] passed")
	}
	p.record("pytest --collect-only && pytest --setup-only").expect(t, 0, "")
	const userSite = `python3 -c 'import os, site; print(site.getusersitepackages(), os.environ.get("PYTHONUSERBASE"))'`
	assert.Equal(t, p.bare(userSite).output, p.record(userSite).output)

	outside := filepath.Join(t.TempDir(), "venv")
	require.NoError(t, os.Rename(filepath.Join(p.root, ".venv"), outside))
	p.env = append(p.env, "PATH="+outside+"/bin:"+os.Getenv("PATH"))
	p.record("PYTHONPATH=src python -m pytest").expect(t, 0, "sub/test_a.py:1 [test_a] passed")
}

func TestPytestOnly(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- test_a.py --\ndef test_one(): pass\ndef test_two(): assert False\n")
	p.only = p.record("pytest").outcomes[:1]
	p.record("pytest").expect(t, 0, "test_a.py:1 [test_one] passed")
}
