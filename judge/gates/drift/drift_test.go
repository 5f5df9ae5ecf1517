package drift_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/evidence"
	"lattice/judge/gates/gatetest"
	jt "lattice/judge/judgetest"
)

const (
	code      = "api/api.go"
	model     = "api/fine.go"
	listRoute = "\tmux.HandleFunc(\"GET /loans/{id}\", nil)\n"
	fineRoute = "\n## API\n\n- `POST /loans/:id/fines`\n"
)

type edit = func(*jt.Repo)

func write(file, content string) edit { return func(r *jt.Repo) { r.Write(file, content) } }

func replace(file, old, replacement string) edit {
	return func(r *jt.Repo) { r.Replace(file, old, replacement) }
}

func sql(text string) string { return "\n## Data\n\n```sql\n" + text + "\n```\n" }

func fineSpec(status, contracts string) edit {
	return write(jt.FineSpec, jt.Spec(status, "Fines grow", "Fines stop")+contracts)
}

func serve(pattern string) edit {
	return replace(code, "\treturn mux", "\tmux.HandleFunc("+pattern+", nil)\n\treturn mux")
}

func migrate(text string) edit { return write("migrations/2_next.sql", text) }

func under(heading string) string {
	return "\n## " + heading + "\n\n| Method | Path |\n|-|-|\n| POST | /loans/:id/fines |\n| GET | /fines |\n"
}

func days(goType string) edit {
	return write(model, "package api\n\ntype Fine struct {\n\tDays "+goType+" `gorm:\"type:int\"`\n}\n")
}

func commit(message string) edit { return func(r *jt.Repo) { r.Commit(message) } }

// judge applies edits to a service that keeps its one verified spec.
func judge(t *testing.T, base, head []edit) evidence.Report {
	t.Helper()
	r := jt.NewRepo(t)
	r.Write(jt.Manifest, "project: { name: library, language: go }\ncommands: { test: go test ./... }\n")
	r.Write("go.mod", "module library\n\ngo 1.22\n")
	r.Write(jt.LoanSpec, jt.Spec("verified", "A book is lent")+"\n## API\n\n- `GET /loans/:id`\n\nError codes: 40401, 40901\n"+
		sql("CREATE TABLE loans (id int PRIMARY KEY, kind varchar(8) NOT NULL);\nINSERT INTO loans VALUES (1, 'book');"))
	r.Write(code, "package api\n\nimport (\n\t\"net/http\"\n\t\"os\"\n)\n\nconst (\n\tCodeNoLoan = 40401\n\tCodeLent = 40901\n)\n\nvar name = os.Getenv(\"NAME\")\n\n"+
		"func Routes() http.Handler {\n\tmux := http.NewServeMux()\n"+listRoute+"\treturn mux\n}\n")
	r.Write("migrations/1_loans.sql", "CREATE TABLE loans (\n  id int PRIMARY KEY,\n  kind varchar(8) NOT NULL\n);\n")
	r.Write("lattice/fixtures/loans.csv", "kind,id\nbook,1\n")
	for _, edit := range base {
		edit(r)
	}
	r.Branch()
	for _, edit := range head {
		edit(r)
	}
	return gatetest.Judge(t, r, "drift-check")
}

func TestWhatAChangeAnswersFor(t *testing.T) {
	var (
		touch      = replace(code, "NAME", "TITLE")
		dropRoute  = replace(code, listRoute, "")
		serveFines = serve(`"POST /loans/{id}/fines"`)
		computed   = serve(`"POST /loans/" + name`)
		widen      = "ALTER TABLE loans MODIFY kind varchar(16) NOT NULL;"
		planned    = "\n## API\n\n| Method | Path | Status |\n|-|-|-|\n| POST | /loans/:id/fines | new |\n| GET | /fines | Planned |\n"
		twoParts   = fineRoute + sql("CREATE TABLE fines (cents int);")
		modelled   = []edit{
			fineSpec("verified", sql("CREATE TABLE fines (ref text PRIMARY KEY);")),
			write(model, "package api\n\ntype Fine struct {\n\tRef string `gorm:\"primaryKey\"`\n}\n"),
		}
		described = []edit{func(r *jt.Repo) { r.Append(jt.Manifest, "drift: { routes: { openapi: api.yaml } }\n") }, write("api.yaml", "paths: {/due: {get: {}}}"), serve(`"GET /due"`)}
	)
	for name, c := range map[string]struct {
		base, head []edit
		// want is each finding's severity and rule.
		want string
	}{
		"no drift":             {nil, []edit{touch}, ""},
		"a route removed":      {nil, []edit{dropRoute}, "fail route-drift"},
		"commented out":        {nil, []edit{replace(code, listRoute, "//"+listRoute)}, "fail route-drift"},
		"a column narrowed":    {nil, []edit{migrate("ALTER TABLE loans MODIFY kind varchar(4) NOT NULL")}, "fail table-drift"},
		"a table dropped":      {nil, []edit{migrate("DROP TABLE loans")}, "fail table-drift"},
		"a model's key lost":   {modelled, []edit{replace(model, "primaryKey", "not null")}, "fail table-drift"},
		"a code renumbered":    {nil, []edit{replace(code, "40401", "40402")}, "fail error-code-drift"},
		"two codes swapped":    {nil, []edit{replace(code, "40401\n\tCodeLent = 40901", "40901\n\tCodeLent = 40401")}, "fail error-code-drift, fail error-code-drift"},
		"a constant renamed":   {nil, []edit{replace(code, "CodeNoLoan", "CodeUnknownLoan")}, ""},
		"a seed row changed":   {nil, []edit{replace("lattice/fixtures/loans.csv", "book", "film")}, "fail seed-drift"},
		"drift on the base":    {[]edit{replace(code, "/loans/", "/lends/")}, []edit{touch}, "advice base-drift"},
		"the same, owed":       {[]edit{replace(code, "/loans/", "/lends/")}, []edit{touch, commit("Retitle\n\nSpec: loan-period")}, "fail route-drift"},
		"a deprecated spec":    {[]edit{replace(jt.LoanSpec, "verified", "deprecated")}, []edit{dropRoute}, ""},
		"a status lowered":     {nil, []edit{replace(jt.LoanSpec, "verified", "drafted"), dropRoute}, "fail route-drift"},
		"built, never marked":  {[]edit{replace(jt.LoanSpec, "verified", "planned")}, []edit{dropRoute}, "fail route-drift"},
		"additions":            {nil, []edit{serveFines, migrate("ALTER TABLE loans ADD due date")}, "advice not-in-spec, advice not-in-spec"},
		"a spec with its code": {nil, []edit{fineSpec("implemented", fineRoute), serveFines}, ""},
		"without its route":    {nil, []edit{fineSpec("drafted", fineRoute), touch}, "fail route-drift"},

		"a spec before its code": {nil, []edit{fineSpec("drafted", twoParts)}, ""},
		"which binds no other":   {[]edit{fineSpec("planned", twoParts)}, []edit{touch}, ""},
		"until one builds part":  {[]edit{fineSpec("planned", twoParts)}, []edit{serveFines}, "fail table-drift"},
		"and says so":            {[]edit{fineSpec("planned", twoParts)}, []edit{serveFines, commit("Serve fines\n\nCriteria: AC-1")}, ""},
		"but builds it wrongly":  {[]edit{fineSpec("planned", twoParts)}, []edit{migrate("CREATE TABLE fines (cents text)"), commit("Store fines\n\nCriteria: AC-1")}, "fail table-drift"},
		"or calls it done":       {nil, []edit{fineSpec("implemented", twoParts), serveFines, commit("Serve fines\n\nCriteria: AC-1")}, "fail table-drift"},

		"a later spec supersedes":  {nil, []edit{fineSpec("implemented", sql(widen)), migrate(widen)}, ""},
		"and the code must follow": {nil, []edit{fineSpec("implemented", sql(widen)), touch}, "fail table-drift"},
		"a draft does not":         {[]edit{fineSpec("drafted", sql(widen))}, []edit{migrate("ALTER TABLE loans DROP kind")}, "fail table-drift"},
		"the older spec is edited": {[]edit{fineSpec("verified", sql(widen)), migrate(widen)}, []edit{replace(jt.LoanSpec, "rule only", "rule alone")}, ""},
		"the code goes back":       {[]edit{fineSpec("verified", sql(widen)), migrate(widen)}, []edit{migrate("")}, "fail table-drift"},
		"a route replaced":         {nil, []edit{fineSpec("implemented", "\n## API\n\n- GET /v2/loans/:id - replaces GET /loans/:id\n"), replace(code, "/loans", "/v2/loans")}, ""},
		"a whole spec replaced":    {nil, []edit{fineSpec("implemented\nsupersedes: loan-period", fineRoute), serveFines, dropRoute}, ""},
		"a column not dropped":     {nil, []edit{fineSpec("implemented", sql("ALTER TABLE loans DROP kind")), touch}, "fail table-drift"},

		"a computed path":           {nil, []edit{fineSpec("implemented", fineRoute), computed}, "needs_human contract-unverified"},
		"that is not owed":          {nil, []edit{computed}, ""},
		"that cannot be the route":  {nil, []edit{fineSpec("implemented", fineRoute), serve(`"POST /files/" + name`)}, "fail route-drift"},
		"a route made unreadable":   {nil, []edit{replace(code, `"GET /loans/{id}"`, `"GET /" + name`)}, "needs_human contract-unverified"},
		"another language":          {nil, []edit{fineSpec("implemented", fineRoute), write("app/fines.rb", "post '/loans/:id/fines'\n")}, "needs_human contract-unverified"},
		"an unknown framework":      {[]edit{dropRoute, replace(jt.LoanSpec, "- `GET /loans/:id`", "")}, []edit{fineSpec("implemented", fineRoute), touch}, "needs_human contract-unverified"},
		"an unreadable migration":   {nil, []edit{migrate("ALTER TABLE loans FROBNICATE kind")}, "needs_human contract-unverified"},
		"unreadable SQL, owed":      {nil, []edit{fineSpec("implemented", sql("CREATE TABLE fines (a b c)"))}, "needs_human contract-unreadable"},
		"unreadable SQL in a draft": {nil, []edit{fineSpec("drafted", sql("CREATE TABLE fines (a b c)"))}, "advice contract-unreadable"},

		"a table under Examples":   {nil, []edit{fineSpec("implemented", under("Examples")), touch}, "needs_human contract-doubtful"},
		"which the code has":       {nil, []edit{fineSpec("implemented", under("Examples")), serveFines, serve(`"GET /fines"`)}, ""},
		"another service's":        {nil, []edit{fineSpec("implemented", under("Upstream API")), touch}, "advice contract-set-aside"},
		"that the change half has": {nil, []edit{fineSpec("implemented", under("Upstream API")), serveFines}, "needs_human contract-doubtful, advice not-in-spec"},
		"one of the alternatives":  {nil, []edit{fineSpec("implemented", under("Alternatives")), serveFines}, "advice contract-set-aside, advice not-in-spec"},
		"planned, beside its code": {nil, []edit{fineSpec("implemented", planned), serveFines}, "needs_human contract-unverified"},
		"planned, and accepted":    {[]edit{fineSpec("verified", planned), serveFines}, []edit{fineSpec("verified", planned+"\nMore.\n"), touch}, ""},
		"marked by its author":     {[]edit{fineSpec("verified", strings.Replace(planned, "Planned", "new", 1)), serveFines}, []edit{fineSpec("verified", planned), touch}, "needs_human contract-unverified"},
		"planned beforehand":       {[]edit{fineSpec("drafted", planned)}, []edit{fineSpec("implemented", planned), serveFines}, "needs_human contract-unverified"},
		"all of them planned":      {nil, []edit{fineSpec("implemented", strings.Replace(planned, "new", "planned", 1)), serveFines}, "fail route-drift"},
		"planned, built and lost":  {[]edit{fineSpec("verified", planned), serveFines, serve(`"GET /fines"`)}, []edit{replace(code, "GET /fines", "PUT /fines")}, "fail route-drift"},
		"planned and built":        {[]edit{fineSpec("drafted", planned)}, []edit{fineSpec("implemented", planned), serveFines, serve(`"GET /fines"`)}, ""},
		"in a spec not owed":       {[]edit{fineSpec("verified", under("Examples"))}, []edit{touch}, ""},

		"type:int for a smallint": {nil, []edit{fineSpec("implemented", sql("CREATE TABLE fines (days smallint)")), days("int")}, "fail table-drift"},
		"on an int16":             {nil, []edit{fineSpec("implemented", sql("CREATE TABLE fines (days smallint)")), days("int16")}, ""},
		"type:int for an int":     {nil, []edit{fineSpec("implemented", sql("CREATE TABLE fines (days int)")), days("int64")}, ""},

		"the manifest's OpenAPI file": {described, []edit{replace(code, "GET /due", "PUT /due")}, "fail route-drift"},
		"gains a route with code":     {described, []edit{replace("api.yaml", "get: {}", "get: {}, put: {}"), touch}, "fail route-drift"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var found []string
			for _, finding := range judge(t, c.base, c.head).Findings {
				found = append(found, string(finding.Severity)+" "+finding.Rule)
			}
			assert.Equal(t, c.want, strings.Join(found, ", "))
		})
	}
}

func TestAFindingShowsBothLines(t *testing.T) {
	report := judge(t, nil, []edit{fineSpec("implemented", fineRoute), serve(`"POST /api/v2/loans/{id}/fines"`), migrate("\nALTER TABLE loans MODIFY kind text NOT NULL")})
	require.Len(t, report.Findings, 2)
	byRule := map[string]evidence.Finding{report.Findings[0].Rule: report.Findings[0], report.Findings[1].Rule: report.Findings[1]}

	route := byRule["route-drift"]
	assert.Equal(t, jt.FineSpec, route.File)
	assert.Equal(t, "POST /loans/:id/fines ("+route.String()+")", route.Expected)
	assert.Equal(t, "found POST /api/v2/loans/{id}/fines (api/api.go:18)", route.Seen)
	assert.True(t, route.Waivable)

	column := byRule["table-drift"]
	assert.Equal(t, "migrations/2_next.sql:2", column.String())
	assert.Contains(t, column.Expected, "loans.kind varchar(8) NOT NULL ("+jt.LoanSpec+":")
	assert.Equal(t, "found loans.kind text NOT NULL (migrations/2_next.sql:2)", column.Seen)
}

func TestAnOpenSpecBecomesOwed(t *testing.T) {
	report := judge(t, []edit{fineSpec("planned", fineRoute)}, []edit{serve(`"POST /loans/{id}/fines"`)})
	require.Len(t, report.Specs, 1)
	assert.Equal(t, "late-fine", report.Specs[0].ID)
	assert.True(t, report.Specs[0].Owed)
}
