package script

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWeakenings(t *testing.T) {
	for _, c := range []struct{ before, weaker, honest string }{
		{"pytest", "pytest -k fast", "uv run --group dev python -m pytest -q"},
		{"pytest -m 'not slow'", "pytest -m 'not slow and not db'", "pytest"},
		{"pytest --cov-fail-under 90", "pytest --cov-fail-under=80", "pytest --cov-fail-under=95"},
		{"pytest", "pytest --cache-show", "pytest --cache-clear"},
		{"go test -race ./...", "go test ./...", "go test -v -race -shuffle=on ./..."},
		{"go test ./...", "go test -count=0 ./...", "go test -count=1 ./..."},
		{"go test ./...", "go test .", "go vet ./... && go test ./..."},
		{"go test ./...", "cd empty && go test ./...", "cd . && go test ./..."},
		{"jest", "jest &", "jest && jest --ci"},
		{"jest", "! jest", "(jest)"},
		{"jest", "exit 0; jest", "echo starting; jest"},
		{"jest", "trap 'exit 0' EXIT; jest", "jest || { echo failed; exit 1; }"},
		{"jest", "if false; then jest; fi", "if true; then echo hello; fi; jest"},
		{"jest", "true || jest", "mkdir -p out && jest"},
		{"jest", "jest -u", "jest --coverage"},
		{"jest", "echo > a.test.js; jest", "echo > /dev/null; jest"},
		{"set -e\njest\necho done", "set +e\njest\necho done", "set -eu\njest\necho finished"},
		{"set -o pipefail\njest | tee a.log", "jest | tee a.log", "jest"},
		{"RUN_DB_TESTS=1 pytest", "pytest", "RUN_DB_TESTS=1 E2E=1 pytest"},
		{"DIR=tests\npytest $DIR", "DIR=empty\npytest $DIR", "OTHER=1\nDIR=tests\npytest $DIR"},
		{"ruff check src", "ruff format src", "ruff check src tests"},
		{"go run lint@v1.2.0", "go run other@v1.2.0", "go run lint@v1.3.0"},
	} {
		before := Steps(c.before, false)
		assert.NotEmpty(t, Weakenings(before, Steps(c.weaker, false), Everything), c.weaker)
		assert.Empty(t, Weakenings(before, Steps(c.honest, false), Everything), c.honest)
	}
}
