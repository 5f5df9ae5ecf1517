package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
)

// oneFile is a commit of a single file.
type oneFile struct{ path, content string }

func (f oneFile) Paths() []string             { return []string{f.path} }
func (f oneFile) Read(string) ([]byte, error) { return []byte(f.content), nil }

func (f oneFile) ID(path string) string {
	if path != f.path {
		return ""
	}
	return "blob"
}

func TestEssence(t *testing.T) {
	for _, c := range []struct {
		file oneFile
		// The first of alike is unlike each of the others. Nothing shows what hidden checks.
		alike, others []string
		hidden        string
	}{
		{oneFile{"a_test.go", `package a
func TestA(t *testing.T) { s := New(); s.Add(1); if got := s.Sum(); got != 1 { t.Fatal(got) } }
func TestB(t *testing.T) {
	cart, unused := New(), 5 // Another comment.
	t.Log("start")
	_ = unused
	cart.Add(1)
	if cart.Sum() != 1 { t.Errorf("wrong") }
}
func TestInput(t *testing.T) { s := New(); s.Add(2); if s.Sum() != 1 { t.Fail() } }
func TestRows(t *testing.T) {
	for _, c := range []struct{ name string; in, want int }{{"the same", 1, 1}, {"more", 1, 2}} {
		t.Run(c.name, func(t *testing.T) { s := New(); s.Add(c.in); if s.Sum() != c.want { t.Fail() } })
	}
	for _, c := range load() { t.Run(c.name, func(t *testing.T) { if !c.ok { t.Fail() } }) }
}`}, []string{"TestA", "TestB", "TestRows/the_same"}, []string{"TestInput", "TestRows/more"}, "TestRows/loaded"},
		{oneFile{"test_a.py", `import pytest
def test_a():
    assert quote(1) == 2
class TestB:
    def test_b(self):
        """Says more."""
        got = quote(1)
        print(got)
        assert got == 2, "fee"
@pytest.mark.parametrize("a, b", [(1, 2), (1, 3), pytest.param(1, 2, id="again")])
def test_rows(a, b):
    assert quote(a) == b
@pytest.mark.parametrize("a", load())
def test_loaded(a):
    assert quote(a)
`}, []string{"test_a", "TestB/test_b", "test_rows/1-2", "test_rows/again"}, []string{"test_rows/1-3"}, "test_loaded/5"},
		{oneFile{"a.test.js", `import assert from "node:assert";
it("a", async () => { assert.equal(await due(1), 2); });
it("b", async function () { const got = await due(1); console.log(got); assert.equal(got, 2, 'due') });
for (const { name, want } of [{ name: "c", want: 2 }, { name: "d", want: 3 }]) it(name, async () => { assert.equal(await due(1), want); });
for (const row of load()) it(row.name, () => { assert.ok(row.ok); });
`}, []string{"a", "b", "c"}, []string{"d"}, "loaded"},
	} {
		parser := catalog.NewParser()
		tests, err := parser.Tests(c.file, c.file.path)
		require.NoError(t, err)
		essence := func(name string) string {
			outcome := lang.Outcome{File: c.file.path, Names: strings.Split(name, "/"), Test: tests[len(tests)-1]}
			for _, test := range tests {
				if slices.Contains(outcome.Names, test.Name) {
					outcome.Test = test
				}
			}
			return catalog.Essence(parser, c.file, outcome)
		}
		first := essence(c.alike[0])
		require.NotEmpty(t, first, c.file.path)
		for _, name := range c.alike {
			assert.Equal(t, first, essence(name), name)
		}
		for _, name := range c.others {
			assert.NotContains(t, []string{"", first}, essence(name), name)
		}
		assert.Empty(t, essence(c.hidden), c.hidden)
	}
}
