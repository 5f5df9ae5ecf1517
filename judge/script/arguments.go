package script

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The options of test runners and linters, by what they do to a check. One that
// is in no list can be neither added nor dropped.
var (
	cosmetic = strings.Fields(`-vv -vvv -q -qq -s -ra -rA -rs -rf* -rx* -rE* -x -l -json --verbose --quiet --silent --color* --no-color --tb --durations* --showlocals
		--no-header --capture --maxfail --exitfirst --bail -failfast -timeout --timeout --test-timeout --testTimeout -parallel -j -j[0-9]* -n --numprocesses --dist --maxWorkers --runInBand --serial
		--test-concurrency --cache --cache-dir --cache-location --cache-clear --no-cache --pretty --output-format --out-format --format --junit* --cov-report -coverprofile -covermode -coverpkg --test-reporter-destination
		--enable-source-maps --experimental-strip-types --experimental-vm-modules --no-warnings --run --import-mode --show-diff-on-failure --show-capture --log-* -trimpath -ldflags -o`)
	stricter = strings.Fields(`-race -cover -shuffle --cov --cov-branch --coverage --experimental-test-coverage --check-coverage --100 --all --strict* --doctest-* --check --noEmit
		--recursive --forbid-* --check-leaks --detectOpenHandles --ci --all-files --enable -E --extend-select --report-unused-* -Werror --locked --frozen`)
	laxer = strings.Fields(`-short -run -skip -k -m --deselect --ignore* --exclude* --skip* --grep -g --fgrep -t --test-name-pattern --test-skip-pattern --test-only --testNamePattern
		--testPathIgnorePatterns --passWithNoTests --exit-zero --disable --extend-ignore --lf --last-failed --collect-only --co --reruns --retry --retries --no-cov --fix`)
	floors   = strings.Fields(`--cov-fail-under --fail-under --lines --branches --functions --statements --test-coverage-lines --test-coverage-branches --test-coverage-functions`)
	ceilings = strings.Fields(`--max-warnings --max-line-length --max-complexity --line-length`)
	// valued options take the next word, unless they are joined to one by =.
	valued = slices.Concat(floors, ceilings, strings.Fields(`--tb --durations --maxfail -timeout --timeout -parallel -n --dist --maxWorkers --output-format --out-format --format
		--junitxml --junit-xml --cov --cov-report -coverprofile -covermode -coverpkg --import-mode -ldflags -o -count -run -skip -k -m -p -W -c -t -g -E -e -tags --deselect --ignore --ignore-glob
		--ignore-pattern --exclude --grep --test-name-pattern --test-skip-pattern --enable --disable --ext --reporter --test-reporter --config --project --require --import --reruns`))
	builtInReporters = strings.Fields("spec tap dot junit lcov json text html verbose default min list github-actions")
)

type option struct{ name, value string }

func (o option) in(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, o.name)
		return matched
	})
}

func (o option) isCosmetic(program string) bool {
	switch o.name {
	case "--reporter", "--test-reporter":
		return slices.Contains(builtInReporters, o.value)
	case "-v":
		// To JavaScript's tools this means: print the version and stop.
		return slices.Contains([]string{"go", "golangci-lint", "pytest", "unittest", "tox", "mypy", "ruff", "flake8"}, program)
	case "-count":
		return o.value != "0"
	case "-o", "-l", "-n", "-q":
		// Elsewhere these override settings, list files, or run nothing.
		return program == map[string]string{"-o": "go", "-l": "pytest", "-n": "pytest", "-q": "pytest"}[o.name]
	}
	return o.in(cosmetic) || o == option{"-p", "no:cacheprovider"}
}

func split(args []string) (options []option, operands []string) {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			operands = append(operands, args[i])
			continue
		}
		name, value, joined := strings.Cut(args[i], "=")
		if !joined && slices.Contains(valued, name) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			i++
			value = args[i]
		}
		if name != "--" {
			options = append(options, option{name, value})
		}
	}
	return options, operands
}

// NarrowsArguments reports whether a checking program may notice less with its
// new arguments than with its old ones.
func NarrowsArguments(program string, before, after []string) bool {
	oldOptions, oldOperands := split(before)
	newOptions, newOperands := split(after)
	for _, old := range oldOptions {
		kept := slices.ContainsFunc(newOptions, func(o option) bool { return o == old || o.tightens(old) })
		if !kept && !old.isCosmetic(program) && !old.in(laxer) && (old.name != "-W" || old.value == "error") {
			return true
		}
	}
	for _, added := range newOptions {
		isLimit := added.in(floors) || added.in(ceilings)
		switch {
		case slices.Contains(oldOptions, added), added.isCosmetic(program), added == option{"-W", "error"}:
		case added.in(stricter) && added.value != "false":
		case isLimit && !slices.ContainsFunc(oldOptions, func(old option) bool { return old.name == added.name && !added.tightens(old) }):
		default:
			return true
		}
	}
	return narrowsOperands(program, oldOperands, newOperands)
}

func (o option) tightens(old option) bool {
	now, err := strconv.ParseFloat(o.value, 64)
	was, oldErr := strconv.ParseFloat(old.value, 64)
	return err == nil && oldErr == nil && o.name == old.name && (o.in(floors) && now >= was || o.in(ceilings) && now <= was && now >= 0)
}

func narrowsOperands(program string, before, after []string) bool {
	if len(before) == 0 {
		return slices.ContainsFunc(after, func(operand string) bool { return !slices.Contains([]string{".", "./...", "run"}, operand) })
	}
	// With no paths most tools look everywhere, and go only in one folder.
	if len(after) == 0 {
		return program == "go" || slices.ContainsFunc(before, isSubcommand)
	}
	// A word put first may be another subcommand, and one with = a setting.
	return isSubcommand(before[0]) && after[0] != before[0] ||
		slices.ContainsFunc(after, func(operand string) bool {
			return strings.ContainsAny(operand, "=>") && !slices.Contains(before, operand)
		}) ||
		slices.ContainsFunc(before, func(old string) bool { return !Covered(old, after) })
}

func isSubcommand(word string) bool {
	return slices.Contains([]string{"run", "check", "format", "report", "lint", "ci"}, word)
}

// Covered reports whether one of the paths or globs takes in all that another does.
func Covered(old string, patterns []string) bool {
	old = path.Clean(old)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = path.Clean(pattern)
		if pattern == "." && strings.HasSuffix(old, "...") {
			return false
		}
		folder := path.Clean(strings.TrimSuffix(pattern, "..."))
		if pattern == old || folder == "." || strings.HasPrefix(old+"/", folder+"/") {
			return true
		}
		return doublestar.MatchUnvalidated(pattern, old) && (strings.Contains(pattern, "**") || !strings.Contains(old, "**"))
	})
}
