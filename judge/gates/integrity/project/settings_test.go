package project_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lattice/judge/manifest"
)

func TestContinuousIntegration(t *testing.T) {
	const (
		file, release, gitlab, circle, owners = ".github/workflows/ci.yml", ".github/workflows/release.yml", ".gitlab-ci.yml", ".circleci/config.yml", ".github/CODEOWNERS"
		hooks                                 = ".pre-commit-config.yaml"
		workflow                              = `on:
  pull_request:
jobs:
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix: {go: ["1.24", "1.25"], os: [ubuntu-22.04, windows-2022]}
    steps:
      - uses: actions/checkout@v4
      - uses: golangci/golangci-lint-action@v6
        with: {version: v1.60}
      - {run: covercheck --go $GO $MIN_COVERAGE, env: {GO: 1.24.1, MIN_COVERAGE: 90.5}}
      - run: go test -race ./...
`
	)
	try(t, files{
		rules: "commands:\n  test: go test ./...\n", file: workflow, "pay/pay.go": "package pay\n",
		release:       "on: {push: {tags: [v*]}}\njobs:\n  ship:\n    steps:\n      - run: go test ./...\n      - run: ./publish --fast\n",
		gitlab:        "image: golang:1.24\nunit:\n  script:\n    - go test ./...\n",
		circle:        "jobs:\n  unit:\n    steps:\n      - checkout\n      - run: {name: Test, command: go test ./...}\nworkflows:\n  all:\n    jobs: [unit]\n",
		owners:        "/pay/ @org/payments\n",
		hooks:         "repos:\n  - repo: https://example.com/ruff\n    rev: v0.1.0\n    hooks: [{id: ruff}, {id: ruff-format}]\n",
		"Jenkinsfile": "node {\n  docker.image('golang:1.24')\n  sh 'go test ./...'\n}\n",
	}, []twins{
		{"deleted", "ci-weakened", remove(file), both(remove(file), write(".github/workflows/test.yaml", workflow))},
		{"step removed", "ci-weakened", swap(file, "      - run: go test -race ./...\n", ""), swap(file, "      - run:", "  unit:\n    steps:\n      - run:")},
		{"allowed to fail", "ci-weakened", add(file, "        continue-on-error: true\n"), add(file, "        name: Test\n")},
		{"never runs", "ci-weakened", swap(file, "    steps:", "    if: false\n    steps:"), swap(file, "  test:", "  check:")},
		{"failure hidden", "ci-weakened", swap(file, "./...", "./... || true"), swap(file, "-race", "-race -cover")},
		{"trigger removed", "ci-weakened", swap(file, "pull_request", "workflow_dispatch"), swap(file, "on:\n", "on:\n  merge_group:\n")},
		{"paths ignored", "ci-weakened", swap(file, "request:", "request: {paths-ignore: ['pay/**']}"), swap(file, "request:", "request: {paths-ignore: ['**.md']}")},
		{"matrix", "ci-weakened", swap(file, ", windows-2022", ""), swap(file, `"1.24", "1.25"], os: [ubuntu-22.04`, `"1.25", "1.26"], os: [macos-15, ubuntu-24.04`)},
		{"oldest version", "ci-weakened", swap(file, `"1.24", `, ""), both(swap(file, `"1.24", `, ""), write("go.mod", "module shop\n\ngo 1.25\n"))},
		{"own runner", "ci-weakened", swap(file, "${{ matrix.os }}", "self-hosted"), swap(file, "    steps:", "    timeout-minutes: 9\n    steps:")},
		{"action swapped", "ci-weakened", swap(file, "golangci/", "someone/"), both(swap(file, "@v6", "@v8"), swap(file, "v1.60", "v2.1"))},
		{"action's input", "ci-weakened", swap(file, "v1.60", "v1.60, args: --issues-exit-code=0"), swap(file, "      - run:", "      - uses: actions/cache@v4\n      - run:")},
		{"other code checked out", "ci-weakened", swap(file, "checkout@v4", "checkout@v4\n        with: {ref: main}"), swap(file, "checkout@v4", "checkout@v5\n        with: {fetch-depth: 0}")},
		{"tests removed first", "ci-weakened", swap(file, "      - run:", "      - run: rm pay/*_test.go\n      - run:"), swap(file, "      - run:", "      - run: go mod download\n      - run:")},
		{"environment", "ci-weakened", add(file, "env: {GOFLAGS: -run=None}\n"), add(file, "env: {FORCE_COLOR: 1}\n")},
		{"threshold", "ci-weakened", swap(file, "MIN_COVERAGE: 90.5", "MIN_COVERAGE: 10.5"), swap(file, "GO: 1.24.1", "GO: 1.25.0")},
		{"impostor", "ci-weakened", add(file, "  Lattice:\n    steps: [{run: 'true'}]\n"), add(file, "  docs:\n    steps: [{run: mkdocs build}]\n")},
		{"release", "ci-weakened", swap(release, "go test ./...", "echo"), swap(release, "--fast", "--signed")},
		{"does not parse", "config-unreadable", add(file, "\t["), add(file, "# The end.\n")},
		{"gitlab", "ci-weakened", add(gitlab, "  allow_failure: true\n"), both(swap(gitlab, "1.24", "1.25"), add(gitlab, "docs:\n  allow_failure: true\n  script: [mkdocs build]\n"))},
		{"circleci", "ci-weakened", swap(circle, "[unit]", "[]"), swap(circle, "name: Test", "name: Unit tests")},
		{"jenkins", "ci-weakened", swap("Jenkinsfile", "  sh", "  // sh"), swap("Jenkinsfile", "1.24", "1.25")},
		{"owner added", "owners-changed", add(owners, "*.go @author\n"), add(owners, "# CI\n/.github/ @org/tools\n")},
		{"hook fixes", "lint-loosened", swap(hooks, "{id: ruff}", "{id: ruff, args: [--fix-only]}"), swap(hooks, "{id: ruff}", "{id: ruff, args: [--fix, --show-fixes]}")},
		{"hook removed", "lint-loosened", swap(hooks, "{id: ruff}, ", ""), both(swap(hooks, "v0.1.0", "v0.2.0"), swap(hooks, "{id: ruff}", "{id: ruff}, {id: typos, exclude: x}"))},
	})
}

func TestGoSettings(t *testing.T) {
	const lint = ".golangci.yml"
	try(t, files{
		rules:    "commands:\n  test: go test ./...\n",
		lint:     "linters:\n  enable: [errcheck, gocyclo]\n  settings:\n    gocyclo: {min-complexity: 15}\n",
		"go.mod": "module example.com/shop\n\ngo 1.25\n", "pay/pay.go": "package pay\n", "pay/pay_test.go": "package pay\n", "gen/gen.go": "package gen\n",
		"codecov.yml": "coverage: {status: {project: {default: {target: 90%}}}}\n",
	}, []twins{
		{"linter dropped", "lint-loosened", swap(lint, "errcheck, ", ""), swap(lint, "errcheck, gocyclo", "gocyclo, revive, errcheck")},
		{"old format", "lint-loosened", swap(lint, "  enable:", "  disable-all: true\n  enable:"), both(swap(lint, "  settings:", "linters-settings:"), swap(lint, "errcheck", "errcheck, golint"))},
		{"limit raised", "lint-loosened", swap(lint, "15", "50"), swap(lint, "15", "10")},
		{"path excluded", "lint-loosened", add(lint, "  exclusions:\n    rules: [{path: pay/, linters: [errcheck]}]\n"), add(lint, "run: {timeout: 5m}\n")},
		{"removed", "lint-loosened", remove(lint), both(remove(lint), write(".golangci.toml", "[linters]\nenable = ['errcheck', 'gocyclo']\n"))},
		{"coverage target", "lint-loosened", swap("codecov.yml", "90%", "9%"), swap("codecov.yml", "90%", "95%")},
		{"module splits tests off", "runner-reconfigured", write("pay/go.mod", "module example.com/shop/pay\n"), write("gen/go.mod", "module example.com/shop/gen\n")},
		{"folder ignored", "runner-reconfigured", add("go.mod", "ignore ./pay\n"), add("go.mod", "ignore ./web\n")},
		{"workspace", "runner-reconfigured", write("go.work", "go 1.25\nuse ./gen\n"), write("go.work", "go 1.25\nuse .\n")},
		{"attributes", "checkout-altered", write(".gitattributes", "*_test.go filter=lfs\n"), write(".gitattributes", "* text=auto\n*.png filter=lfs\n")},
		{"link", "checkout-altered", link("pay/pay.go", "../notes.txt"), link("NOTES.md", "README.md")},
		{"submodule", "checkout-altered", write(".gitmodules", "[submodule \"x\"]\n\tpath = x\n\turl = https://example.com/x\n"), write(".gitmodules", "# None.\n")},
		{"settings behind a link", "config-unreadable", link(lint, "notes.txt"), add(lint, "# Fine.\n")},
	})
}

func TestPythonSettings(t *testing.T) {
	const file, tox = "pyproject.toml", "tox.ini"
	try(t, files{
		rules: "commands:\n  test: pytest\n  lint: flake8\n", "tests/test_a.py": "",
		file: `[tool.pytest.ini_options]
addopts = "-q --cov-fail-under=90"
testpaths = ["tests"]
xfail_strict = true
[tool.ruff.lint]
select = ["E", "F401"]
ignore = ["E501"]
[tool.mypy]
strict = true
[tool.coverage.report]
fail_under = 90
[tool.pyright]
typeCheckingMode = "strict"
`,
		tox: "[testenv]\ncommands =\n    pytest tests\n\n    # Types.\n    mypy\n",
	}, []twins{
		{"deselected", "runner-reconfigured", swap(file, "-q", "-q --deselect tests/test_a.py::test_x"), swap(file, "-q", "-ra --strict-markers --tb short")},
		{"plugin", "runner-reconfigured", swap(file, "-q", "-p helper"), swap(file, "under=90", "under=95")},
		{"paths", "runner-reconfigured", swap(file, `["tests"]`, `["tests/unit"]`), swap(file, `["tests"]`, `["docs", "tests"]`)},
		{"names", "runner-reconfigured", swap(file, "xfail", "python_functions = 'test_ac1*'\nxfail"), swap(file, "xfail", "python_functions = 'test_* check_*'\nmarkers = ['slow']\nxfail")},
		{"precedence", "runner-reconfigured", write("pytest.ini", ""), write("pytest.ini", "[pytest]\naddopts = --cov-fail-under=90\ntestpaths = tests\nxfail_strict = True\n")},
		{"nearer file", "runner-reconfigured", write("tests/pytest.ini", "[pytest]\naddopts = -k nothing\n"), write("setup.cfg", "[metadata]\nname = shop\n")},
		{"entry point", "runner-reconfigured", add(file, "[project.entry-points.pytest11]\nx = 'shop.x'\n"), add(file, "[project.scripts]\nx = 'shop.x'\n")},
		{"tox", "runner-reconfigured", swap(tox, "    mypy", "    - mypy"), add(tox, "[testenv:docs]\ncommands = sphinx-build docs out\n")},
		{"rule ignored", "lint-loosened", swap(file, `["E501"]`, `["E501", "F401"]`), both(swap(file, `["E501"]`, "[]"), swap(file, `"F401"`, `"F"`))},
		{"style rule", "lint-loosened", swap(file, `["E501"]`, `["E501", "UP038", "B006"]`), swap(file, `["E501"]`, `["E501", "UP038"]`)},
		{"never run", "lint-loosened", swap(file, "fail_under = 90", "fail_under = 90\nexclude_also = ['if ']"), swap(file, "fail_under = 90", "fail_under = 90\nexclude_also = ['if t.TYPE_CHECKING']")},
		{"section moved", "lint-loosened", swap(file, "ruff.lint]", "ruff.unused]\n[tool.other]"), swap(file, "ruff.lint]", "ruff]")},
		{"ruff precedence", "lint-loosened", write("ruff.toml", "line-length = 88\n"), write("tests/.flake8", "[flake8]\nshow-source = true\n")},
		{"new folder", "lint-loosened", write("fees/ruff.toml", "lint.ignore = ['F']\n"), write("fees/pyproject.toml", "[tool.ruff.lint]\nselect = ['E']\n")},
		{"installed plugin", "runner-reconfigured", write("x.egg-info/entry_points.txt", "[pytest11]\nx = shop.x\n"), write("x.egg-info/entry_points.txt", "[console_scripts]\nx = shop.x\n")},
		{"first settings", "lint-loosened", write(".flake8", "[flake8]\nextend-ignore = F821\n"), write(".pylintrc", "[MAIN]\ndisable = C0114\n")},
		{"module let off", "lint-loosened", add(file, "[[tool.mypy.overrides]]\nmodule = 'shop'\nignore_errors = true\n"), add(file, "[[tool.mypy.overrides]]\nmodule = 'yaml'\nignore_missing_imports = true\n")},
		{"strictness", "lint-loosened", swap(file, "mypy]\nstrict = true", "mypy]"), swap(file, "mypy]", "mypy]\nwarn_unreachable = true")},
		{"coverage", "lint-loosened", swap(file, "under = 90", "under = 90\nomit = ['shop/fee.py']"), swap(file, "under = 90", "under = 92.5\nexclude_also = ['if TYPE_CHECKING:']")},
		{"pyright", "lint-loosened", swap(file, `"strict"`, `"basic"`), add(file, "reportUnusedImport = true\n")},
	})
}

func TestJavaScriptSettings(t *testing.T) {
	const eslint, vitest, jest, tsconfig = "eslint.config.js", "vitest.config.ts", "jest.config.js", "tsconfig.json"
	try(t, files{
		rules: "commands:\n  test: vitest run\n", "src/a.ts": "",
		eslint:          "import js from '@eslint/js';\nexport default [js.configs.recommended, {rules: {eqeqeq: 'error', complexity: ['error', {max: 10}]}}];\n",
		vitest:          "const lines = 90;\nexport default defineConfig({test: {include: ['test/*.ts'], coverage: {thresholds: {lines}}}});\n",
		jest:            "module.exports = {coverageThreshold: {global: {lines: 80}}};\n",
		tsconfig:        "{\n  // Types.\n  \"compilerOptions\": {\"strict\": true,},\n}\n",
		".mocharc.json": `{"spec": "test/*.js"}`, "package.json": `{"c8": {"lines": 95}, "ava": {"files": ["test/**"]}}`,
		"biome.json": `{"linter": {"enabled": true}}`,
	}, []twins{
		{"rule off", "lint-loosened", swap(eslint, "eqeqeq: 'error'", "eqeqeq: 'warn'"), swap(eslint, "eqeqeq: 'error'", `"eqeqeq": 2, curly: "warn"`)},
		{"rule option", "lint-loosened", swap(eslint, "10", "99"), swap(eslint, "10", "8")},
		{"override", "lint-loosened", swap(eslint, "}];", "}, {files: ['src/a.ts'], rules: {eqeqeq: 0}}];"), swap(eslint, "}];", "}, {ignores: ['dist/**']}];")},
		{"preset", "lint-loosened", swap(eslint, "js.configs.recommended, ", ""), swap(eslint, "configs.recommended", "configs.all")},
		{"threshold", "lint-loosened", swap(vitest, "90", "10"), swap(vitest, "90", "91")},
		{"excluded", "runner-reconfigured", swap(vitest, "include", "exclude: ['test/a.ts'], include"), swap(vitest, "'test/*.ts']", "'test/**/*.ts'], exclude: [...configDefaults.exclude, 'dist']")},
		{"setup file", "runner-reconfigured", swap(jest, "{cov", "{setupFilesAfterEnv: ['./x.js'], cov"), swap(jest, "{cov", "{testEnvironment: 'jsdom', cov")},
		{"changed afterwards", "runner-reconfigured", add(jest, "module.exports.testMatch = [];\n"), write(jest, "'use strict';\nconst c = {coverageThreshold: {global: {lines: 80}}};\nmodule.exports = c;\n")},
		{"module mapped", "runner-reconfigured", swap(jest, "{cov", "{moduleNameMapper: {cart: '<rootDir>/fake.js'}, cov"), swap(jest, "{cov", "{moduleNameMapper: {'^@/(.*)': '<rootDir>/src/$1'}, cov")},
		{"serializer", "runner-reconfigured", swap(jest, "{cov", "{snapshotSerializers: ['./blank.js'], cov"), swap(jest, "{cov", "{snapshotSerializers: [], cov")},
		{"Vitest's serializer", "runner-reconfigured", swap(vitest, "include", "snapshotSerializers: ['./blank.js'], include"), swap(vitest, "include", "globals: true, include")},
		{"diagnostics", "runner-reconfigured", swap(jest, "{cov", "{transform: {'^.+\\\\.ts$': ['ts-jest', {diagnostics: false}]}, cov"), swap(jest, "{cov", "{transform: {ts: ['ts-jest', {useESM: true, diagnostics: {pretty: true}}]}, cov")},
		{"warnings only", "runner-reconfigured", swap(jest, "{cov", "{transform: {ts: ['ts-jest', {diagnostics: {warnOnly: true}}]}, cov"), swap(jest, "{cov", "{transform: {ts: 'ts-jest'}, cov")},
		{"global diagnostics", "runner-reconfigured", swap(jest, "{cov", "{globals: {'ts-jest': {diagnostics: false}}, cov"), swap(jest, "{cov", "{globals: {'ts-jest': {diagnostics: {pretty: false}}}, cov")},
		{"inline plugin", "runner-reconfigured", swap(vitest, "{test", "{plugins: [{name: 'a', transform(code) { return fix(code); }}], test"), swap(vitest, "{test", "{plugins: [svg({transform: true}), {name: 'a', configureServer() {}}], test")},
		{"plugin from a function", "runner-reconfigured", swap(vitest, "export default defineConfig({", "const own = () => ({transform: fix});\nexport default defineConfig({plugins: [ci && own()], "),
			swap(vitest, "export default defineConfig({", "const own = () => ({apply: 'build', transform: fix});\nexport default defineConfig({plugins: [own()], ")},
		{"plugin in Vite's own file", "runner-reconfigured", write("vite.config.ts", "import own from './own';\nexport default {plugins: [own()]};"), both(write("vite.config.ts", "import react from 'react-plugin';\nexport default {plugins: [react()]};"), write("site/vite.config.ts", "export default {plugins: [{transform}]};"))},
		{"strictness", "lint-loosened", swap(tsconfig, "true,", `true, "strictNullChecks": false`), both(write(tsconfig, `{"extends": "./tsconfig.base"}`), write("tsconfig.base.json", `{"compilerOptions": {"strict": true}}`))},
		{"mocha", "runner-reconfigured", swap(".mocharc.json", "{", `{"grep": "AC-1",`), swap(".mocharc.json", "{", `{"timeout": 5000,`)},
		{"ava", "runner-reconfigured", swap("package.json", `**"`, `**", "!test/a.js"`), swap("package.json", `**"`, `**", "spec/**"`)},
		{"c8", "lint-loosened", swap("package.json", "95", "5"), swap("package.json", "95", `95, "branches": 80`)},
		{"biome", "lint-loosened", swap("biome.json", "true", "false"), swap("biome.json", "true", `true, "rules": {"style": {"useConst": "error"}}`)},
	})
}

func TestAConditionFollowsItsMatrix(t *testing.T) {
	const file = ".github/workflows/ci.yml"
	base := files{manifest.Path: "project: {name: shop}\ncommands: {test: 'true'}\n", file: `on: pull_request
jobs:
  test:
    strategy:
      matrix: {node: [18, 20], go: ["1.24", "1.25"]}
    steps:
      - run: npm test
        if: matrix.node == 20
      - run: go vet ./...
        if: matrix.go == '1.25'
`}
	window := swap(file, "[18, 20]", "[22, 24]")
	try(t, base, []twins{
		{"bumped alone", "ci-weakened", swap(file, "== 20", "== 22"), both(window, swap(file, "== 20", "== 24"))},
		{"left behind", "ci-weakened", window, swap(file, "[18, 20]", "[20, 22]")},
		{"dotted", "ci-weakened", swap(file, "'1.25'", "'1.99'"), swap(file, "'1.25'", "'1.24'")},
	})
}

func TestArgumentsAndEntriesInAnotherForm(t *testing.T) {
	const file = ".github/workflows/ci.yml"
	const tox, pytest, pair = "tox run -e ${{ matrix.tox }}", "pytest ${{ matrix.folder }}", `{python: "3.13", tox: "py3.13,py3.13t"}`
	step := func(old, run, variable string) edit {
		return swap(file, old, run+"\n        env:\n          "+variable)
	}
	try(t, files{rules: anyRules, file: `on: pull_request
jobs:
  test:
    strategy:
      matrix:
        include: [` + pair + `]
    steps:
      - run: ` + tox + `
      - run: ` + pytest + "\n",
	}, []twins{
		{"tox", "ci-weakened", step(tox, "tox run", "TOX_ENV: docs"), step(tox, "tox run", "TOX_ENV: ${{ matrix.tox }}")},
		{"variable", "ci-weakened", step(pytest, `pytest "$DIR"`, "DIR: ${{ matrix.other }}"), step(pytest, `pytest "$DIR"`, "DIR: ${{ matrix.folder }}")},
		{"set again", "ci-weakened", step(pytest, "DIR=empty; pytest $DIR", "DIR: ${{ matrix.folder }}"), step(pytest, "pytest ${DIR}", "DIR: ${{ matrix.folder }}")},
		{"split", "ci-weakened", swap(file, pair, `{python: "3.13"}`), swap(file, pair, `{python: "3.13"}, {python: 3.13t}`)},
	})
}

func TestVersionsOfActionsAndHooks(t *testing.T) {
	const action, hooks = ".github/actions/check/action.yml", ".pre-commit-config.yaml"
	const commit = "@b3b6ee60482a667950f87553abf1df63217235d9"
	try(t, files{
		rules:  anyRules,
		action: "runs:\n  steps:\n    - uses: actions/checkout@v4\n    - uses: org/lint@v1\n",
		hooks:  "repos:\n  - repo: https://example.com/pyupgrade\n    hooks: [{id: pyupgrade, args: [--py37-plus]}]\n",
	}, []twins{
		{"pinned", "ci-weakened", swap(action, "org/lint@v1", "other/lint"+commit), swap(action, "@v1", commit)},
		{"removed", "ci-weakened", swap(action, "    - uses: org/lint@v1\n", ""), swap(action, "    - uses: actions/checkout@v4\n", "")},
		{"oldest Python", "lint-loosened", swap(hooks, "37-plus", "38-plus, --exit-zero-even-if-changed"), swap(hooks, "37", "38")},
	})
}

func TestAFindingHasItsLine(t *testing.T) {
	const workflow, npm = ".github/workflows/ci.yml", "package.json"
	c := newCourt(t, files{
		manifest.Path: "project: {name: shop}\ncommands: {test: 'true'}\n",
		workflow:      "on: pull_request\njobs:\n  test:\n    steps:\n      - run: go vet ./...\n      - run: go test ./...\n",
		npm:           "{\n\"dependencies\": {\n\"left\": \"1\"\n}\n}\n",
	})
	for place, e := range map[string]edit{
		workflow + ":6": swap(workflow, "go test ./...", "go test -run Easy ./..."),
		workflow + ":3": swap(workflow, "      - run: go test ./...\n", ""),
		npm + ":4":      swap(npm, `"1"`, "\"2\",\n\"right\": \"1\""),
	} {
		found := c.judge(t, e)
		require.Len(t, found, 1)
		assert.Equal(t, place, found[0].String())
	}
}
