package project_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Whatever is in a file, the check ends without a fault of its own, and says the same again.
func TestDamagedFilesAreJudgedAlike(t *testing.T) {
	base := files{
		rules:                      "commands:\n  test: make test && npm test\n",
		"Makefile":                 "A := $(shell date)\ndefine B\n$(A)\nendef\nifdef A\ntest: x ; go test $(B) $$y\nelse\n%.o: A = 1\nendif\n",
		"package.json":             `{"scripts": {"test": "A=1 env npx --yes jest > x | tee $(a) ; npm --prefix x run y -- z"}, "dependencies": {"a": "npm:@b/c@1"}}`,
		"eslint.config.js":         "const a = {b, ...c, [d]: ''}; export default defineConfig([a, {rules: {x: [2, {}]}}, () => { return a }]);\n",
		".github/workflows/ci.yml": "on: [push]\njobs: {a: {strategy: {matrix: {b: [1]}}, steps: [{run: 'x=1; make ${{ a }}'}, {uses: a@b, with: {args: c}}]}}\n",
		".gitlab-ci.yml":           "a: {script: [make test], when: manual}\n",
		"requirements.txt":         "-r a\n-e .[b]\nc @ d\n", "yarn.lock": "\"@a/b@1\":\n  version \"1\"\n  resolved \"x\"\n",
		"tox.ini": "[testenv]\ncommands =\n  pytest {posargs}\n[pytest]\naddopts = -k\n", "go.mod": "module a\nrequire b.c/d v1.0.0\n",
	}
	c, random := newCourt(t, base), rand.New(rand.NewPCG(1, 2))
	for range 20 {
		damaged := files{}
		for _, file := range slices.Sorted(maps.Keys(base)) {
			text := base[file]
			at := random.IntN(len(text))
			insert := strings.Split(`,",',$(,),@,=,:,[],{}, ,-,`+"\n", ",")
			damaged[file] = text[:at] + insert[random.IntN(len(insert))] + text[min(len(text), at+random.IntN(6)):]
		}
		damage := func(_ *testing.T, head files) { maps.Copy(head, damaged) }
		assert.Equal(t, c.judge(t, damage), c.judge(t, damage))
	}
}
