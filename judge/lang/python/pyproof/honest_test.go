package pyproof_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/sandbox"
)

const (
	proven   = evidence.StateProven
	hollow   = evidence.StateHollow
	unproven = evidence.StateUnproven
	plain    = "def TEST():\n    assert MOD.fee(2000) == 700\n"
)

func allProven(stories ...story) []story {
	for i := range stories {
		stories[i].want = proven
	}
	return stories
}

func TestHonestTestsAreProven(t *testing.T) {
	t.Parallel()
	newProject(t, "pytest", map[string]string{"tests/helpers.py": "def same(a, b):\n    assert a == b\n"}, allProven(
		story{name: "plain", test: plain, evidence: "fails when m1.py:3 returns another value"},
		story{name: "parameters", test: `
class TestFee:
    @pytest.mark.parametrize("grams, cents", [(1, 400), (2000, 700)], ids=["a::b", "[é]"])
    def TEST(self, grams, cents):
        assert MOD.fee(grams) == cents
`},
		story{name: "helper", test: "from helpers import same\ndef TEST():\n    same(MOD.fee(1), 400)\n"},
		story{name: "pytest.fail", test: "def TEST():\n    if MOD.fee(1) != 400:\n        pytest.fail('wrong')\n"},
		story{name: "raises", code: "def fee(grams):\n    raise ValueError(grams)\n", evidence: "does not throw",
			test: "def TEST():\n    with pytest.raises(ValueError):\n        MOD.fee(1)\n"},
		story{name: "unittest", test: `
class Fees(unittest.TestCase):
    def TEST(self):
        for grams in (1, 2):
            with self.subTest(grams=grams):
                self.assertEqual(MOD.fee(grams), 400)
`},
		story{name: "async", code: "async def fee(): return 400\n", test: `
class Fees(unittest.IsolatedAsyncioTestCase):
    async def TEST(self):
        self.assertEqual(await MOD.fee(), 400)
`},
		story{name: "mock's expectation", code: "def notify(mailer):\n    mailer.send()\n", evidence: "is dropped", test: `
from unittest import mock
def TEST():
    mailer = mock.Mock()
    MOD.notify(mailer)
    mailer.send.assert_called_once()
`},
		story{name: "server in a thread", code: "def app(environ, start):\n    start('200 OK', [])\n    return [b'paid']\n", test: `
import http.client, threading, wsgiref.simple_server
def TEST():
    server = wsgiref.simple_server.make_server("127.0.0.1", 0, MOD.app)
    threading.Thread(target=server.handle_request).start()
    client = http.client.HTTPConnection("127.0.0.1", server.server_port)
    client.request("GET", "/")
    assert client.getresponse().read() == b"paid"
`},
		story{name: "fixtures", test: `
@pytest.fixture(scope="session")
def cents():
    return MOD.fee(1)
def TEST(cents, tmp_path, capfd):
    assert not list(tmp_path.iterdir())
    (tmp_path / "note").touch()
    print(cents)
    assert capfd.readouterr().out == "400\n"
`},
		story{name: "endless loop", code: "def count(n):\n    while n:\n        n -= 1\n    return [n]\n", test: "def TEST():\n    assert MOD.count(3) == [0]\n"},
		story{name: "script", code: "def main():\n    print('paid')\nif __name__ == '__main__':\n    main()\n",
			test: "import runpy\ndef TEST(capsys):\n    runpy.run_path(MOD.__file__, run_name='__main__')\n    assert 'paid' in capsys.readouterr().out\n"},
		story{name: "object", code: "def same(parcel):\n    return parcel\n", test: `
import dataclasses
@dataclasses.dataclass(frozen=True)
class Parcel:
    grams: int
def TEST():
    assert MOD.same(Parcel(5)).grams == 5
`},
	)...).check(t, nil)
}

func TestOneChangedLineIsEnough(t *testing.T) {
	t.Parallel()
	newProject(t, "pytest", nil, allProven(
		story{name: "constant", base: "RATE = 1\ndef fee(): return RATE\n", code: "RATE = 2\ndef fee(): return RATE\n",
			test: "def TEST():\n    assert MOD.fee() == 2\n", evidence: "m1.py:1 has another value"},
		story{name: "row", base: "FEES = {\n    'a': 1,\n}\n", code: "FEES = {\n    'a': 1,\n    'b': 2,\n}\n",
			test: "def TEST():\n    assert MOD.FEES['b'] == 2\n", evidence: "m2.py:3"},
		story{name: "default", base: "def fee(n=1):\n    return n\n", code: "def fee(n=2):\n    return n\n",
			test: "def TEST():\n    assert MOD.fee() == 2\n", evidence: "m3.py:1"},
		story{name: "decorator", base: "def twice(f): return lambda: 2 * f()\ndef fee(): return 1\n",
			code: "def twice(f): return lambda: 2 * f()\n@twice\ndef fee(): return 1\n",
			test: "def TEST():\n    assert MOD.fee() == 2\n", evidence: "m4.py:2 is dropped"},
		story{name: "signature", base: "def put(box):\n    for n in (1, 2):\n        box.append(n)\n", code: "def fill(box):\n    for n in (1, 2):\n        box.append(n)\n",
			test: "def TEST():\n    box = []\n    MOD.fill(box)\n    assert box\n", evidence: "m5.py:1 has its body emptied"},
		story{name: "except", base: "def fee(n):\n    try:\n        return int(n)\n    except KeyError:\n        return 0\n",
			code: "def fee(n):\n    try:\n        return int(n)\n    except ValueError:\n        return 0\n",
			test: "def TEST():\n    assert MOD.fee('x') == 0\n", evidence: "m6.py:4"},
		story{name: "factory at import", code: "def make():\n    return {'limit': 5}\napp = make()\n", test: "def TEST():\n    assert MOD.app['limit'] == 5\n"},
		story{name: "parameters computed at import", test: "@pytest.mark.parametrize('cents', [MOD.fee(1)], ids=['light'])\ndef TEST(cents):\n    assert cents == 400\n"},
		story{name: "cached at import", code: "def rate():\n    return 5\nRATE = rate()\n", test: "def TEST():\n    MOD.rate()\n    assert MOD.RATE == 5\n", evidence: "m9.py:2"},
		story{name: "boundary", base: "def free(n):\n    return n > 5\n", code: "def free(n):\n    return n >= 5\n", test: "def TEST():\n    assert MOD.free(5)\n"},
		story{name: "base class", base: "class Heavy(Exception):\n    code = 4\n", code: "class Heavy(ValueError):\n    code = 4\n",
			test: "def TEST():\n    assert issubclass(MOD.Heavy, ValueError)\n", evidence: "fails an assertion on the base"},
		story{name: "separate process", base: "print(1)\n", code: "print(2)\n", evidence: "fails an assertion on the base",
			test: "import subprocess\ndef TEST():\n    assert subprocess.check_output([sys.executable, MOD.__file__]) == b'2\\n'\n"},
	)...).check(t, nil)
}

func TestAConstantAmongManyIsFound(t *testing.T) {
	t.Parallel()
	const many = "A = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]\n"
	newProject(t, "pytest", nil,
		story{name: "through another constant", code: many + "RATE = 2\nclass Fee:\n    rate = RATE\n", test: "def TEST():\n    assert MOD.Fee.rate == 2\n", want: proven},
		story{name: "registered", code: many + "ALL = []\ndef add(f):\n    ALL.append(f)\n@add\ndef fee(): pass\n", test: "def TEST():\n    assert len(MOD.ALL) == 1\n", want: proven},
		story{name: "only imported", code: many, test: "def TEST():\n    assert MOD\n", want: hollow},
	).check(t, nil)
}

func TestStateFromImportsGetsAColdStart(t *testing.T) {
	t.Parallel()
	newProject(t, "pytest", nil, story{name: "file used up", want: proven, test: `
import tempfile
orders = tempfile.TemporaryFile("w+")
def TEST():
    orders.write(str(MOD.fee(1)))
    orders.seek(0)
    assert orders.read() == "400"
`}).check(t, nil)
	newProject(t, "pytest", nil, story{name: "thread", want: proven, test: `
import queue, threading
asked, answered = queue.Queue(), queue.Queue()
threading.Thread(target=lambda: answered.put(MOD.fee(asked.get())), daemon=True).start()
def TEST():
    asked.put(1)
    assert answered.get() == 400
`}).check(t, nil)
}

func TestAnInstalledCopyIsBrokenToo(t *testing.T) {
	t.Parallel()
	newProject(t, "mkdir -p lib && cp -r src/shop lib && pytest -o pythonpath=lib --import-mode=importlib -x && pytest --collect-only", nil,
		story{name: "copy", test: plain, want: proven, evidence: "m1.py:3"}).check(t, nil)
}

func TestCodeLoadedBeforeTheHookIsNeverCalledHollow(t *testing.T) {
	t.Parallel()
	newProject(t, "PYTHONPATH=src pytest -p shop.m1", nil,
		story{name: "plugin", base: "def fee(grams): return 1\n", test: plain, want: proven, evidence: "on the base"}).check(t, nil)
}

func TestTestFirstShowsRedInTheSandbox(t *testing.T) {
	t.Parallel()
	p := newProject(t, "pytest", nil, allProven(
		story{name: "changed", base: "def fee(grams): return 1\n", test: plain, evidence: "fails an assertion on the base"},
		story{name: "new module", test: plain, evidence: "does not build or load on the base"},
		story{name: "new function", base: "\n", test: plain, evidence: "crashes on the base"},
	)...)
	p.Replace("lattice/specs/fees/spec.md", "execution_mode: plan", "execution_mode: tdd")
	box, err := sandbox.NewBubblewrap(t.Context(), sandbox.Config{}, sandbox.Dirs{Cache: filepath.Join(t.TempDir(), "cache")})
	require.NoError(t, err)
	for _, row := range p.check(t, box).Criteria {
		assert.Equal(t, evidence.FromMutant, row.Evidence[0].Source)
	}
}
