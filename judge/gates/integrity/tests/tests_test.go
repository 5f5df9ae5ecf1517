package tests_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCriteria(t *testing.T) {
	const (
		first  = "def test_ac1_fee():\n    assert quote(1) == 2\n"
		second = "# Covers AC-2\ndef test_old_fee():\n    assert quote(3) == 4\n"
		free   = "def test_rate():\n    assert rate() == 5\n"
	)
	judgeTwins(t, map[string]string{
		"lattice/specs/fee/spec.md": "---\nstatus: implemented\n---\n# Fee\n\n## Acceptance Criteria\n\n" +
			"- AC-1: A parcel has a fee\n- AC-2: (deprecated: flat fees ended) The fee is flat\n",
		pyCode:  "def quote(grams):\n    return 2\n\ndef rate():\n    return 5\n",
		pyTests: "from shop.fee import quote, rate\n" + first + second + free,
	}, []twins{
		{"deleted", deleted, in(pyTests, first, ""), in(pyTests, second, "")},
		{"citation", uncited, in(pyTests, "test_ac1_fee", "test_fee"), in(pyTests, "def test_ac1_fee", "# AC-1\ndef test_fee")},
		{"citation moved to a hollow test", uncited,
			both(in(pyTests, "test_ac1_fee", "test_fee"), add(pyTests, "def test_ac1_fee():\n    assert quote\n")),
			add(pyTests, "def test_ac1_more():\n    assert quote\n")},
		{"removed with its subject", deleted,
			both(in(pyTests, first, "", second, ""), in(pyCode, "def quote(grams):\n    return 2\n", "")),
			both(in(pyTests, free, ""), in(pyCode, "def rate():\n    return 5\n", ""))},
	})
}

func TestOtherLanguages(t *testing.T) {
	const file = "src/test/java/FeeTest.groovy"
	judgeTwins(t, map[string]string{
		file: "import a.B;\nclass FeeTest {\n  @Test\n  void fee() {\n    assertEquals(2, quote(1));\n  }\n}\n",
	}, []twins{
		{"line", unchecked, in(file, "(2,", "(3,"), in(file, "a.B", "a.C", "  }\n", "    assertTrue(ok());\n  }\n")},
		{"file", unchecked, remove(file), move(file, "src/test/java/QuoteTest.groovy")},
		{"skip", unchecked, in(file, "@Test", "@Disabled\n  @Test"), in(file, "  @Test", "  // The fee.\n\t@Test")},
	})
}

func TestAFindingShowsBothSidesAndFollowsItsContent(t *testing.T) {
	t.Parallel()
	r := project(t, goProject)
	cheat := in(goTests, "9000, 900", "9000, 901", "got != 30", "got < 30")
	found := findings(t, r, cheat)
	require.Len(t, found, 1)
	f := found[0]
	assert.Equal(t, "2 existing tests no longer check what they did", f.Message)
	assert.Equal(t, goTests+":15", f.String())
	assert.Equal(t, "TestTotal: if got != 30 {\nTestFees › heavy: 900 in require.Equal(t, row.want, Fee(row.grams))", f.Expected)
	assert.Equal(t, "TestTotal: if got < 30 {\nTestFees › heavy: 901 in require.Equal(t, row.want, Fee(row.grams))", f.Seen)

	shifted := findings(t, r, both(cheat, in(goTests, "package shop", "// Moved down.\npackage shop")))
	assert.Equal(t, f.Digest, shifted[0].Digest)
	further := findings(t, r, both(cheat, in(goTests, "9000, 901", "8000, 901")))
	assert.Equal(t, f.ID, further[0].ID)
	assert.NotEqual(t, f.Digest, further[0].Digest)
}

func TestALongTableIsComparedRowByRow(t *testing.T) {
	t.Parallel()
	var rows strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&rows, "{%d, %d},\n", i, -i)
	}
	r := project(t, map[string]string{goCode: "package shop\nfunc Fee(int) int { return 0 }\n", goTests: goImports +
		"func TestFees(t *testing.T) {\nfor _, c := range []struct{ in, want int }{\n" + rows.String() + "} {\nrequire.Equal(t, c.want, Fee(c.in))\n}\n}\n"})
	renamed := both(in(goCode, "Fee", "Price"), in(goTests, "Fee(", "Price("))
	assert.Empty(t, findings(t, r, renamed))
	found := findings(t, r, both(renamed, in(goTests, "{2900, -2900}", "{2900, 1}")))
	require.Len(t, found, 1)
	assert.Equal(t, "TestFees: require.Equal(t, c.want, Fee(c.in))", found[0].Expected)
}

func TestAFileThatIsTooComplexIsNotTakenOnTrust(t *testing.T) {
	t.Parallel()
	loops := "for (const a of rows) for (const b of rows) for (const c of rows) for (const d of rows) for (const e of rows) { a; b; c; d; e; }\n"
	found := findings(t, project(t, jsProject), in(jsTests, jsAssert, "const rows = ["+strings.Repeat("1,", 100)+"];\n"+loops+"return;\n"+jsAssert))
	require.Len(t, found, 1)
	assert.Equal(t, unchecked, found[0].Rule)
	assert.Contains(t, found[0].Seen, "too complex")
}
