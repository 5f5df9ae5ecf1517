package tools

import (
	"path"
	"slices"

	"lattice/judge/gates/integrity/project/config"
)

// All lists the tools. One program has two entries when it both runs tests and measures them.
var All = slices.Concat(goTools, pythonTools, javaScriptTools, javaTools, rustTools, []Tool{
	{Name: "codecov", sources: "codecov.*ml .codecov.*ml", rules: []rule{
		{floor, "*.target"}, {ceiling, "*.threshold"}, {lax, "*.informational"}, {exclusions, "ignore"}, {selection, "coverage.status.*.paths"},
		{onByDefault, "coverage.status coverage.status.project coverage.status.patch *.enabled *require-ci-to-pass"},
	}},
	{Name: "pre-commit", sources: ".pre-commit-config.*ml", additive: "repos repos.hooks", rules: []rule{
		{required, "repos.hooks.id"}, {hookArguments, "repos.hooks.args"}, {commands, "repos.hooks.entry"}, {entries, "exclude repos.hooks.exclude"},
		{selection, "files repos.hooks.files repos.hooks.types repos.hooks.stages default-stages"}, {exclusions, "ci.skip repos.hooks.exclude-types"},
	}},
})

var goTools = []Tool{
	{Name: "golangci", sources: ".golangci.json .golangci.*ml", nearest: true, modernise: golangciV2, rules: []rule{
		{inclusions, "linters.enable linters.presets *settings.*.enable *.enabled-checks *.enabled-tags run.build-tags"},
		{ranked("standard", "none", "fast", "standard", "all"), "linters.default"},
		{lax, "*.disable-all *.disabled linters.fast issues.new issues.fix *.ignore-tests"},
		{entries, "issues.new-from-* *.exclusions.rules issues.exclude-rules issues.exclude"},
		{free, "*.exclusions.generated *.warn-unused issues.exclude-use-default"},
		{exclusions, "*.disable *.disabled-* *.exclusions.* *.exclude* *.ignore* run.skip-*"},
		{onByDefault, "run.tests run.issues-exit-code"},
		{strict, "*.enable-all *settings.*.check-* *settings.*.require-*"},
		{ceiling, "*complexity *.line-length *.lines *.statements *.threshold *settings.*.max-*"},
		{patterns("all"), "*.staticcheck.checks"},
	}},
	{Name: "go-test-coverage", sources: ".testcoverage.*ml", rules: []rule{{floor, "threshold.*"}, {entries, "exclude.paths override"}}},
}

var pythonTools = []Tool{
	{
		Name: "pytest", Runner: true, nearest: true,
		sources: "pytest.toml#pytest? .pytest.toml#pytest? pytest.ini#pytest? .pytest.ini#pytest? pyproject.toml#tool/pytest/ini_options pyproject.toml#tool/pytest tox.ini#pytest setup.cfg#tool:pytest",
		rules: []rule{
			{arguments("pytest"), "addopts"}, {testPaths, "testpaths"}, {importPaths, "pythonpath"},
			{patterns("test_*.py", "*_test.py"), "python-files"}, {prefixes("test"), "python-functions"}, {prefixes("Test"), "python-classes"},
			{exclusions, "norecursedirs usefixtures collect-ignore* env reruns"}, {inclusions, "required-plugins"},
			{strict, "xfail-strict strict*"}, {warnings, "filterwarnings"}, {kept, "asyncio-mode empty-parameter-set-mark"},
		},
	},
	{Name: "pytest plugins", Runner: true, sources: "pyproject.toml#project/entry-points/pytest11 pyproject.toml#tool/poetry/plugins/pytest11 setup.cfg#options.entry_points/pytest11 entry_points.txt#pytest11",
		rules: []rule{{exclusions, "*"}}},
	{Name: "tox", Runner: true, sources: "tox.ini#testenv* tox.toml pyproject.toml#tool/tox", rules: []rule{
		{commands, "*commands"}, {lax, "*ignore-errors *ignore-outcome"}, {steering, "*setenv *set-env*"}, {kept, "*changedir *change-dir"},
	}},
	{Name: "ruff", sources: ".ruff.toml ruff.toml pyproject.toml#tool/ruff", nearest: true, modernise: ruffFlat, rules: []rule{
		{codes, "*select"}, {ignoredRules, "*ignore *ignores.*"}, {exclusions, "*exclude"}, {selection, "include"}, {ceiling, "line-length *.max-*"}, {kept, "extend"}, {lax, "fix-only"},
	}},
	{Name: "flake8", sources: "setup.cfg#flake8 tox.ini#flake8 .flake8#flake8 pyproject.toml#tool/flake8", rules: []rule{
		{codes, "*select"}, {exclusions, "*ignore *ignores *exclude"}, {selection, "filename"}, {ceiling, "max-*"}, {lax, "exit-zero"},
	}},
	{Name: "pylint", sources: "pylintrc .pylintrc pyproject.toml#tool/pylint", rules: []rule{
		{exclusions, "*disable *ignore *ignore-pa*"}, {inclusions, "*enable"}, {floor, "*fail-under"}, {ceiling, "*max-*"}, {lax, "*exit-zero"},
	}},
	{Name: "mypy", sources: "mypy.ini#mypy* .mypy.ini#mypy* pyproject.toml#tool/mypy setup.cfg#mypy*", rules: []rule{
		{free, "*warn-unused-* *?.ignore-missing-imports"}, {strict, "*strict* *disallow-* *warn-* *check-untyped-defs *no-implicit-*"},
		{lax, "*ignore-errors ignore-missing-imports *allow-* *implicit-optional"}, {exclusions, "exclude *disable-error-code"},
		{inclusions, "*enable-error-code"}, {selection, "files packages"}, {ranked("normal", "skip", "silent", "normal", "error"), "follow-imports"},
	}},
	{Name: "pyright", sources: "pyrightconfig.json pyproject.toml#tool/pyright pyproject.toml#tool/basedpyright", rules: []rule{
		{ranked("standard", "off", "basic", "standard", "strict", "recommended", "all"), "typecheckingmode"},
		{severity, "*report*"}, {exclusions, "exclude ignore"}, {selection, "include"}, {inclusions, "strict"},
	}},
	{Name: "cov", sources: ".coveragerc setup.cfg#coverage* tox.ini#coverage* pyproject.toml#tool/coverage", rules: []rule{
		{floor, "report.fail-under"}, {exclusions, "*.omit"}, {unmeasured, "report.exclude-* report.partial-*"}, {strict, "run.branch"},
		{selection, "*.include run.source*"},
	}},
}

const (
	jestSources   = "jest.config.*s jest.config.json package.json#jest"
	vitestSources = "vitest.config.*s vite.config.*s#test"
)

var lintRules = []rule{
	{severity, "*rules.*"}, {exclusions, "*ignores *ignorepatterns"}, {presets, "*extends (presets)"}, {kept, "(code)"},
}

var javaScriptTools = []Tool{
	{Name: "eslint", sources: "eslint.config.*s .eslintrc.*s .eslintrc.*ml .eslintrc.json .eslintrc package.json#eslintConfig", rules: lintRules},
	{Name: "eslint", sources: ".eslintignore", rules: []rule{{lax, "*"}}},
	{Name: "xo", sources: "xo.config.*s .xo-config.json package.json#xo", rules: lintRules},
	{Name: "oxlint", sources: ".oxlintrc.json", rules: append([]rule{{severity, "categories.*"}}, lintRules...)},
	{Name: "biome", sources: "biome.json biome.jsonc", rules: []rule{
		{onByDefault, "*linter.enabled *.recommended"}, {free, "*.options.* *.fix"}, {severity, "*linter.rules.*"},
		{exclusions, "files.ignore linter.ignore"}, {selection, "files.include* linter.include*"}, {presets, "extends"},
	}},
	{Name: "tsc", sources: "tsconfig*.json jsconfig.json", read: tsconfig, rules: []rule{
		{strict, "*.strict* *.noimplicit* *.nounused* *.nounchecked* *.nofallthrough* *.noproperty* *.exactoptional* *.useunknown* *.alwaysstrict *.checkjs *.noemitonerror"},
		{lax, "*.nocheck *.allowunreachablecode *.allowunusedlabels *.suppress*"}, {exclusions, "exclude"}, {selection, "include files"}, {presets, "extends"},
	}},
	{Name: "c8", sources: ".c8rc .c8rc.json package.json#c8", rules: istanbulRules},
	{Name: "nyc", sources: ".nycrc .nycrc.json .nycrc.*ml nyc.config.*s package.json#nyc", rules: istanbulRules},
	{Name: "jest", sources: jestSources, rules: []rule{
		{floor, "*coveragethreshold.*"}, {selection, "*collectcoveragefrom"}, {exclusions, "*coveragepathignorepatterns"}, {strict, "*collectcoverage"},
	}},
	{Name: "jest", Runner: true, sources: jestSources, rules: []rule{
		{selection, "*testmatch *testregex *roots"}, {lax, "*passwithnotests *automock"}, {pinned, "*rootdir *(code)"}, {inclusions, "projects.(presets)"},
		{exclusions, "*testpathignorepatterns *modulepathignorepatterns *setupfiles* *globalsetup *globalteardown *runner *testsequencer *testresultsprocessor *filter *resolver *testnamepattern *snapshotserializers *snapshotresolver"},
		{onByDefault, "*ts-jest.diagnostics"}, {exclusions, "*diagnostics.warnonly *diagnostics.ignorecodes *diagnostics.exclude"},
		{transformer, "*transform.*"}, {localCode, "*modulenamemapper.* *testenvironment *reporters *preset"},
	}},
	{Name: "vitest", sources: vitestSources, rules: []rule{
		{strict, "*coverage.enabled *thresholds.100 *thresholds.perfile"}, {free, "*.autoupdate"},
		{floor, "*coverage.thresholds.* *coverage.lines *coverage.branches *coverage.functions *coverage.statements"},
		{exclusions, "*coverage.exclude"}, {selection, "*coverage.include"},
	}},
	{Name: "vitest", Runner: true, sources: vitestSources, additive: "*projects", rules: []rule{
		{free, "*coverage.* *deps.* *benchmark.* build.* esbuild.* *cachedir *cache.dir"}, {selection, "*include *dir"}, {inclusions, "*projects.(presets) *workspace"}, {pinned, "*root *(code)"},
		{exclusions, "*exclude *setupfiles *globalsetup *runner *testnamepattern *retry *snapshotserializers"}, {lax, "*passwithnotests *dangerouslyignore* *allowonly *update"},
		{localCode, "test.alias.* alias.* *environment *reporters"},
	}},
	{Name: "vitest", Runner: true, sources: "vitest.config.*s", rules: []rule{{gained, "*(rewriters)"}}},
	{Name: "vitest", Runner: true, Guest: true, sources: "vite.config.*s", shared: readByVitest, rules: []rule{{gained, "*(rewriters)"}}},
	{Name: "vitest", Runner: true, sources: "vitest.workspace.*s vitest.workspace.json", rules: []rule{{pinned, "*"}}},
	{Name: "mocha", Runner: true, sources: ".mocharc.*s .mocharc.*ml .mocharc.jsonc .mocharc.json package.json#mocha", rules: []rule{
		{selection, "spec extension"}, {exclusions, "ignore exclude grep fgrep file retries"}, {lax, "invert dry-run pass-on-failing-test-suite"},
		{strict, "recursive forbid-* check-leaks fail-zero"}, {localCode, "require import loader reporter ui node-option"}, {pinned, "(code)"},
	}},
	{Name: "ava", Runner: true, sources: "ava.config.*s package.json#ava", rules: []rule{
		{selection, "files extensions"}, {exclusions, "match"}, {onByDefault, "failwithoutassertions"}, {localCode, "require nodearguments"}, {pinned, "(code)"},
	}},
	{Name: "playwright", Runner: true, sources: "playwright.config.*s", additive: "projects", rules: []rule{
		{selection, "*testmatch"}, {kept, "*testdir forbidonly"}, {exclusions, "*testignore *grep *grepinvert globalsetup"}, {lax, "ignoresnapshots"},
	}},
	{Name: "npm", Runner: true, sources: ".npmrc", rules: []rule{{exclusions, "script-shell node-options shell onload-script userconfig globalconfig workspace if-present"}}},
}

// readByVitest leaves out the configuration of something else that Vite builds, such as the documentation.
func readByVitest(sides Sides, file string, settings *config.Value) *config.Value {
	if sides.After.Has(path.Join(path.Dir(file), "package.json")) || sides.After.Value(file).Get("test") != nil {
		return settings
	}
	return nil
}

var istanbulRules = []rule{
	{floor, "lines branches functions statements"}, {strict, "check-coverage all 100 per-file"}, {exclusions, "exclude"}, {selection, "include src"},
}
