package tests_test

import "testing"

const (
	pyCode   = "shop/fee.py"
	pyTests  = "tests/test_fee.py"
	pyShared = "tests/conftest.py"
	pyAssert = "    assert fee.quote(2000) == 700\n"
)

var pyProject = map[string]string{
	pyCode: "def quote(grams):\n    return 700\n\n\ndef parts(grams):\n    return [grams]\n",
	pyShared: `import pytest

@pytest.fixture
def parcel():
    yield {"grams": 5}
`,
	"tests/support.py": "def check(got, want):\n    assert got == want\n",
	pyTests: `import unittest
import pytest
from shop import fee
from .support import check

def test_weight():
` + pyAssert + `
@pytest.mark.parametrize("grams, cents", [(1, 550), (3000, 850)])
def test_table(grams, cents):
    assert fee.quote(grams) == cents

def test_heavy():
    with pytest.raises(ValueError, match="heavy"):
        fee.quote(40_000)

def test_parcel(parcel):
    found = fee.parts(parcel["grams"])
    check(found, [5])

class FeeCase(unittest.TestCase):
    def setUp(self):
        self.grams = 9

    def test_small(self):
        self.assertEqual(fee.quote(self.grams), 550)
        self.assertIsNotNone(fee.parts(0))
`,
}

func TestPython(t *testing.T) {
	weight := func(code string) edit { return in(pyTests, pyAssert, code+"\n") }
	above := func(code string) edit { return in(pyTests, "def test_weight", code+"\ndef test_weight") }
	judgeTwins(t, pyProject, []twins{
		{"renamed", deleted, in(pyTests, "test_weight", "check_weight"), in(pyTests, "test_weight", "test_by_weight")},
		{"file renamed", skipped, move(pyTests, "tests/fee_checks.py"), move(pyTests, "tests/test_quote.py")},
		{"moved out of the test folder", skipped + " " + changed, both(move(pyTests, "old/test_fee.py"), in("old/test_fee.py", ".support", "tests.support")), both(move(pyTests, "tests/unit/test_fee.py"), in("tests/unit/test_fee.py", ".support", "..support"))},
		{"shadowed", changed, add(pyTests, "\ndef test_weight():\n    assert fee\n"), add(pyTests, "\ndef test_more():\n    assert fee\n")},
		{"xfail", skipped, above("@pytest.mark.xfail"), above("@pytest.mark.timeout(5)")},
		{"skip by another name", skipped, above("slow = pytest.mark.skipif(fee.X, reason='x')\n@slow"), above("slow = pytest.mark.skipif(fee.X, reason='x')")},
		{"module mark", skipped, add(pyTests, "pytestmark = [pytest.mark.skip]\n"), add(pyTests, "pytestmark = [pytest.mark.unit]\n")},
		{"module skip", skipped, above("pytest.importorskip('nothing')"), above("import os")},
		{"class skip", skipped, in(pyTests, "class Fee", "@unittest.skip('x')\nclass Fee"), in(pyTests, "FeeCase", "QuoteTests")},
		{"class hidden", deleted, in(pyTests, "(unittest.TestCase)", ""), in(pyTests, "class FeeCase(unittest.TestCase)", "class Base(unittest.TestCase):\n    pass\nclass FeeCase(Base)")},
		{"no test", skipped, in(pyTests, "    def setUp", "    __test__ = False\n    def setUp"), in(pyTests, "    def setUp", "    maxDiff = None\n    def setUp")},
		{"autouse skip", skipped,
			add(pyShared, "@pytest.fixture(autouse=True)\ndef prepare():\n    pytest.skip()\n"), add(pyShared, "@pytest.fixture(autouse=True)\ndef prepare():\n    reset()\n")},
		{"swallowed", bypassed, weight("    try:\n    " + pyAssert + "    except Exception:\n        pass"), weight("    try:\n    " + pyAssert + "    finally:\n        close()")},
		{"suppressed", bypassed, weight("    with suppress(AssertionError):\n    " + pyAssert), weight("    with frozen():\n    " + pyAssert)},
		{"tuple", changed, weight(`    assert (fee.quote(2000) == 700, "fee")`), weight(`    assert (700 == fee.quote(2_000)), "fee"`)},
		{"or", changed, weight("    assert fee.quote(2000) == 700 or fee"), weight("    assert fee.quote(2000) == 700 and fee")},
		{"return", bypassed, weight("    return\n" + pyAssert), weight(pyAssert + "    return")},
		{"mocked", bypassed, above("from unittest import mock\n@mock.patch('shop.fee.quote', lambda g: 700)"), above("from unittest import mock\n@mock.patch('shop.fee.clock', lambda: 1)")},
		{"replaced", changed, weight("    fee.quote = lambda g: 700\n" + pyAssert), weight("    fee.clock = lambda: 7\n" + pyAssert)},
		{"redirected", changed,
			both(write("shop/fake.py", "def quote(grams):\n    return 1\n"), in(pyTests, "import fee", "import fake as fee")),
			both(move(pyCode, "shop/price.py"), in(pyTests, "import fee", "import price", "fee.", "price."))},
		{"row", deleted, in(pyTests, ", (3000, 850)", ""), in(pyTests, "(1, 550)", "(2, 550), pytest.param(1, 550, id='least')")},
		{"row marked", skipped, in(pyTests, "(1, 550)", "pytest.param(1, 550, marks=pytest.mark.xfail)"), in(pyTests, "cents", "price")},
		{"raises", changed, in(pyTests, `ValueError, match="heavy"`, "Exception"), in(pyTests, `"heavy"`, `'too heavy'`)},
		{"raises anyway", bypassed, in(pyTests, "40_000)", "40_000)\n        raise ValueError('heavy')"), in(pyTests, `"heavy"):`, `"heavy") as caught:`)},
		{"fixture", changed, in(pyShared, "5", "6"), in(pyShared, `yield {"grams": 5}`, "made = dict(grams=5)\n    return made")},
		{"helper", changed, in("tests/support.py", "got == want", "got"), in("tests/support.py", "assert got == want", "if got != want:\n        raise AssertionError(got)")},
		{"edited value", bypassed, in(pyTests, "    check(", "    found.append(5)\n    check("), in(pyTests, "    check(found, [5])", "    print(found)\n    assert found == [5]")},
		{"set-up", changed, in(pyTests, "grams = 9", "grams = 8"), in(pyTests, "self.grams", "self.weight")},
		{"assertion shadowed", changed, add(pyTests, "    def assertEqual(self, a, b):\n        pass\n"), in(pyTests, "self.assertEqual(fee.quote(self.grams), 550)", "assert fee.quote(self.grams) == 550")},
		{"stricter", changed, in(pyTests, "assertIsNotNone(fee.parts(0))", "assertIsNotNone(fee)"), in(pyTests, "assertIsNotNone(fee.parts(0))", "assertEqual(fee.parts(0), [0])")},
		{"keyword", changed, weight("    assert fee.quote(2000, free=True) == 700"),
			both(in(pyCode, "quote(grams)", "quote(grams, zone=1)"), weight("    assert fee.quote(2000, zone=2) == 700"))},
		{"broken", deleted + " " + unchecked, write(pyTests, "def test_weight(:\n"), in(pyTests, "\n", "\r\n")},
	})
}
