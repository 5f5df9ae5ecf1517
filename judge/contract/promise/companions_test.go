package promise_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/contract/contracttest"
	"lattice/judge/contract/promise"
	"lattice/judge/spec"
)

var companions = contracttest.Files{
	"specs/1-cart/contracts/api.yaml":    "openapi: 3.0.0\npaths:\n  /a:\n    get: {}\n",
	"specs/1-cart/contracts/event.json":  `{"type": "object", // not strict JSON`,
	"specs/1-cart/contracts/v2/admin.md": "Base URL: /admin\n\n### PUT /b\n\nErrors: NO_CART\n",
	"specs/1-cart/data-model.md":         "## Data\n\n```sql\nCREATE TABLE t (c int);\nINSERT INTO t VALUES (1);\n```\n\n## Seed data\n\n```sql\nINSERT INTO t VALUES (2);\n```\n",
	"specs/1-cart/research.md":           "### GET /research\n",
	"specs/1-carts/contracts/api.md":     "### GET /another\n",
	".kiro/specs/cart/design.md":         "### GET /kiro\n",
	".kiro/specs/bad/design.md":          "\xff",
	"openspec/changes/pay/design.md":     "### GET /pay\n",
}

func TestADialectKeepsItsContractsBesideTheSpec(t *testing.T) {
	for _, c := range []struct {
		dialect spec.Dialect
		path    string
		want    []string
	}{
		{spec.SpecKit, "specs/1-cart/spec.md", []string{
			"PUT /admin/b specs/1-cart/contracts/v2/admin.md:3", "GET /a specs/1-cart/contracts/api.yaml:4", "table t specs/1-cart/data-model.md:4",
			"t.c int specs/1-cart/data-model.md:4", "NO_CART specs/1-cart/contracts/v2/admin.md:5", "seed row t (2) specs/1-cart/data-model.md:11",
		}},
		{spec.Lattice, "specs/1-cart/spec.md", nil},
		{spec.Kiro, ".kiro/specs/cart/requirements.md", []string{"GET /kiro .kiro/specs/cart/design.md:1"}},
		{spec.Kiro, ".kiro/specs/bad/requirements.md", []string{"gap .kiro/specs/bad/design.md"}},
		{spec.OpenSpec, "openspec/changes/pay/specs/cart/spec.md", []string{"GET /pay openspec/changes/pay/design.md:1"}},
		{spec.OpenSpec, "openspec/specs/cart/spec.md", nil},
		{spec.Module, "specs/cart.yaml", nil},
	} {
		set, err := promise.Read(&spec.Spec{Path: c.path, Dialect: c.dialect}, companions)
		require.NoError(t, err)
		var got []string
		for _, term := range set.Promises() {
			got = append(got, fmt.Sprintf("%s %s:%d", term, term.File, term.Line))
		}
		for _, gap := range set.Gaps {
			got = append(got, "gap "+gap.File)
		}
		assert.Equal(t, c.want, got, c.path)
	}
}

func TestANewCompanionChangesItsSpec(t *testing.T) {
	specs, head := []*spec.Spec{{Path: "specs/1-cart/spec.md", Dialect: spec.SpecKit}}, maps.Clone(companions)
	head["specs/1-cart/contracts/more.md"] = "### GET /more\n"
	book, err := promise.Open(promise.Input{Base: promise.Side{Source: companions, Specs: specs}, Head: promise.Side{Source: head, Specs: specs}})
	require.NoError(t, err)
	assert.Len(t, book.Base[0].Routes, 2)
	assert.Len(t, book.Head[0].Routes, 3)
}

func TestWhatIsSetAsideIsKnown(t *testing.T) {
	const table = "| Method | Path |\n|-|-|\n"
	for text, want := range map[string]string{
		"## Examples\n\n" + table + "| POST | /a |":                                         "Examples:1 doubtful [POST /a]",
		"## 示例\n\n### Data\n\n´´´sql\nCREATE TABLE a (b int);\n´´´":                         "示例:1 doubtful [table a a.b int]",
		"| Provider | Method | Path |\n|-|-|-|\n| Bank | GET | /a |\n| Bank | PUT | /a |":   "Provider | Method | Path:1 [GET /a PUT /a]",
		"## Samples\n\n´´´yaml\npaths:\n  /a:\n    get: {}\n´´´":                            "Samples:1 doubtful [GET /a]",
		"## Usage\n\nError codes: NO_CART":                                                  "Usage:1 doubtful [NO_CART]",
		"## Examples\n\n´´´\nGET /a/spring\n´´´\n\n" + table + "| GET | /a/TEN |":           "Examples:1 [GET /a/spring GET /a/TEN]",
		"## Examples\n\n### Upstream\n\n" + table + "| POST | /a |":                         "Upstream:3 [POST /a]",
		"## Out of scope\n\n### Examples\n\n" + table + "| POST | /a |":                     "Out of scope:1 [POST /a]",
		"## API\n\n- GET /a\n- PUT /a (future)\n\n## Examples\n\n" + table + "| GET | /a |": "PUT /a (future):4 [PUT /a]",
		"## Examples\n\n- AC-1: GET /a\n\n´´´sql\nINSERT INTO a VALUES (1);\n´´´":           "",
	} {
		var got []string
		for _, aside := range read(t, text, nil).Asides() {
			got = append(got, fmt.Sprintf("%s:%d%s %v", aside.Cause, aside.Line, map[bool]string{true: " doubtful"}[aside.Doubtful], aside.Terms))
		}
		assert.Equal(t, want, strings.Join(got, "; "), text)
	}
}
