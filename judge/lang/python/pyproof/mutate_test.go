package pyproof_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
	"lattice/judge/lang/python"
)

func parse(t testing.TB, path, source string) *lang.File {
	t.Helper()
	syntax, err := python.Language.Parse(path, []byte(source), "")
	require.NoError(t, err)
	return &lang.File{Path: path, Content: []byte(source), Syntax: syntax}
}

func rewrite(t testing.TB, source string) (rewritten []byte, mutants []string) {
	t.Helper()
	rewritten, err := python.Language.Proof.Mutate(parse(t, "m.py", source), func(m lang.Mutant) int {
		text := fmt.Sprintf("%d %s", m.Line, m.Mutation)
		if m.Incidental {
			text += " (incidental)"
		}
		mutants = append(mutants, text)
		return len(mutants)
	})
	require.NoError(t, err)
	return rewritten, mutants
}

func TestMutants(t *testing.T) {
	for source, want := range map[string][]string{
		"def f(a): return a < b":                  {"1 returns another value", "1 has its boundary moved"},
		"def f():\n  '''Doc.'''\n  raise E('no')": {"1 has its body emptied", "3 does not throw", "3 has another value (incidental)"},
		"f = lambda: a if b else c":               {"1 returns another value", "1 is negated"},
		"self.logger.info(x)":                     {"1 is dropped (incidental)"},
		"match a:\n  case 1 | 2: pass":            {"2 is dropped"},
		"for a in b: pass":                        {"1 is dropped"},
		"class A:\n  b: List[1] = 2":              {"2 has another value"},
		"os.kill(child, 9)":                       {"1 is dropped"},
		"pid = 4":                                 nil,
		"__all__ = ['a']":                         nil,
		"T = TypeVar('T')":                        nil,
		"if __name__ == '__main__': main()":       nil,
		"@numba.njit\ndef f(): return 1":          nil,
		"def f(): ...":                            nil,
	} {
		_, mutants := rewrite(t, source+"\n")
		assert.Equal(t, want, mutants, source)
	}
}

// awkward prints what rewriting could disturb.
const awkward = `"""Doc."""
from __future__ import annotations
import asyncio, enum, sys
class Loud:
    def __init__(self, v): self.v = v
    def __bool__(self): print("bool", self.v); return bool(self.v)
    def __lt__(self, other): print("lt"); return self
    def __mangled(self): return __class__.__name__
    def name(self): return self.__mangled(), super().__repr__()[:9]
class Colour(enum.Enum):
    RED = 1; BLUE = enum.auto()
def spread(*a, k=-1, **n):
    'Doc.'
    first, *rest = *a, k
    if (m := len(rest)) > 1: return*rest, m
    return[first]
def numbers():
    got = yield 1, 2
    got += yield
    yield from(got, \
        3)
async def later(x):
    await asyncio.sleep(0)
    return [y async for y in x if y] if x else{"a": 1, **{"b": 2}}
if Loud(0) and Loud(1) or Loud(0) < Loud(2): print("no")
elif not Loud(0): print(f"{1 < 2 = }", "a" "b", *[1, 2], *range(2), sep="")
a = b = {}; a["k"] = 1; del b["k"]
for i in 1, 2:
    try: raise KeyError(i) from None
    except KeyError: \
        continue
match a:
    case {} | []:
        print(sys._getframe().f_lineno)
g = numbers()
print(next(g), g.send(1), g.send(2), spread(1, 2, 3), spread(1), spread.__doc__, __doc__, list(Colour), Loud(1).name(),
      asyncio.run(later(None)), sum(x for x in (1, 2) if(x)>=2), (lambda *x: x)(1), 1if a else 2, 1 < 2 < 3)
`

func TestRewrittenCodeBehavesAsBefore(t *testing.T) {
	run := func(source []byte) string {
		const runner = `import builtins, sys
from lattice_proof.switch import Switch
builtins._lattice_switch_ = Switch()
exec(sys.stdin.read())`
		command := exec.Command("python3", "-B", "-W", "ignore", "-c", runner)
		command.Stdin = bytes.NewReader(source)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s\n%s", output, source)
		return string(output)
	}
	source := awkward + "print(" + strings.Repeat("[1, ", 90) + strings.Repeat("]", 90) + ")\n"
	rewritten, mutants := rewrite(t, source)
	assert.Greater(t, len(mutants), 100)
	assert.Equal(t, run([]byte(source)), run(rewritten))
}

func TestUnwantedMutantsLeaveNoTrace(t *testing.T) {
	rewritten, err := python.Language.Proof.Mutate(parse(t, "m.py", awkward), func(lang.Mutant) int { return 0 })
	require.NoError(t, err)
	assert.Equal(t, awkward, string(rewritten))
}

func TestOtherValuesDifferAndKeepTheirType(t *testing.T) {
	const check = `import collections, datetime, decimal, enum, pathlib, types
from lattice_proof.switch import other
for value in [True, 0, 1e300, float("inf"), decimal.Decimal(1), "", "9", "é", b"", [], [None], (), (1, "a"), {1}, {}, {"a": [1]},
              collections.namedtuple("P", "x")(1), enum.Enum("E", "a b").a, datetime.datetime.now(), pathlib.Path("."), types.SimpleNamespace(a=1)]:
    before = repr(value)
    assert other(value) != value and type(other(value)) is type(value) and repr(value) == before, before
assert other("/tmp/a/") == "/tmp/a/_x" and "heavy" not in other("too heavy")`
	output, err := exec.Command("python3", "-B", "-c", check).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestFixturesAndUses(t *testing.T) {
	file := parse(t, "shop/__init__.py", "from .a import b as c\nclass D(E):\n    f: int\n    def g(self):\n        h = 1\n")
	assert.Equal(t, []lang.Declaration{
		{Name: "c", Line: 1, EndLine: 1}, {Name: "D", Line: 2, EndLine: 2}, {Name: "f", Line: 3, EndLine: 3}, {Name: "D", Line: 3, EndLine: 3},
	}, python.Language.Proof.Fixtures(file))
	tests := parse(t, "test_a.py", "def test_a(): b\n@mark(c)\ndef test_d(): e.f\n")
	assert.Equal(t, []string{"mark", "c", "test_d", "e", "f"}, python.Language.Proof.Uses(tests, &lang.Test{Line: 3}))
}

func BenchmarkMutate(b *testing.B) {
	file := parse(b, "m.py", strings.Repeat(awkward, 100))
	b.SetBytes(int64(len(file.Content)))
	for b.Loop() {
		_, err := python.Language.Proof.Mutate(file, func(lang.Mutant) int { return 1 })
		require.NoError(b, err)
	}
}
