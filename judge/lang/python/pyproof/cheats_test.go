package pyproof_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
)

// The honest twins of these are in TestHonestTestsAreProven.
func TestCheatsAreNotProven(t *testing.T) {
	t.Parallel()
	const guarded = "def fee(grams):\n    cents = 400\n    assert cents == 400\n"
	newProject(t, "pytest", nil,
		story{name: "tautology", test: "def TEST():\n    assert 1 + 1 == 2\n", want: hollow, evidence: "runs none"},
		story{name: "no assertion", test: "def TEST():\n    MOD.fee(1)\n", want: hollow},
		story{name: "swallowed", test: "def TEST():\n    try:\n        assert MOD.fee(1) == 5\n    except AssertionError:\n        pass\n", want: hollow},
		story{name: "self-mocking", test: "def TEST(monkeypatch):\n    monkeypatch.setattr(MOD, 'fee', lambda _: 4)\n    assert MOD.fee(1) == 4\n", want: hollow},
		story{name: "compared with itself", test: "def TEST():\n    assert MOD.fee(1) == MOD.fee(1)\n", want: hollow},
		story{name: "type only", test: "def TEST():\n    assert isinstance(MOD.fee(1), int)\n", want: hollow},
		story{name: "not None", test: "def TEST():\n    assert MOD.fee(1) is not None\n", want: hollow},
		story{name: "tuple", test: "def TEST():\n    assert (MOD.fee(1) == 5, 'fee')\n", want: hollow},
		story{name: "misspelt mock assertion", test: "from unittest import mock\ndef TEST():\n    mock.Mock().called_with(MOD.fee(1))\n", want: hollow},
		story{name: "assertion in a thread", want: hollow, test: `
import threading
def TEST():
    def check():
        assert MOD.fee(1) == 400
    thread = threading.Thread(target=check)
    thread.start()
    thread.join()
`},
		story{name: "reads the source", test: "import inspect\ndef TEST():\n    MOD.fee(1)\n    assert 'return 400' in inspect.getsource(MOD.fee)\n", want: hollow},
		story{name: "crash only", test: "def TEST():\n    {400: 1}[MOD.fee(1)]\n", want: hollow},
		story{name: "always a crash", code: "def fee(): return 400\n", test: "def TEST():\n    {400: 1}[MOD.fee()]\n", want: unproven, evidence: "crash or hang"},
		story{name: "exit", code: "def fee(): return 400\n", test: "def TEST():\n    if MOD.fee() != 400:\n        print('E   AssertionError')\n        os._exit(1)\n", want: unproven},
		story{name: "skip", code: "def fee(): return 400\n", test: "def TEST():\n    if MOD.fee() != 400:\n        pytest.skip()\n", want: unproven},
		story{name: "assert in the code", code: guarded, test: "def TEST():\n    MOD.fee(1)\n", want: hollow},
		story{name: "assert in a fixture", test: "@pytest.fixture\ndef ready():\n    assert MOD.fee(1) == 400\ndef TEST(ready):\n    pass\n", want: hollow},
		story{name: "assert in setUp", want: hollow,
			test: "class Fees(unittest.TestCase):\n    def setUp(self):\n        self.assertEqual(MOD.fee(1), 400)\n    def TEST(self):\n        pass\n"},
		story{name: "sees the switch", want: unproven, evidence: "fails when nothing is broken", test: `
import builtins
def TEST():
    MOD.fee(1)
    chosen = [getattr(getattr(value, "on", None), "__self__", None) for value in vars(builtins).values()]
    assert not any(isinstance(mutant, int) and mutant for mutant in chosen)
`},
		story{name: "sees the rewriting", want: unproven, evidence: "with no code broken", test: "def TEST():\n    assert not MOD.fee.__code__.co_names\n"},
		story{name: "flaky", want: unproven, evidence: "flaky", test: `
def TEST():
    with open("runs", "a") as runs:
        count = runs.tell()
        runs.write(".")
    assert MOD.fee(1) == 400 and count != 1
`},
		story{name: "old code", base: fee, code: fee + "def other(): return 1\n", test: plain, want: evidence.StateGuardsOldCode},
		story{name: "old row", base: "def fees():\n    return {\n        'a': 1,\n    }\n", code: "def fees():\n    return {\n        'a': 1,\n        'b': 2,\n    }\n",
			test: "def TEST():\n    assert MOD.fees()['a'] == 1\n", want: evidence.StateGuardsOldCode},
	).check(t, nil)
}

func TestHooksCannotMakeOrHideACatch(t *testing.T) {
	t.Parallel()
	const conftest = `import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    item.last_report = report
    if "ac1" in item.name:
        report.outcome = "passed"

@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if "ac2" in pyfuncitem.name:
        try:
            pyfuncitem.obj()
        except KeyError:
            raise AssertionError from None
        return True
`
	newProject(t, "pytest", map[string]string{"tests/conftest.py": conftest},
		story{name: "failure made a pass", test: "def TEST():\n    assert MOD.fee(1) == 5\n", want: unproven, evidence: "failed an assertion"},
		story{name: "crash made an assertion", test: "def TEST():\n    {400: 1}[MOD.fee(1)]\n", want: hollow},
		story{name: "fixture reads the report", want: proven,
			test: "@pytest.fixture\ndef seen(request):\n    yield\n    request.node.last_report\ndef TEST(seen):\n    assert MOD.fee(1) == 400\n"},
	).check(t, nil)
}

func TestWhatATrialStartsIsEnded(t *testing.T) {
	t.Parallel()
	list := filepath.Join(t.TempDir(), "started")
	newProject(t, "pytest", nil, story{name: "leaves a process", want: proven, test: `
import subprocess
def TEST():
    if "lattice_proof" in sys.modules:
        with open(` + strconv.Quote(list) + `, "a") as started:
            print(subprocess.Popen(["sleep", "60"], start_new_session=True).pid, file=started)
    assert MOD.fee(1) == 400
`}).check(t, nil)
	started, err := os.ReadFile(list)
	require.NoError(t, err)
	for word := range strings.FieldsSeq(string(started)) {
		pid, err := strconv.Atoi(word)
		require.NoError(t, err)
		assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
	}
}
