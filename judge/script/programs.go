package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Each entry is a program, or a program and its subcommand after a colon.
var (
	checkers = strings.Fields(`go:test go:vet go:build gotestsum golangci-lint staticcheck govulncheck gofmt gofumpt
		pytest py.test unittest tox nox coverage ruff flake8 pylint mypy pyright basedpyright black isort bandit compileall pre-commit
		node:--test node:--check jest vitest mocha ava tap uvu playwright cypress c8 nyc tsc tsgo tsd vue-tsc eslint xo biome oxlint prettier stylelint
		bun:test deno:test deno:lint deno:check npm:test npm:t yarn:test pnpm:test npm:audit
		cargo:test cargo:clippy cargo:check cargo:build mvn gradle gradlew rspec phpunit dotnet:test shellcheck actionlint`)
	bystanders = strings.Fields(`echo printf true : ls pwd cat date sleep which mkdir uname whoami env printenv head tail tee wc tr cut dirname basename nproc
		apt apt-get apk brew choco yum dnf pacman pip pip3 pipx corepack rustup nvm curl wget codecov coveralls
		go:version go:env go:install go:get go:mod go:list go:clean git:describe git:rev-parse git:log git:status git:fetch git:config
		npm:ci npm:install npm:i yarn:install pnpm:install pnpm:i bun:install uv:sync uv:pip uv:venv uv:python poetry:install poetry:config venv`)
	// launchers start the program that follows them.
	launchers = strings.Fields(`npx bunx uvx uv:run poetry:run pipenv:run pdm:run hatch:run pnpm:exec npm:exec go:tool python:-m coverage:run`)
	// These options of a launcher choose only among what the project declares.
	launcherSwitches = strings.Fields(`-m -y --yes -- --locked --frozen --no-sync --no-install --no-default-groups --no-dev --dev --all-extras --all-groups --isolated`)
	launcherSettings = strings.Fields(`--group --only-group --extra --python`)
)

// listed returns how many of the words an entry of the list matches, or 0.
func listed(list, words []string) int {
	switch {
	case len(words) > 1 && slices.Contains(list, words[0]+":"+words[1]):
		return 2
	case slices.Contains(list, words[0]):
		return 1
	}
	return 0
}

// Command is the step's words from the program that does the work.
func (s Step) Command() []string {
	words := slices.Clone(s.Words)
	for {
		if strings.HasPrefix(words[0], "python") && !strings.Contains(words[0], "/") {
			words[0] = "python"
		} else if words[0] == "richgo" {
			words[0] = "go"
		} else if strings.Contains(words[0], "node_modules/.bin/") {
			words[0] = path.Base(words[0])
		}
		count := listed(launchers, words)
		for count > 0 && count < len(words) {
			name, _, joined := strings.Cut(words[count], "=")
			if takesValue := slices.Contains(launcherSettings, name); takesValue && !joined {
				count++
			} else if !takesValue && !slices.Contains(launcherSwitches, name) {
				break
			}
			count++
		}
		if count == 0 || count >= len(words) || strings.HasPrefix(words[count], "-") {
			return words
		}
		words = words[count:]
	}
}

// IsCheck reports whether the step is known to test, lint or build.
func (s Step) IsCheck() bool {
	words := s.Command()
	if listed(checkers, words) > 0 {
		return true
	}
	return !s.isBystander() && slices.ContainsFunc(words[:min(len(words), 3)], func(word string) bool {
		word = strings.ReplaceAll(strings.ToLower(word), "latest", "")
		return strings.Contains(word, "test") || strings.Contains(word, "lint") || strings.Contains(word, "check") || strings.Contains(word, "codeql")
	})
}

func (s Step) writes() bool {
	return slices.ContainsFunc(s.Words[1:], func(word string) bool {
		isOption := strings.HasPrefix(word, "-")
		switch s.Words[0] {
		case "tee":
			return !isOption && !isLog(word)
		case "curl", "wget":
			return !isOption && slices.Contains([]string{".go", ".py", ".js", ".ts", ".json", ".toml"}, path.Ext(word))
		}
		return strings.HasPrefix(word, ">")
	}) || strings.HasPrefix(s.Words[0], ">") || strings.HasPrefix(s.String(), "go mod edit")
}

// isBystander reports whether the step neither checks nor alters the project.
func (s Step) isBystander() bool {
	words := s.Command()
	if s.writes() {
		return false
	}
	// A make variable that nothing defines looks to a shell like a command.
	if len(words) == 1 && words[0] == strings.ToUpper(words[0]) && syntax.ValidName(words[0]) {
		return true
	}
	if slices.Contains([]string{"rm", "rimraf", "del-cli", "del"}, words[0]) {
		return !slices.ContainsFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") && !isOutput(word) })
	}
	// GitHub passes a variable on to later steps when it is echoed to a file.
	setsVariable := slices.ContainsFunc(words[1:], func(word string) bool {
		name, _, assigns := strings.Cut(word, "=")
		return assigns && Steers(name) && !strings.HasPrefix(name, "-")
	})
	return !setsVariable && (listed(bystanders, words) > 0 || words[0] == "export" || len(words) == 2 && words[1] == "--version")
}

func isOutput(file string) bool {
	top, _, _ := strings.Cut(path.Clean(file), "/")
	return slices.Contains(strings.Fields("dist distribution build out bin tmp .cache .nyc_output .coverage coverage coverage.out htmlcov"), top)
}

// isHarmless reports whether running the step first leaves later checks as they were.
func (s Step) isHarmless() bool {
	words := s.Command()
	rewrites := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"--fix", "--write", "-w", "-u", "-update", "--update", "--updateSnapshot", "--snapshot-update"}, word)
	})
	isTask := slices.Contains([]string{"make", "npm", "yarn", "pnpm", "bun"}, words[0]) && (s.IsCheck() || slices.Contains(words, "build"))
	return s.isBystander() || (listed(checkers, words) > 0 || isTask) && !rewrites && !s.writes()
}
