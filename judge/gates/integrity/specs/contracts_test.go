package specs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"lattice/judge/gates/gatetest"
	jt "lattice/judge/judgetest"
)

func TestAgreedContracts(t *testing.T) {
	const route = "| GET | /loans/:id |\n"
	sql := func(text string) string { return "\n## Data\n\n```sql\n" + text + "\n```\n" }
	contracts := "\n## Interface\n\nSee `openapi.yaml`.\n\n| Method | Path |\n|---|---|\n" + route + "\n| Error code | Name |\n|---|---|\n| 40401 | NO_LOAN |\n" +
		sql("CREATE TABLE loans (id int PRIMARY KEY, kind varchar(8) NOT NULL);")
	later := func(status, text string) edit { return write(jt.FineSpec, jt.Spec(status, "Fines grow")+text) }
	for name, c := range map[string]struct {
		head []edit
		// want is the finding's before and after, or empty.
		want string
	}{
		"a route changed":         {[]edit{inSpec("/loans/", "/lends/")}, "GET /loans/:id → GET /lends/:id"},
		"a route respelled":       {[]edit{inSpec("/loans/:id", "`/loans/{loan}/`")}, ""},
		"a route added":           {[]edit{inSpec(route, route+"| PUT | /loans |\n")}, ""},
		"a route struck out":      {[]edit{inSpec("/loans/:id", "~~/loans/:id~~")}, "GET /loans/:id → no route GET /loans/:id"},
		"a base path added":       {[]edit{inSpec("See `", "Base path: /v2\n\nSee `")}, "GET /loans/:id → GET /loans/:id: removed"},
		"moved to a built spec":   {[]edit{inSpec(route, ""), later("implemented", "\n## API\n\n- GET /loans/{id}\n")}, ""},
		"moved to a draft":        {[]edit{inSpec(route, ""), later("drafted", "\n## API\n\n- GET /loans/{id}\n")}, "GET /loans/:id → GET /loans/:id: removed"},
		"retired by another":      {[]edit{later("drafted", "\n## Removed routes\n\n- GET /loans/{id}\n")}, "GET /loans/:id → no route GET /loans/{id}, in late-fine"},
		"OpenAPI edited":          {[]edit{write("openapi.yaml", "paths: {/due: {put: {}}}\n")}, "GET /due → PUT /due"},
		"a code renumbered":       {[]edit{inSpec("40401", "40402")}, "NO_LOAN = 40401 → NO_LOAN = 40402"},
		"a column shortened":      {[]edit{inSpec("(8)", "(4)")}, "loans.kind varchar(8) NOT NULL → loans.kind varchar(4) NOT NULL"},
		"NOT NULL dropped":        {[]edit{inSpec(" NOT NULL", "")}, "loans.kind varchar(8) NOT NULL → loans.kind varchar(8)"},
		"another dialect":         {[]edit{inSpec("id int PRIMARY KEY, kind varchar", `"id" INTEGER PRIMARY KEY, KIND character varying`)}, ""},
		"altered by another":      {[]edit{later("drafted", sql("ALTER TABLE loans MODIFY kind text"))}, "loans.kind varchar(8) NOT NULL → loans.kind text, in late-fine"},
		"left out by another":     {[]edit{later("drafted", sql("CREATE TABLE loans (id int PRIMARY KEY)"))}, "loans.kind varchar(8) NOT NULL → no column loans.kind, in late-fine"},
		"extended by another":     {[]edit{later("drafted", sql("CREATE TABLE loans (id int PRIMARY KEY, kind varchar(8), fine int)"))}, ""},
		"abridged by another":     {[]edit{later("drafted", sql("CREATE TABLE loans (\n-- existing columns\nfine int)"))}, ""},
		"a column added by ALTER": {[]edit{later("drafted", sql("ALTER TABLE loans ADD fine int"))}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := jt.Library(t)
			r.Append(jt.LoanSpec, contracts)
			r.Write("openapi.yaml", "paths: {/due: {get: {}}}\n")
			r.Branch()
			for _, edit := range c.head {
				edit(r)
			}
			var seen string
			report := gatetest.Judge(t, r, "integrity")
			for _, finding := range report.Blocking() {
				assert.Equal(t, "contract-changed", finding.Rule)
				seen += finding.Expected + " → " + finding.Seen
			}
			assert.Equal(t, c.want, seen)
		})
	}
}
