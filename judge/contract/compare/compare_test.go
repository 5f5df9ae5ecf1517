package compare_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/contract"
	"lattice/judge/contract/compare"
)

func route(text string) contract.Route {
	method, path, _ := strings.Cut(text, " ")
	return contract.Route{Method: method, Path: path, Place: contract.Place{File: "api.go"}}
}

func state(promised, provided contract.Facts) compare.State {
	terms := promised.Terms()
	return compare.Index(provided).Check(terms[len(terms)-1]).State
}

func TestRoutes(t *testing.T) {
	promised := contract.Facts{Routes: []contract.Route{route("GET /api/items/{id}/tags")}}
	for provided, want := range map[string]compare.State{
		"GET /api/items/:code/tags/": compare.Kept, "ANY /api/items/<int:pk>/tags": compare.Kept, "GET /api/items/:id/tags/:tag?": compare.Kept,
		"PUT /api/items/:id/tags": compare.Missing, "GET /items/:id/tags": compare.Missing, "GET /api/items/new/tags": compare.Missing,
		"GET /api/:kind/:id/tags": compare.Missing, "GET /api/Items/:id/tags": compare.Missing, "GET /*page": compare.Missing,
		"GET /api/*rest": compare.Unknown, "ANY /api/items/": compare.Unknown, "GET /api/items/": compare.Missing,
	} {
		assert.Equal(t, want, state(promised, contract.Facts{Routes: []contract.Route{route(provided)}}), provided)
	}
	for gap, want := range map[contract.Gap]compare.State{
		{}: compare.Unknown, {Prefix: "/api/it"}: compare.Unknown, {Suffix: "/:id/tags", Method: "GET"}: compare.Unknown,
		{Prefix: "/admin"}: compare.Missing, {Suffix: "/notes"}: compare.Missing, {Method: "PUT"}: compare.Missing,
	} {
		gap.Kind = contract.Routes
		assert.Equal(t, want, state(promised, contract.Facts{Gaps: []contract.Gap{gap}}), gap)
	}
	assert.Equal(t, compare.Missing, state(promised, contract.Facts{Gaps: []contract.Gap{{Kind: contract.Tables}}}))
}

func TestAStarInASpecStandsForTheRoutesBelowIt(t *testing.T) {
	provided := contract.Facts{Routes: []contract.Route{route("POST /api/items/:id/tags")}}
	for promised, want := range map[string]compare.State{
		"ANY /api/**": compare.Kept, "POST /api/items/*": compare.Kept,
		"GET /api/**": compare.Missing, "POST /api/item/*": compare.Missing, "POST /api/*file": compare.Missing,
	} {
		assert.Equal(t, want, state(contract.Facts{Routes: []contract.Route{route(promised)}}, provided), promised)
	}
}

type column = contract.Column

func table(source string, columns ...column) contract.Table {
	for i := range columns {
		columns[i].Name = "c"
	}
	return contract.Table{Name: "t", Source: source, Columns: columns}
}

func tables(list ...contract.Table) contract.Facts { return contract.Facts{Tables: list} }

func TestColumns(t *testing.T) {
	const kept, differs = compare.Kept, compare.Differs
	varchar := column{Type: "varchar", Length: 8, Nullable: new(false)}
	for _, c := range []struct {
		promised, provided column
		asSQL, asModel     compare.State
	}{
		{varchar, column{Type: "CHARACTER VARYING", Length: 8}, kept, kept},
		{varchar, column{Type: "varchar", Length: 9}, differs, differs},
		{varchar, column{Type: "varchar", Nullable: new(true)}, differs, differs},
		{varchar, column{Type: "text"}, differs, differs},
		{varchar, column{Family: contract.Text}, kept, kept},
		{varchar, column{Family: contract.Text, Length: 4}, differs, differs},
		{varchar, column{Family: contract.Integer}, differs, differs},
		{column{Type: "int", Length: 11}, column{Type: "integer unsigned", Length: 10, Nullable: new(false)}, kept, kept},
		{column{Type: "int"}, column{Type: "bigint"}, differs, differs},
		{column{Type: "smallint"}, column{Type: "int", Also: []string{"bigint"}}, differs, differs},
		{column{Type: "int8"}, column{Type: "int", Also: []string{"bigint"}}, kept, kept},
		{column{Type: "text"}, column{Type: "varchar"}, differs, kept},
		{column{Type: "tinyint", Length: 1}, column{Type: "bool"}, kept, kept},
		{column{Type: "timestamptz"}, column{Type: "datetime"}, differs, kept},
		{column{Type: "date"}, column{Type: "datetime"}, differs, differs},
		{column{Type: "decimal", Length: 6, Scale: 2}, column{Type: "numeric", Length: 6, Scale: 1}, differs, differs},
		{column{Type: "numeric", Length: 6, Scale: 2}, column{Family: contract.Integer}, differs, differs},
		{column{Type: "numeric", Length: 20}, column{Family: contract.Integer}, kept, kept},
		{column{Type: "jsonb"}, column{Family: contract.Bytes}, kept, kept},
		{column{Type: "loan_kind"}, column{Type: "enum"}, differs, kept},
	} {
		promised := tables(table(contract.SQL, c.promised))
		assert.Equal(t, c.asSQL, state(promised, tables(table(contract.SQL, c.provided))), "%+v", c)
		assert.Equal(t, c.asModel, state(promised, tables(table("gorm", c.provided))), "%+v", c)
	}
}

func TestATableFromSeveralSources(t *testing.T) {
	right, wrong := column{Type: "int", Nullable: new(false)}, column{Type: "text"}
	partial := contract.Table{Name: "public.T", Source: "gorm", Partial: true}
	other := table("gorm", right)
	other.Name = "u"
	for name, c := range map[string]struct {
		provided contract.Facts
		want     compare.State
	}{
		"a model of part of it":     {tables(table(contract.SQL, right), table("gorm")), compare.Kept},
		"a model that allows NULL":  {tables(table(contract.SQL, right), table("gorm", column{Type: "int", Nullable: new(true)})), compare.Kept},
		"a model of another type":   {tables(table(contract.SQL, right), table("gorm", wrong)), compare.Differs},
		"a wrong migration":         {tables(table(contract.SQL, wrong), table("gorm", right)), compare.Differs},
		"a forgotten migration":     {tables(table(contract.SQL), table("gorm", right)), compare.Unknown},
		"two models":                {tables(table("gorm"), table("gorm", right)), compare.Kept},
		"columns out of sight":      {tables(partial), compare.Unknown},
		"a column of another table": {tables(table("gorm"), other), compare.Missing},
	} {
		assert.Equal(t, c.want, state(tables(table(contract.SQL, right)), c.provided), name)
	}
}

func TestKeys(t *testing.T) {
	primary := tables(contract.Table{Name: "t", PrimaryKey: []string{"a", "b"}})
	assert.Equal(t, compare.Kept, state(primary, tables(contract.Table{Name: "t", PrimaryKey: []string{"B", "A"}})))
	assert.Equal(t, compare.Differs, state(primary, tables(contract.Table{Name: "t", PrimaryKey: []string{"a"}})))
	unique := tables(contract.Table{Name: "t", Unique: [][]string{{"a", "b"}}})
	assert.Equal(t, compare.Kept, state(unique, primary))
	assert.Equal(t, compare.Missing, state(unique, tables(table(contract.SQL))))
	assert.Equal(t, compare.Unstated, state(unique, tables(table("gorm"))))
}

func TestErrorCodes(t *testing.T) {
	codes := func(text string) contract.Facts {
		name, value, _ := strings.Cut(text, "=")
		return contract.Facts{ErrorCodes: []contract.ErrorCode{{Name: name, Value: value}}}
	}
	for pair, want := range map[[2]string]compare.State{
		{"=40401", "CodeGone=40401"}: compare.Kept, {"=40401", "CodeGone=404010"}: compare.Missing,
		{"NO_CART", "ErrNoCart=7"}: compare.Kept, {"NO_CART", "Absent=NO_CART"}: compare.Kept, {"NO_CART", "NO_CART=There is no cart"}: compare.Kept,
		{"NO_CART", "NO_CART=CART_GONE"}: compare.Differs, {"NO_CART", "NO_CARTS=1"}: compare.Missing,
		{"NO_CART=1", "ErrorCodeNoCart=2"}: compare.Differs, {"NO_CART=1", "Absent=1"}: compare.Kept,
	} {
		assert.Equal(t, want, state(codes(pair[0]), codes(pair[1])), pair)
	}
}

func TestAQuantityIsNotTakenForACode(t *testing.T) {
	promised := contract.Facts{ErrorCodes: []contract.ErrorCode{{Value: "41001"}}}
	for name, want := range map[string]compare.State{
		"listenPort": compare.Unknown, "TIMEOUT_MS": compare.Unknown, "maxUses": compare.Unknown,
		"Late": compare.Kept, "InvalidPort": compare.Kept, "MAX_USES_REACHED": compare.Kept, "NoTransport": compare.Kept,
	} {
		assert.Equal(t, want, state(promised, contract.Facts{ErrorCodes: []contract.ErrorCode{{Name: name, Value: "41001", Incidental: true}}}), name)
	}
}

func TestRows(t *testing.T) {
	rows := func(columns, values string) contract.Facts {
		return contract.Facts{Seeds: []contract.Row{{Table: "t", Columns: strings.Fields(columns), Values: strings.Split(values, ",")}}}
	}
	promised := rows("id price is_on at made note", "1,9.50,true,2026-01-02 03:04:05,"+contract.Computed+","+contract.Null)
	assert.Equal(t, compare.Kept, state(promised, rows("isOn at price id more", "1,2026-01-02T03:04:05Z,9.5,1,x")))
	assert.Equal(t, compare.Kept, state(promised, rows("", "1,9.5,1,2026-01-02 03:04:05,x,")))
	assert.Equal(t, compare.Differs, state(promised, rows("id price is_on at", "1,95,1,2026-01-02 03:04:05")))
	assert.Equal(t, compare.Missing, state(promised, rows("id price is_on at", "10,9.5,1,2026-01-02 03:04:05")))
}
