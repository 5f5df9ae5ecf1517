package script

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func scripts(calls []Call) []string {
	var files []string
	for _, call := range calls {
		files = append(files, call.Script)
	}
	return files
}

func TestCalls(t *testing.T) {
	for command, want := range map[string][]string{
		"./check.sh":                                {"check.sh"},
		`bash -euo pipefail "tools/a b.sh" x`:       {"tools/a b.sh"},
		"A=1 env B=2 timeout 30 python3.12 -u c.py": {"c.py"},
		"(cd web && ./a.sh) && ./b.sh | tee log":    {"web/a.sh", "b.sh"},
		"${PROJECT_ROOT}/a.sh $(./b.sh)":            {"a.sh", "b.sh"},
		`bash -c 'cd x; . ./env.sh'`:                {"x/env.sh"},
		"if true; then node -r ./hook a.js; fi":     {"a.js"},
		"go run tools/check.go ./...":               {"tools/check.go"},
		"uv run python tools/check.py":              {"tools/check.py"},

		"node --check src/cart.js":       nil,
		"node --test test/a.js":          nil,
		"python3 -m py_compile src/a.py": nil,
		"bash -n src/a.sh":               nil,
		"go vet ./... && grep x src/a.c": nil,
		"/usr/bin/true; ../outside.sh":   nil,
		"cd $SOMEWHERE && ./a.sh":        nil,
		"if then":                        nil,
	} {
		calls, _ := Calls(command)
		assert.Equal(t, want, scripts(calls), command)
	}
}

func TestAScriptNamesItsNeighbours(t *testing.T) {
	calls := CallsIn("tools/check.sh", `
here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
source "$here/lib.sh"
"$(dirname "$0")/../other.sh"
`)
	assert.Equal(t, []string{"tools/lib.sh", "other.sh"}, scripts(calls))
}
