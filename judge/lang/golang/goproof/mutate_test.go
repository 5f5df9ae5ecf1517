package goproof

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/lang"
	"lattice/judge/lang/golang/gosyntax"
)

func parsed(t testing.TB, source string) *lang.File {
	syntax, err := gosyntax.Parse("a.go", []byte(source))
	require.NoError(t, err)
	return &lang.File{Path: "a.go", Content: []byte(source), Syntax: syntax}
}

func mutated(t testing.TB, source string) (template, []lang.Mutant) {
	var mutants []lang.Mutant
	rewritten, err := mutate(parsed(t, source), func(mutant lang.Mutant) int {
		mutants = append(mutants, mutant)
		return len(mutants)
	})
	require.NoError(t, err)
	return rewritten, mutants
}

func TestMutantsOfAStatement(t *testing.T) {
	const value, drop, result = lang.OtherConstant, lang.DropStatement, lang.OtherValue
	for statement, want := range map[string][]lang.Mutation{
		"if n < 3 {}":                         {lang.Negate, lang.MoveBoundary},
		"n++":                                 {drop},
		"n = 2":                               {value, drop},
		"m := n":                              {value},
		"_, err := f()":                       nil,
		"panic(1)":                            {lang.SkipThrow},
		"for {}":                              nil,
		"for range n {}":                      {drop},
		"switch n { case 1, g(): }":           {value},
		"switch { case ok: }":                 {lang.Negate},
		"_ = T{A: 1, B: U{2, 3}}":             {drop, value, value, value},
		"use(T{n}, set(&n))":                  {drop},
		"visit(n, 1)":                         {drop, value},
		"out <- 1":                            {drop, value},
		"mu.Lock()":                           nil,
		"const c = 1 < 2":                     nil,
		`dir = filepath.Join(dir, "a")`:       {value},
		"pid := 1; syscall.Kill(pid, 9)":      {drop},
		"return n, nil":                       {result, result},
		"return 0, ErrNone":                   {result},
		"return n, nil; return 0, errors.New": {result, result},
	} {
		_, mutants := mutated(t, "package a\nfunc f(n int, visit func(int, int)) (int, error) {\n"+statement+"\n}")
		var got []lang.Mutation
		for _, mutant := range mutants[1:] {
			got = append(got, mutant.Mutation)
		}
		assert.Equal(t, lang.EmptyBody, mutants[0].Mutation)
		assert.Equal(t, want, got, statement)
	}
}

func TestLoggingIsIncidental(t *testing.T) {
	for statement, want := range map[string]bool{
		`log.Print(n > 1)`:                      true,
		`s.logger.With("a", 1).Info("b")`:       true,
		`if n > 1 { slog.Debug("a") }`:          true,
		`hits.WithLabelValues("a").Inc()`:       true,
		`defer file.Close()`:                    true,
		`s.catalog.Save(n)`:                     false,
		`if n > 1 { log.Print("a"); return }`:   false,
		`fmt.Fprintln(w, "what the user sees")`: false,
	} {
		_, mutants := mutated(t, "package a\nfunc f(n int) {\n"+statement+"\n}")
		assert.Equal(t, want, mutants[1].Incidental, statement)
	}
}

func TestAChangeInsideAFunctionLiteralIsNoChangeOfItsStatement(t *testing.T) {
	_, mutants := mutated(t, "package a\nfunc f() {\nhandle(1,\n2, func() {\nrun()\n})\n}")
	assert.Contains(t, mutants, lang.Mutant{Line: 3, EndLine: 4, Mutation: lang.DropStatement})
}

// probeImporter adds the probe to the standard library.
type probeImporter struct {
	types.Importer
	probe *types.Package
}

func (p probeImporter) Import(path string) (*types.Package, error) {
	if path == "probe" {
		return p.probe, nil
	}
	return p.Importer.Import(path)
}

func TestAwkwardCodeStillCompilesOnItsLines(t *testing.T) {
	positions := token.NewFileSet()
	packages := &probeImporter{Importer: importer.Default()}
	check := func(sources ...[]byte) *types.Package {
		var files []*ast.File
		for _, source := range sources {
			file, err := parser.ParseFile(positions, "", source, 0)
			require.NoError(t, err, "%s", source)
			files = append(files, file)
		}
		checked, err := (&types.Config{Importer: packages}).Check("a", positions, files, nil)
		require.NoError(t, err, "%s", sources[0])
		return checked
	}
	read := func(name string) []byte {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		return content
	}
	packages.probe = check(read("probe/probe.go"), read("probe/values.go"), read("probe/parts.go"))

	source := string(read("testdata/awkward.go.txt"))
	rewritten, mutants := mutated(t, source)
	whole := rewritten.render("probe", nil)
	check(whole.source)
	assert.Greater(t, len(mutants), 60)
	assert.Equal(t, strings.Count(source, "\n")+2, strings.Count(string(whole.source), "\n"))

	all := map[int]bool{importSite: true, fixedSite: true}
	for site := range whole.spans {
		all[site] = true
	}
	assert.Equal(t, source, string(rewritten.render("probe", all).source))
}

func TestRewritingIsLinear(t *testing.T) {
	for name, nest := range map[string]func(n int) string{
		"functions":   func(n int) string { return strings.Repeat("x = func() int { ", n) + strings.Repeat("; return 1 }", n) },
		"literals":    func(n int) string { return "x = " + strings.Repeat("T{1, ", n) + strings.Repeat("}", n) },
		"comparisons": func(n int) string { return "x = " + strings.Repeat("f(1 < ", n) + "1" + strings.Repeat(")", n) },
	} {
		size := func(n int) int {
			rewritten, _ := mutated(t, "package a\nfunc f() { "+nest(n)+" }")
			return len(rewritten)
		}
		assert.Less(t, size(2000), 12*size(200), name)
	}
}

func BenchmarkMutateNested(b *testing.B) {
	for _, depth := range []int{1000, 10000} {
		for name, code := range map[string]string{
			"blocks":   strings.Repeat("if a { ", depth) + strings.Repeat("}", depth),
			"literals": "x = " + strings.Repeat("T{f(", depth) + strings.Repeat(")}", depth),
			"calls":    "x" + strings.Repeat(".f(a)", depth),
			"sums":     "f := g; f(" + strings.Repeat("a + ", depth) + "a)",
			"elses":    strings.Repeat("if a { } else ", depth) + "{}",
		} {
			b.Run(fmt.Sprint(name, depth), func(b *testing.B) {
				for b.Loop() {
					mutated(b, "package a\nfunc f() { "+code+" }")
				}
			})
		}
	}
}

func TestFixturesAndUses(t *testing.T) {
	file := parsed(t, "package a\nconst (\nA = iota\nB\n)\ntype T struct {\n}\nvar set, bare = 1, 2\nvar page string\nfunc TestX() {\nuse(B)\n}\nfunc other() { use(A) }")
	assert.Equal(t, []lang.Declaration{{Name: "A", Line: 3, EndLine: 3}, {Name: "B", Line: 2, EndLine: 4}, {Name: "T", Line: 6, EndLine: 7}, {Name: "page", Line: 9, EndLine: 9}}, fixtures(file))
	assert.Equal(t, []string{"B", "TestX", "use"}, uses(file, &lang.Test{Line: 11}))
}

type tree struct {
	lang.Files
	t     *testing.T
	files map[string]string
}

func (f tree) Paths() []string {
	var paths []string
	for path := range f.files {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}
func (f tree) Read(path string) ([]byte, error)      { return []byte(f.files[path]), nil }
func (f tree) Parse(path string) (*lang.File, error) { return parsed(f.t, f.files[path]), nil }

func TestReachableFollowsImportsAcrossModules(t *testing.T) {
	files := tree{t: t, files: map[string]string{
		"go.mod": "module m", "lib/go.mod": "module other.org/lib",
		"a/a_test.go": `package a; import "m/b"`, "a/a.go": "package a",
		"b/b.go": `package b; import "other.org/lib/c"`, "b/b_test.go": `package b; import "m/d"`,
		"lib/c/c.go": "package c", "d/d.go": "package d",
	}}
	assert.Equal(t, []string{"a/a.go", "b/b.go", "lib/c/c.go"}, reachable(files, []string{"a/a_test.go"}, []string{"a/a.go", "b/b.go", "d/d.go", "lib/c/c.go"}))
}
