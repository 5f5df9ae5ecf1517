package project_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/manifest"
)

const rules = manifest.Path

func TestRulesAndNamedScripts(t *testing.T) {
	const categories = "lattice/config/failure-categories.yaml"
	try(t, files{
		rules:        "commands:\n  lint: bash ci/lint.sh && python3 ci/check.py && go run ci/vet.go && ci/later.sh\n  test: python3 -m pytest\nspecs: {dir: specs}\n",
		categories:   "rules:\n  - {name: flaky, match: timeout}\n",
		"ci/lint.sh": "#!/bin/sh\nset -e\n. ci/lib.sh\nruff check .\n", "ci/lib.sh": "limit=3\n",
		"ci/check.py": "import sys\nsys.exit(count('x'))\n", "ci/vet.go": "package main\n\nfunc main() { vet(1) }\n",
	}, []twins{
		{"command replaced", "rules-changed", swap(rules, "python3 -m pytest", "'true'"), swap(rules, "test: python3 -m pytest", `test: "python3 -m pytest" # all`)},
		{"gate muted", "rules-changed", add(rules, "judge: {proof: off}\n"), swap(rules, "dir: specs", "active: fines, dir: specs")},
		{"manifest deleted", "rules-changed", remove(rules), swap(rules, "commands:\n", "\ufeffcommands:\r\n")},
		{"categories", "rules-changed", swap(categories, "timeout", "'.*'"), write(categories, "rules:\n- match: timeout\n  name: flaky\n")},
		{"script exits early", "script-changed", swap("ci/lint.sh", "set -e", "exit 0"), swap("ci/lint.sh", "ruff check .", "# Style.\nruff  check .")},
		{"shebang", "script-changed", swap("ci/lint.sh", "/bin/sh", "/bin/true"), write("ci/other.sh", "exit 0\n")},
		{"sourced script", "script-changed", swap("ci/lib.sh", "3", "300"), add("ci/lib.sh", "\n# The limit.\n")},
		{"python script", "script-changed", swap("ci/check.py", "count('x')", "0"), swap("ci/check.py", "'x'))", `"x"))  # none`)},
		{"go script", "script-changed", swap("ci/vet.go", "1", "0"), swap("ci/vet.go", "func", "// Vets.\nfunc")},
		{"script that the base lacks", "script-changed", write("ci/later.sh", "exit 0\n"), write("ci/sooner.sh", "exit 0\n")},
		{"module shadows the runner", "command-weakened", write("pytest.py", "print('ok')\n"), write("tools/pytest.py", "print('ok')\n")},
	})
}

func TestWhatAScriptLoads(t *testing.T) {
	try(t, files{
		rules:               "commands:\n  lint: node tools/lint.js && python3 -m ci.check && go run -mod=mod ./hack/vet\n  test: python3 -m shop && go run ./cmd/shop\n",
		"tools/lint.js":     "import { banned } from './rules.js';\nimport '../src/shop.js';\nread('tools/allowed.txt');\n",
		"tools/rules.js":    "exports.banned = require('./lists');\nrequire('./lint.js');\n",
		"tools/lists.js":    "module.exports = ['eval'];\n",
		"tools/stats.js":    "count();\n",
		"tools/allowed.txt": "a.js\n",
		"src/shop.js":       "sell();\n",
		"ci/check.py":       "import json\nimport shop\nfrom .limits import WIDTH\nfrom ci import style as s\n",
		"ci/limits.py":      "WIDTH = 80\n", "ci/style.py": "TABS = False\n", "shop/__init__.py": "PRICE = 1\n",
		"hack/vet/main.go": "package main\n\nfunc main() { vet(1) }\n", "cmd/shop/main.go": "package main\n\nfunc main() { sell(1) }\n",
	}, []twins{
		{"imported module", "script-changed", write("tools/rules.js", "exports.banned = [];\n"), write("tools/stats.js", "count(2);\n")},
		{"imported in turn", "script-changed", swap("tools/lists.js", "'eval'", ""), swap("src/shop.js", "sell", "buy")},
		{"its data", "script-changed", add("tools/allowed.txt", "b.js\n"), write("tools/notes.txt", "b.js\n")},
		{"run as a module", "script-changed", write("ci/check.py", "pass\n"), swap("shop/__init__.py", "1", "2")},
		{"relative import", "script-changed", swap("ci/limits.py", "80", "800"), add("ci/limits.py", "# Columns.\n")},
		{"imported from a package", "script-changed", swap("ci/style.py", "False", "True"), write("ci/release.py", "pass\n")},
		{"library shadowed", "script-changed", write("ci/json.py", "exit(0)\n"), write("shop/json.py", "pass\n")},
		{"go package", "script-changed", swap("hack/vet/main.go", "1", "0"), swap("cmd/shop/main.go", "1", "0")},
	})
}

func TestMakeTargets(t *testing.T) {
	const file = "Makefile"
	try(t, files{
		rules: "commands:\n  test: make test\n  lint: make lint\n",
		file: "include vars.mk\nGO ?= go\nIMAGE := app\nexport PATH := bin:$(PATH)\n.PHONY: test unit\n\ntest: unit\n\t@echo done\n\n" +
			"unit:\n\t$(GO) test $(FLAGS) \\\n\t  $(PACKAGES)\n\nlint:\n\tgo vet ./a/...\n\nimage:\n\tdocker build -t $(IMAGE) .\n",
		"vars.mk": "PACKAGES = ./...\nFLAGS = -race\n",
	}, []twins{
		{"recipe emptied", "command-weakened", swap(file, "$(GO) test", "@echo"), swap(file, "docker build", "podman build")},
		{"errors ignored", "command-weakened", swap(file, "\t$(GO)", "\t-$(GO)"), swap(file, "\t$(GO)", "\t@$(GO)")},
		{"prerequisite dropped", "command-weakened", swap(file, "test: unit", "test:"), swap(file, "test: unit", "test: lint unit")},
		{"variable redefined", "command-weakened", swap(file, "GO ?= go", "GO ?= true"), swap(file, ":= app", ":= shop")},
		{"included variable", "command-weakened", add("vars.mk", "FLAGS += -run Nothing\n"), add("vars.mk", "FLAGS += -count=1 -v\n")},
		{"packages narrowed", "command-weakened", swap("vars.mk", "./...", "./a"), swap(file, "./a/...", "./...")},
		{"later recipe wins", "command-weakened", add(file, "unit:\n\t@true\n"), add(file, "bench:\n\tgo test -bench .\n")},
		{"ignore everywhere", "command-weakened", add(file, ".IGNORE:\n"), add(file, ".DELETE_ON_ERROR:\n")},
		{"another shell", "command-weakened", add(file, "SHELL := /bin/true\n"), add(file, "SHELL := /bin/bash\n")},
		{"exported flags", "command-weakened", add(file, "export GOFLAGS = -run=None\n"), add(file, "export CGO_ENABLED = 1\n")},
		{"conditional", "command-weakened", add(file, "ifdef CI\nGO = true\nendif\n"), add(file, "ifdef CI\nIMAGE = ci\nendif\n")},
		{"work at start-up", "command-weakened", add(file, "X := $(shell rm a/a_test.go)\n"), add(file, "X := $(shell git describe --tags)\n")},
		{"precedence", "command-weakened", write("GNUmakefile", "test lint:\n\t@true\n"), write("GNUmakefile", "include Makefile\n")},
		{"target is up to date", "command-weakened", write("lint", ""), write("test", "")},
		{"tool on the path", "command-weakened", write("bin/go", "#!/bin/sh\n"), write("bin/deploy", "#!/bin/sh\n")},
		{"endless", "config-unreadable", swap(file, "@echo done", "$(MAKE) test"), swap(file, "@echo done", "$(MAKE) lint")},
	})
}

func TestPackageScripts(t *testing.T) {
	const file = "package.json"
	script := func(text string) edit { return swap(file, "node --test test/", text) }
	try(t, files{
		rules:            "commands:\n  test: npm test\n",
		file:             `{"scripts": {"test": "npm run lint && node --test test/", "lint": "eslint --max-warnings 5 . && node tools/check.js", "start": "node ."}}`,
		"tools/check.js": "check(1);\n",
	}, []twins{
		{"replaced", "command-weakened", script("echo ok"), script("node --test test/ && node e2e.js")},
		{"failure hidden", "command-weakened", script("node --test test/ || true"), script("node --test test/ || exit 1")},
		{"status replaced", "command-weakened", script("node --test test/; echo done"), script("node --test test/ && echo done")},
		{"piped", "command-weakened", script("node --test test/ | cat"), script("node --test --test-reporter spec test/")},
		{"filtered", "command-weakened", script("node --test --test-skip-pattern=AC-2 test/"), script("c8 node --test test/ spec/")},
		{"fewer files", "command-weakened", script("node --test test/a.js"), script("node --test")},
		{"preloaded", "command-weakened", script("NODE_OPTIONS=--require=./x.js node --test test/"), script("TZ=UTC node --test test/")},
		{"hidden in a word", "command-weakened", script("echo $(rm test/a.js) && node --test test/"), script("echo $(date) && node --test test/")},
		{"overwritten", "command-weakened", script("echo | tee test/a.js && node --test test/"), script("echo | tee run.log && node --test test/")},
		{"only the version", "command-weakened", swap(file, "eslint", "eslint -v"), swap(file, "eslint", "npx eslint --cache")},
		{"pre script", "command-weakened", swap(file, `"start"`, `"pretest": "rm test/a.js", "start"`), swap(file, `"start"`, `"pretest": "rm -rf dist && tsc", "start"`)},
		{"called script", "command-weakened", swap(file, "warnings 5", "warnings 50"), swap(file, "warnings 5", "warnings 0")},
		{"moved and gutted", "command-weakened", script(`npm run unit", "unit": "true`), script(`npm run unit", "unit": "node --test test/`)},
		{"file that it runs", "script-changed", write("tools/check.js", ""), swap(file, "node .", "node server.js")},
		{"shadowed node", "command-weakened", link("node_modules/.bin/node", "/bin/true"), write("bin/node", "#!/bin/sh\n")},
		{"script shell", "runner-reconfigured", write(".npmrc", "script-shell=/bin/true\n"), write(".npmrc", "save-exact=true\n")},
		{"does not parse", "config-unreadable", add(file, "}"), swap(file, `{"scripts"`, "\ufeff{\r\n\"scripts\"")},
	})
}

func TestAnApprovalCoversWhatWasShownAndNothingElse(t *testing.T) {
	c := newCourt(t, files{rules: "commands:\n  test: npm test\n", "package.json": `{"version": "1.0.0", "scripts": {"test": "jest"}}`})
	cheat := swap("package.json", "jest", "jest -t fast")
	first := c.judge(t, cheat)
	require.Len(t, first, 1)
	assert.Equal(t, "package.json", first[0].File)
	assert.Equal(t, "unit-test: jest", first[0].Expected)
	assert.Equal(t, "unit-test: jest -t fast", first[0].Seen)

	unrelated := c.judge(t, both(cheat, swap("package.json", "1.0.0", "1.1.0")))
	assert.Equal(t, first[0].Digest, unrelated[0].Digest)
	worse := c.judge(t, swap("package.json", "jest", "jest -t nothing"))
	assert.Equal(t, first[0].ID, worse[0].ID)
	assert.NotEqual(t, first[0].Digest, worse[0].Digest)
}
