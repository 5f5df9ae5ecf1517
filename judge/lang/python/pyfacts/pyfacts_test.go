package pyfacts_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"lattice/judge/contract"
	"lattice/judge/contract/contracttest"
	"lattice/judge/lang"
	"lattice/judge/lang/python"
	"lattice/judge/lang/python/pyfacts"
)

var kinds = []contract.Kind{contract.Routes, contract.Tables, contract.ErrorCodes}

type project map[string]string

func (p project) Paths() []string { return slices.Sorted(maps.Keys(p)) }

type files struct {
	lang.Files
	project project
}

func (f files) Read(path string) ([]byte, error) { return []byte(f.project[path]), nil }

func (f files) Parse(path string) (*lang.File, error) {
	content := []byte(f.project[path])
	syntax, err := python.Language.Parse(path, content, "")
	return &lang.File{Path: path, Content: content, Syntax: syntax}, err
}

func (p project) extract(kinds ...contract.Kind) contract.Facts {
	return pyfacts.Extract(lang.Search{Files: files{project: p}, Paths: p.Paths(), Kinds: kinds})
}

// projects reads a kind's archive, in which each top folder is a project.
func projects(t *testing.T, kind contract.Kind) map[string]project {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + string(kind) + ".txtar")
	require.NoError(t, err)
	all := map[string]project{}
	for _, file := range archive.Files {
		name, path, _ := strings.Cut(file.Name, "/")
		if all[name] == nil {
			all[name] = project{}
		}
		all[name][path] = string(file.Data)
	}
	return all
}

func listed(facts contract.Facts) []string {
	var lines []string
	add := func(place contract.Place, format string, args ...any) {
		words := slices.DeleteFunc(strings.Fields(fmt.Sprintf(format, args...)), func(word string) bool {
			return slices.Contains([]string{"key[]", "unique[]", "partial=false", "incidental=false", "~", "0"}, word)
		})
		lines = append(lines, fmt.Sprintf("%s:%d %s", place.File, place.Line, strings.ReplaceAll(strings.Join(words, " "), "=true", "")))
	}
	for _, route := range facts.Routes {
		add(route.Place, "%s %s", route.Method, route.Path)
	}
	for _, table := range facts.Tables {
		add(table.Place, "table %s key%v unique%v partial=%t", table.Name, table.PrimaryKey, table.Unique, table.Partial)
		for _, c := range table.Columns {
			required := map[bool]string{true: "!"}[c.Nullable != nil && !*c.Nullable]
			add(c.Place, "%s.%s %s ~%s %d %d %s", table.Name, c.Name, c.Type, c.Family, c.Length, c.Scale, required)
		}
	}
	for _, code := range facts.ErrorCodes {
		add(code.Place, "incidental=%t %s=%s", code.Incidental, code.Name, code.Value)
	}
	for _, gap := range facts.Gaps {
		add(gap.Place, "gap %s %s…%s", gap.Method, gap.Prefix, gap.Suffix)
	}
	slices.Sort(lines)
	return lines
}

func TestFactsAreFoundAtTheirLines(t *testing.T) {
	for _, kind := range kinds {
		for name, p := range projects(t, kind) {
			t.Run(name, func(t *testing.T) {
				facts := p.extract(kind)
				assert.Equal(t, contracttest.Wanted(p, "#"), listed(facts))
				assert.Equal(t, facts, p.extract(kind))
			})
		}
	}
}

func TestDamagedCodeIsSurvived(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range kinds {
		all := projects(t, kind)
		for _, name := range slices.Sorted(maps.Keys(all)) {
			for _, path := range all[name].Paths() {
				for range 20 {
					damaged, content := maps.Clone(all[name]), all[name][path]
					from := random.IntN(len(content) + 1)
					damaged[path] = content[:from] + content[min(from+1+random.IntN(30), len(content)):]
					require.NotPanics(t, func() { damaged.extract(kind) }, damaged[path])
				}
			}
		}
	}
}

func TestEndlessWorkIsAGap(t *testing.T) {
	for name, step := range map[string]string{
		"calls":  "def x%[2]d():\n    x%[1]d()\n    x%[1]d()\n",
		"mounts": "x%[2]d = APIRouter()\nx%[2]d.include_router(x%[1]d)\nx%[2]d.include_router(x%[1]d)\n",
	} {
		var source strings.Builder
		source.WriteString("from fastapi import FastAPI, APIRouter\nx0 = APIRouter()\n")
		for i := range 60 {
			fmt.Fprintf(&source, step, i, i+1)
		}
		source.WriteString("x60()\nFastAPI().include_router(x60)\n")
		gaps := project{"main.py": source.String()}.extract(contract.Routes).Gaps
		assert.True(t, slices.ContainsFunc(gaps, func(gap contract.Gap) bool { return strings.Contains(gap.Reason, "too many steps") }), name)
	}
}

func TestCallersAreNotSoughtWithoutEnd(t *testing.T) {
	for _, imports := range []string{"", "from flask import Flask\n"} {
		var source strings.Builder
		source.WriteString(imports + "def x0():\n    handlers.get(kind)(event)\ndef slow0(): pass\n")
		for i := range 100 {
			fmt.Fprintf(&source, "def slow%[2]d():\n    slow%[1]d()\n    slow%[1]d()\ndef x%[2]d():\n    x%[1]d()\n", i, i+1)
		}
		source.WriteString("def main():\n    slow100()\n    x100()\nstart = main\n")
		assert.Empty(t, project{"main.py": source.String()}.extract(contract.Routes).Gaps)
	}
}
