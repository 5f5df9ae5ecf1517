package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnittestStatuses(t *testing.T) {
	t.Parallel()
	newProject(t, `
-- base.py --
class Contract:
    def test_inherited(self): pass
-- test_a.py --
import unittest
from base import Contract
class Cart(Contract, unittest.TestCase):
    def test_pass(self): print("test_never (test_a.Cart) ... ok")
    def test_fail(self):
        self.assertEqual(1, 2)
    @unittest.skip("later")
    def test_skip(self): pass
    @unittest.expectedFailure
    def test_known(self): assert False
    @unittest.expectedFailure
    def test_fixed(self): pass
    def test_rows(self):
        for n in range(3):
            with self.subTest(n=n):
                if n == 2: self.skipTest("two")
                self.assertFalse(n)
    def test_cleanup(self): self.addCleanup(lambda: 1 / 0)
    def test_nested(self):
        unittest.TestSuite([Cart("test_fail"), Cart("test_pass")]).run(unittest.TestResult())
class Before(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no set-up")
    def test_one(self): pass
class After(unittest.TestCase):
    @classmethod
    def tearDownClass(cls): raise OSError("no teardown")
    def test_one(self): pass
-- test_import.py --
import os
import nowhere
-- test_module.py --
import unittest
def setUpModule(): raise unittest.SkipTest("no database")
class It(unittest.TestCase):
    def test_one(self): pass
-- test_skipped.py --
import unittest
raise unittest.SkipTest("whole file")
class It(unittest.TestCase):
    def test_one(self): pass
-- test_z.py --
import os, unittest
class It(unittest.TestCase):
    def test_exits(self): os._exit(0)
`).record("python3 -m unittest").expect(t, 0, `
		test_a.py<base.py:2 [Cart > test_inherited] passed
		test_a.py:4 [Cart > test_pass] passed
		test_a.py:5 [Cart > test_fail] failed test_a.py:6: AssertionError: 1 != 2
		test_a.py:8 [Cart > test_skip] skipped test_a.py:8: later
		test_a.py:10 [Cart > test_known] expected to fail
		test_a.py:12 [Cart > test_fixed] failed test_a.py:12: it passed, though it was expected to fail
		test_a.py:13 [Cart > test_rows > {'n': 0}] passed
		test_a.py:13 [Cart > test_rows > {'n': 1}] failed test_a.py:17: AssertionError: 1 is not false
		test_a.py:13 [Cart > test_rows > {'n': 2}] skipped test_a.py:13: two
		test_a.py:18 [Cart > test_cleanup] failed test_a.py:18: ZeroDivisionError: division by zero
		test_a.py:19 [Cart > test_nested] passed
		test_a.py:24 [Before > test_one] failed test_a.py:23: OSError: no set-up
		test_a.py:28 [After > test_one] failed test_a.py:27: OSError: no teardown
		test_import.py [] broken test_import.py:2: ModuleNotFoundError: No module named 'nowhere'
		test_module.py:4 [It > test_one] skipped test_module.py:4: no database
		test_skipped.py:4 [It > test_one] skipped test_skipped.py:4: whole file
		test_z.py:3 [It > test_exits] failed test_z.py:3: the runner ended while this test was running`)
}

func TestUnittestCommands(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- api/test_a.py --
import unittest
class It(unittest.TestCase):
    def test_a(self): pass
if __name__ == "__main__": unittest.main()
-- own/sitecustomize.py --
print("customized")
`)
	require.Zero(t, p.bare(pytestPython+" -m venv --without-pip .venv").code)
	for _, script := range []string{
		"cd api && " + pytestPython + " test_a.py >/dev/null 2>&1",
		"PYTHONPATH=api " + pytestPython + " -m unittest -b test_a.It.test_a",
		"PYTHONPATH=src .venv/bin/python -m unittest discover -s api",
		"PYTHONPATH=$PYTHONPATH:own " + pytestPython + " -s api/test_a.py | grep -q customized",
		"pytest --junitxml=own.xml",
	} {
		p.record(script).expect(t, 0, "api/test_a.py:3 [It > test_a] passed")
	}
}

func TestUnittestOnly(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- test_a.py --\nimport unittest\nclass It(unittest.TestCase):\n def test_one(self): pass\n def test_two(self): assert False\n")
	p.only = p.record("python3 -m unittest").outcomes[:1]
	p.record("python3 -m unittest").expect(t, 0, "test_a.py:3 [It > test_one] passed")
}
