package catalog_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

func parse(t *testing.T, file, content string) []*lang.Test {
	t.Helper()
	tests, err := catalog.NewParser().Tests(commit{file: content}, file)
	require.NoError(t, err)
	return tests
}

// outline has a line for each declaration, with a dot for each level of nesting.
func outline(tests []*lang.Test) string {
	var lines []string
	for _, test := range tests {
		line := fmt.Sprintf("%d %s%q", test.Line, strings.Repeat(".", test.Depth()-1), test.Name)
		if test.Group {
			line += " group"
		}
		if test.Comment != "" {
			line += fmt.Sprintf(" comment=%q", test.Comment)
		}
		if test.Cases != nil {
			line += fmt.Sprint(" cases=", test.Cases)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestDeclarations(t *testing.T) {
	for file, c := range map[string]struct{ content, want string }{
		"a_test.go": {`// AC-9: a header
package a

// AC1: pays (in full)
// AC-2 (expired)
func TestPays(t *testing.T) { // @AC-3
	// AC-4
	t.Run("in cash", func(t *testing.T) {
		t.Run("exact", exact)
	})
	// t.Run("gone", func(t *testing.T) {})
	cmd.Run("ls", "-l")
}

// AC-5: gone
// func TestAC5(t *testing.T) {
// 	check(t,
// 		"AC-5")
// }
func TestLive(t *testing.T) {}

/*
func TestAC6(t *testing.T) {
}
*/
// AC-7
func TestBelow(t *testing.T) {}

// AC-8: too far above

func TestTable(t *testing.T) {
	for _, c := range append(shared, row{name: "local"}) { t.Run(c.name, c.run) }
}
var shared = []row{{"AC-1 shared", 1}}
var unused = []row{{"AC-2 unused", 1}}
func TestSuite(t *testing.T) { suite.Run(t, new(Cart)) }
// The cart.
type Cart struct{ suite.Suite }
func (c *Cart) TestAdds() { c.Run("one", func() {}) }
func (c *Cart) SetupTest() {}
func TestMain(m *testing.M) {}
func Testify(t *testing.T) {}
func TestNoRows(t *testing.T) { _ = []string{"AC-1"} }
`, `6 "TestPays" comment="AC1: pays (in full)\nAC-2 (expired)\n@AC-3"
			8 ."in cash" comment="AC-4"
			9 .."exact"
			20 "TestLive"
			27 "TestBelow" comment="AC-7"
			31 "TestTable" cases=[{local 32} {AC-1 shared 34}]
			36 "TestSuite"
			43 "TestNoRows"
			38 ."Cart" group comment="The cart."
			39 .."TestAdds"
			39 ..."one"`},

		"test_a.py": {`# AC-9: a header
def test_first(): pass

# @AC-1
# AC2: pays (in full)
@pytest.mark.slow
# AC-3
async def test_pays():  # AC-4
    """Validates: Requirements 3.1,
    3.2"""
    def test_inner(): pass

# AC-5: gone
# @pytest.mark.skip
# def test_ac5():
#     """AC-5"""
#     assert gone
def test_live(): pass

ROWS = [("AC-6", 1), pytest.param("x", 2, id="AC-7")]
class TestFee:
    "Fees."
    # AC-8
    @pytest.mark.parametrize("name, n", ROWS)
    def test_rows(self, name, n): pass
    # AC-10
    @pytest.mark.parametrize("word", ["data"], ids=["AC-1"])
    def test_ids(self, word): pass
class Helper:
    def build(self): pass
@pytest.fixture
def test_client(): pass
if WINDOWS:
    def test_windows(): pass
'''
def test_quoted(): pass
'''
`, `2 "test_first"
			8 "test_pays" comment="@AC-1\nAC2: pays (in full)\nAC-3\nAC-4\nValidates: Requirements 3.1,\n3.2"
			18 "test_live"
			21 "TestFee" group comment="Fees."
			25 ."test_rows" comment="AC-8" cases=[{AC-6 20} {AC-7 20}]
			28 ."test_ids" comment="AC-10" cases=[{AC-1 27}]
			34 "test_windows"`},

		"a.test.tsx": {strings.ReplaceAll(`/** AC-9: a header */
describe('FR-005 — pay', () => {
  /**
   * AC-1: pays (in full)
   * 验证需求：3.1
   */
  it.only('it\'s ' + "\u00e9", async (): Promise<void> => { render(<Pay />); });
  // AC-2: gone
  // it("AC-2", () => {
  //   expect(1);
  // });
  it.todo(~live~);
});
import { test as check } from "node:test";
check("outer", async (t: Context) => {
  await t.test("inner", inner); // AC-3
  /x/.test("text"); pattern.test("text");
});
const rows = [{ name: "AC-4" }];
for (const row of rows) it(~AC-5: ${row.name}~, () => {});
test.each([["AC-6"]])("row %s", () => {});
test.beforeEach(() => {});
test.describe.skip("later", () => {});
`, "~", "`"), `2 "FR-005 — pay" group
			7 ."it's é" comment="AC-1: pays (in full)\n验证需求：3.1"
			12 ."live"
			15 "outer"
			16 ."inner" comment="AC-3"
			20 "" cases=[{AC-5: ${row.name} 20} {AC-4 19}]
			21 "row %s" cases=[{AC-6 21}]
			23 "later" group`},
	} {
		t.Run(file, func(t *testing.T) {
			tests := parse(t, file, c.content)
			assert.Equal(t, trimLines(c.want), outline(tests))
			assert.Equal(t, tests, parse(t, file, "\ufeff"+strings.ReplaceAll(c.content, "\n", "\r\n")))
			for end := range c.content {
				assert.NotPanics(t, func() { parse(t, file, c.content[:end]) })
			}
		})
	}
}

func TestFingerprints(t *testing.T) {
	for file, c := range map[string]struct {
		original, same string
		changed        []string
	}{
		"a_test.go": {
			"package a\nfunc TestA(t *testing.T) { f(1, rows) }\nvar rows = []int{1}",
			"package a\n\nvar rows = []int{1}\n// Moved.\nfunc TestB(t *testing.T) {\n\tf(1, // one\n\t\trows,\n\t)\n}",
			[]string{
				"package a\nfunc TestA(t *testing.T) { f(2, rows) }\nvar rows = []int{1}",
				"package a\nfunc TestA(t *testing.T) { f(1, rows) }\nvar rows = []int{2}",
			},
		},
		"test_a.py": {
			"def test_a():\n  if x:\n    f('a\\n', 1)\n  g()",
			"\ndef test_b():\n    '''Moved.'''\n    if (x):  # why\n        f(\n\"a\\n\",\n1,\n)\n    g()",
			[]string{
				"def test_a():\n  if x:\n    f('b\\n', 1)\n  g()",
				"def test_a():\n  if x:\n    f('a\\n', 1)\n    g()",
				"@pytest.mark.skip\ndef test_a():\n  if x:\n    f('a\\n', 1)\n  g()",
			},
		},
		"a.test.js": {
			"it('a', t => { f('a', 1) })",
			"\nit(\"b\", (t) => {\n  // why\n  f(\"a\", 1,);\n});",
			[]string{"it('a', t => { f('b', 1) })", "it.skip('a', t => { f('a', 1) })"},
		},
	} {
		original := parse(t, file, c.original)[0].Fingerprint
		assert.Equal(t, original, parse(t, file, c.same)[0].Fingerprint, c.same)
		for _, changed := range c.changed {
			assert.NotEqual(t, original, parse(t, file, changed)[0].Fingerprint, changed)
		}
	}
}

type counted struct {
	commit
	reads atomic.Int32
}

func (c *counted) Read(path string) ([]byte, error) {
	c.reads.Add(1)
	return c.commit.Read(path)
}

func TestEachVersionIsParsedOnce(t *testing.T) {
	parser, src := catalog.NewParser(), &counted{commit: commit{"test_a.py": "def test_a(): pass"}}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			tests, err := parser.Tests(src, "test_a.py")
			assert.NoError(t, err)
			assert.Equal(t, `1 "test_a"`, outline(tests))
		})
	}
	group.Wait()
	assert.EqualValues(t, 1, src.reads.Load())
	tests, err := parser.Tests(commit{"test_a.py": "def test_b(): pass"}, "test_a.py")
	require.NoError(t, err)
	assert.Equal(t, `1 "test_b"`, outline(tests))
}

func TestParserLimits(t *testing.T) {
	nest := func(open, shut string, depth int) string {
		return strings.Repeat(open, depth) + strings.Repeat(shut, depth)
	}
	for file, c := range map[string]struct{ content, want string }{
		"test_a.py": {strings.Repeat(" ", catalog.MaxFileBytes+1), "larger than 4 MiB"},
		"a_test.go": {"package a\nfunc TestA(t *T) {" + nest(`t.Run("a", func(t *T) {`, "})", 70) + "}", "more than 64 deep"},
		"a.test.js": {nest(`describe("a", () => {`, "})", 70), "more than 64 deep"},
		"b.test.js": {nest("[", "]", 6000), "more than 5000 deep"},
	} {
		_, err := catalog.NewParser().Tests(commit{file: c.content}, file)
		assert.ErrorContains(t, err, c.want, file)
	}
}

func BenchmarkParser(b *testing.B) {
	for file, content := range map[string]string{
		"a_test.go": "package a\n" + strings.Repeat("// AC-1: pays\nfunc TestA(t *testing.T) { if f(1) != 2 { t.Fail() } }\n", 1000),
		"test_a.py": strings.Repeat("# AC-1: pays\ndef test_a():\n    assert f(1) == 2\n", 1000),
		"a.test.ts": strings.Repeat("// AC-1: pays\nit('a', () => { assert.equal(f(1), 2); });\n", 1000),
	} {
		b.Run(file, func(b *testing.B) {
			for b.Loop() {
				tests, err := catalog.NewParser().Tests(commit{file: content}, file)
				require.NoError(b, err)
				require.Len(b, tests, 1000)
			}
		})
	}
}
