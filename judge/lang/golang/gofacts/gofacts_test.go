package gofacts_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"lattice/judge/contract"
	"lattice/judge/contract/contracttest"
	"lattice/judge/lang"
	"lattice/judge/lang/golang/gofacts"
	"lattice/judge/lang/golang/gosyntax"
)

// commit is a set of files that notes which are parsed.
type commit struct {
	lang.Files
	files  map[string]string
	parsed []string
}

func (c *commit) Paths() []string                  { return slices.Sorted(maps.Keys(c.files)) }
func (c *commit) Read(path string) ([]byte, error) { return []byte(c.files[path]), nil }

func (c *commit) Parse(path string) (*lang.File, error) {
	c.parsed = append(c.parsed, path)
	syntax, err := gosyntax.Parse(path, []byte(c.files[path]))
	return &lang.File{Path: path, Syntax: syntax}, err
}

func (c *commit) extract(kinds ...contract.Kind) contract.Facts {
	if kinds == nil {
		kinds = []contract.Kind{contract.Routes, contract.Tables, contract.ErrorCodes}
	}
	paths := slices.DeleteFunc(c.Paths(), func(path string) bool { return !strings.HasSuffix(path, ".go") })
	return gofacts.Extract(lang.Search{Files: c, Paths: paths, Kinds: kinds})
}

func extract(files map[string]string, kinds ...contract.Kind) contract.Facts {
	return (&commit{files: files}).extract(kinds...)
}

// projects reads the archives. Each top folder in one is a project.
func projects(t *testing.T, pattern string) map[string]map[string]string {
	t.Helper()
	names, err := filepath.Glob("testdata/" + pattern + ".txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	all := map[string]map[string]string{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		require.NoError(t, err)
		for _, file := range archive.Files {
			project, path, _ := strings.Cut(file.Name, "/")
			if all[project] == nil {
				all[project] = map[string]string{"go.mod": "module example.com/app\n"}
			}
			all[project][path] = string(file.Data)
		}
	}
	return all
}

func listed(facts contract.Facts) []string {
	var lines []string
	add := func(place contract.Place, parts ...string) {
		lines = append(lines, fmt.Sprintf("%s:%d %s", place.File, place.Line, strings.Join(strings.Fields(strings.Join(parts, " ")), " ")))
	}
	when := func(condition bool, part string) string { return map[bool]string{true: part}[condition] }
	for _, route := range facts.Routes {
		add(route.Place, route.Method, route.Path)
	}
	for _, table := range facts.Tables {
		add(table.Place, "table", table.Name, when(table.PrimaryKey != nil, fmt.Sprint("key", table.PrimaryKey)),
			when(table.Unique != nil, fmt.Sprint("unique", table.Unique)), when(table.Partial, "partial"))
		for _, column := range table.Columns {
			add(column.Place, table.Name+"."+column.Name, column.Type, when(column.Family != "", "~"+string(column.Family)),
				when(column.Length > 0, fmt.Sprint(column.Length)), when(column.Scale > 0, fmt.Sprint(column.Scale)),
				when(column.Nullable != nil && !*column.Nullable, "!"))
		}
	}
	for _, code := range facts.ErrorCodes {
		add(code.Place, when(code.Incidental, "incidental"), code.Name+"="+code.Value)
	}
	for _, gap := range facts.Gaps {
		add(gap.Place, "gap", gap.Method, gap.Prefix+"…"+gap.Suffix)
	}
	slices.Sort(lines)
	return lines
}

func TestFactsAreFoundAtTheirLines(t *testing.T) {
	for _, kind := range []contract.Kind{contract.Routes, contract.Tables, contract.ErrorCodes} {
		for name, files := range projects(t, string(kind)+"*") {
			t.Run(name, func(t *testing.T) {
				facts := extract(files, kind)
				assert.Equal(t, contracttest.Wanted(files, "//"), listed(facts))
				assert.Equal(t, facts, extract(files, kind))
			})
		}
	}
}

func TestDamagedCodeIsSurvived(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := projects(t, "*")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, path := range slices.Sorted(maps.Keys(all[name])) {
			for range 40 {
				damaged, content := maps.Clone(all[name]), all[name][path]
				from := random.IntN(len(content))
				damaged[path] = content[:from] + content[min(from+1+random.IntN(30), len(content)):]
				require.NotPanics(t, func() { extract(damaged) }, damaged[path])
			}
		}
	}
}

const ginMain = "package main\nimport \"github.com/gin-gonic/gin\"\n"

func TestSyntaxErrorsAreAGap(t *testing.T) {
	facts := extract(map[string]string{"main.go": ginMain + "func main() { gin.New().GET(\"/a\", h) }\nfunc ("}, contract.Routes)
	assert.Equal(t, []string{"main.go:1 gap …", "main.go:3 GET /a"}, listed(facts))
}

func TestOnlyWhatMattersIsParsed(t *testing.T) {
	src := &commit{files: map[string]string{
		"main.go":        ginMain + "func main() { gin.New().GET(\"/a\", h) }",
		"model/user.go":  "package model\ntype User struct{ ID int `gorm:\"primaryKey\"` }",
		"rules/rules.go": "package rules\nfunc Rule(n int) int { return n }",
	}}
	assert.Equal(t, []string{"main.go:3 GET /a"}, listed(src.extract(contract.Routes)))
	assert.Equal(t, []string{"main.go"}, src.parsed)
	src.extract()
	assert.NotContains(t, src.parsed, "rules/rules.go")
}

// chain declares f0 to f<n>, each with a body that is given the next one's number.
func chain(n int, signature, body, last string) string {
	var code strings.Builder
	for i := range n {
		fmt.Fprintf(&code, "func f%d%s { %s }\n", i, signature, strings.ReplaceAll(body, "#", fmt.Sprint(i+1)))
	}
	return code.String() + fmt.Sprintf("func f%d%s { %s }\n", n, signature, last)
}

func TestWorkIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		code    string
		hasGaps bool
	}{
		"fan-out that finds nothing": {chain(60, "()", "f#(); f#()", "") + "func more(*gin.Engine) { f0() }", false},
		"fan-out with the router":    {chain(60, "(r *gin.Engine)", "f#(r); f#(r)", "") + "func more(r *gin.Engine) { f0(r) }", true},
		"a long chain":               {chain(5000, "(r *gin.Engine)", "f#(r)", "") + "func more(r *gin.Engine) { f0(r) }", true},
		"recursion":                  {`func more(r gin.IRouter) { more(r.Group("/b")); more(r.Group("/c")) }`, true},
		"a string that doubles":      {chain(60, "(s string) string", "return f#(s + s)", "return s") + `func more(r *gin.Engine) { r.GET(f0("/b"), h) }`, true},
		"a list that doubles":        {"func more(r *gin.Engine) { l := []int{1}\n" + strings.Repeat("l = append(l, l...)\n", 60) + "}", false},
		"nested loops":               {"func more(r *gin.Engine) {" + strings.Repeat("for i := 0; i < 100; i++ {", 12) + strings.Repeat("}", 13), true},
		"circles":                    {"type a struct{ *b }; type b struct{ *a }; type c d; type d c; const x, y = y, x\nfunc more(r *gin.Engine) { var v a; var w c; v.m(w.m(x)) }", false},
	} {
		t.Run(name, func(t *testing.T) {
			facts := extract(map[string]string{"main.go": ginMain + "func main() { r := gin.New(); r.GET(\"/a\", h); more(r) }\n" + c.code}, contract.Routes)
			assert.Equal(t, []contract.Route{{Method: "GET", Path: "/a", Place: contract.Place{File: "main.go", Line: 3}}}, facts.Routes)
			assert.Equal(t, c.hasGaps, facts.Gaps != nil, facts.Gaps)
		})
	}
}

// application has packages that each hold five routes, a model and two codes.
func application(packages int) map[string]string {
	files := map[string]string{"go.mod": "module example.com/app"}
	var imports, calls strings.Builder
	for i := range packages {
		fmt.Fprintf(&imports, "import \"example.com/app/area%d\"\n", i)
		fmt.Fprintf(&calls, "area%d.Register(r.Group(\"/area%[1]d\"))\n", i)
		files[fmt.Sprintf("area%d/area.go", i)] = fmt.Sprintf(`package area%d
import ("github.com/gin-gonic/gin"; "gorm.io/gorm")
const (CodeMissing = %[1]d*100 + 40000 + iota; CodeTaken)
type Item%[1]d struct { gorm.Model; Name string }
var db *gorm.DB
func Register(g *gin.RouterGroup) { g.GET("", h); g.POST("", h); g.GET("/:id", h); g.PUT("/:id", h); g.DELETE("/:id", h) }
func h(c *gin.Context) { var item Item%[1]d; db.First(&item) }`, i)
	}
	files["main.go"] = ginMain + imports.String() + "func main() { r := gin.New()\n" + calls.String() + "}"
	return files
}

func TestALargeApplicationIsReadWhole(t *testing.T) {
	facts := extract(application(1000))
	assert.Equal(t, []int{5000, 1000, 2000, 0}, []int{len(facts.Routes), len(facts.Tables), len(facts.ErrorCodes), len(facts.Gaps)})
}

func BenchmarkExtract(b *testing.B) {
	for _, packages := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(packages), func(b *testing.B) {
			files := application(packages)
			for b.Loop() {
				require.Len(b, extract(files).Routes, 5*packages)
			}
		})
	}
}
