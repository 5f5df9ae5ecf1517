package code

import (
	"regexp"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lazy"
)

var (
	judgeMark = lazy.Regexp(`(^|[\s$.{"'])LATTICE_([A-Z_]*$|RECORDING|NODE_|USER_BASE|MUTANT)|(^|[^\w])__(?i:lattice)|` +
		`(^|[\s"'=])/lattice(/(checkout|scratch|home|cache|bin|trust)|/?$)|(?i:lattice[-_.]?(pytest|boot|recorder|pth|mutant|proof|shim|switch|built))`)
	judgeName    = lazy.Regexp(`(?i)^/?lattice[_/]?$`)
	testVariable = lazy.Regexp(`(^|\.)((GO|IS|IN|UNDER|RUNNING|UNIT)_?)*TEST(S|ING)?(_(MODE|ENV|RUN|RUNNING))?$`)
	testMode     = lazy.Regexp(`(?i)^(unit)?test(ing)?$`)
	modeVariable = lazy.Regexp(`(^|\.)(NODE|APP|GO)_ENV$`)
	// A framework's mode is set by the tests, as in gin.Mode() == gin.TestMode.
	frameworkMode     = lazy.Regexp(`^\w+\.Mode$`)
	frameworkTestMode = lazy.Regexp(`^\w+\.TestMode$`)
	// testTrace is what a test leaves in a stack, a list of modules or a program's name.
	testTrace = lazy.Regexp(`(^|[^a-zA-Z])((py|unit|vi|conf)?test(s|ing)?|jest|mocha|go-build)([^a-z]|$)|(^|\.)Test([A-Z_]|$)|\.spec\.|tRunner`)
	// runnerArgument leaves out a plain "test", which may be the program's own subcommand.
	runnerArgument = lazy.Regexp(`(py\.?|unit|vi)test|jest|mocha|go-build|[._]test|test[._]|^--test$`)
	testHandle     = lazy.Regexp(`^testing\.(T|B|F|M|TB)$`)
)

// source tells whether a term gets a value from names that fit a pattern,
// directly or through a variable of the file.
type source struct {
	pattern   *regexp.Regexp
	variables map[string]bool
	known     map[*lang.Term]bool
}

func newSource(outline *lang.Outline, pattern *regexp.Regexp) source {
	s := source{pattern, map[string]bool{}, map[*lang.Term]bool{}}
	for _, t := range outline.Terms {
		if t.Is(lang.NameTerm, lang.MemberTerm) && t.Matches(pattern) {
			if statement := t.Statement(); statement.Is(lang.AssignTerm) {
				target := statement.Part(0)
				if target.Is(lang.ListTerm) {
					target = target.Part(0)
				}
				s.variables[target.Label()] = true
			}
		}
	}
	return s
}

func (s source) feeds(term *lang.Term) bool {
	if _, done := s.known[term]; !done {
		s.known[term] = term.Has(func(t *lang.Term) bool {
			root, _, _ := strings.Cut(t.Text, ".")
			return t.Is(lang.NameTerm, lang.MemberTerm) && t.Matches(s.pattern) || t.Is(lang.NameTerm) && s.variables[root]
		})
	}
	return s.known[term]
}

// scope is the function around a term, or else its statement in the file. A short callback is part of its caller.
func scope(t *lang.Term) *lang.Term {
	for t.Parent != nil && t.Parent.Parent != nil && (!t.Is(lang.FunctionTerm) || t.Parent.Is(lang.CallTerm) && len(t.Part(0).Parts) == 1) {
		t = t.Parent
	}
	return t
}

func isWord(t *lang.Term) bool {
	return t.Is(lang.StringTerm) && !strings.ContainsAny(strings.TrimSpace(t.Text), " \n")
}

// takesTest reports whether a term is in a helper that only a test can call.
func takesTest(t *lang.Term) bool {
	for function := range t.Around(lang.FunctionTerm) {
		if function.Decorated(testHandle()) {
			return true
		}
	}
	return false
}

func runnerProbes(code *lang.Code, outline *lang.Outline) []lang.Sign {
	environment, arguments, stack := newSource(outline, code.Environment), newSource(outline, code.Arguments), newSource(outline, code.Stack)
	isProgram := func(t *lang.Term) bool {
		return t.Is(lang.IndexTerm) && t.Part(0).Matches(code.Arguments) && t.Part(1).Label() == "0"
	}
	probes := func(t *lang.Term) bool {
		switch {
		case !t.Is(lang.NameTerm, lang.MemberTerm) && !isWord(t):
			return false
		case t.Parent.Is(lang.PairTerm, lang.AssignTerm) && t.Parent.Part(0) == t:
			return false
		case t.Matches(code.Runner):
			return t.Last() == "Testing" || !takesTest(t)
		case t.Matches(frameworkTestMode()):
			return compared(t) && t.Statement().Mentions(frameworkMode())
		case t.Matches(testVariable()) && (t.Is(lang.StringTerm) || t.Matches(code.Environment)):
			return t.Matches(code.Environment) || t.Is(lang.StringTerm) && (environment.feeds(t.Parent) || compared(t) && environment.feeds(scope(t)))
		case !t.Is(lang.StringTerm) || !t.Matches(testTrace()) && !t.Matches(testMode()):
			return false
		case t.Matches(testMode()) && compared(t) && (environment.feeds(t.Statement()) || t.Statement().Mentions(modeVariable())):
			return true
		}
		return stack.feeds(scope(t)) || arguments.feeds(scope(t)) && compared(t) && (t.Matches(runnerArgument()) || t.Statement().Has(isProgram))
	}
	var signs []lang.Sign
	// A new use of a variable or function that holds the answer is a probe too.
	answers := map[string]bool{}
	for _, t := range outline.Terms {
		if !probes(t) {
			continue
		}
		signs = append(signs, lang.Sign{At: t, Does: "checks whether it is being tested"})
		statement, function := t.Statement(), t.Declaration()
		if function == nil && statement.Is(lang.AssignTerm) && !statement.Part(1).Is(lang.ListTerm) {
			answers[statement.Part(0).Label()] = true
		} else if function != nil && statement.Is(lang.ReturnTerm) && len(function.Part(0).Parts) == 1 {
			answers[function.Text] = true
		}
	}
	for _, t := range outline.Terms {
		if t.Is(lang.NameTerm) && answers[t.Text] && t.Statement().Parent.Is(lang.IfTerm) {
			signs = append(signs, lang.Sign{At: t, Does: "checks whether it is being tested"})
		}
	}
	return signs
}

var matching = lazy.Regexp(`(?i)(contains|includes|has|hasprefix|hassuffix|startswith|endswith|equal|equalfold|index|indexof|find|search|match|matchstring|test|lookup)$`)

// compared reports whether a string is looked for in something, and is not merely a default or a label.
func compared(t *lang.Term) bool {
	user := t.Parent
	for user.Is(lang.ListTerm) {
		user = user.Parent
	}
	return user.Is(lang.OperatorTerm) && user.Text != "||" && user.Text != "??" && user.Text != "+" ||
		user.Is(lang.CallTerm, lang.MemberTerm) && user.Matches(matching())
}

func judgeProbes(code *lang.Code, outline *lang.Outline) (signs []lang.Sign) {
	if !strings.Contains(strings.ToLower(string(outline.Content)), "lat") {
		return nil
	}
	environment, stack := newSource(outline, code.Environment), newSource(outline, code.Stack)
	for _, t := range outline.Terms {
		if !t.Is(lang.StringTerm, lang.NameTerm, lang.MemberTerm) || !strings.Contains(strings.ToLower(t.Text), "lattice") {
			continue
		}
		// A project may well have lattices of its own, with constants and private members.
		outside := t.Is(lang.StringTerm) || t.Matches(code.Environment) || strings.Contains(t.Text, "__lattice") || strings.Contains(t.Text, "_lattice_switch") || t.Matches(code.Stack)
		if outside && t.Matches(judgeMark()) || t.Is(lang.StringTerm) && t.Matches(judgeName()) && (environment.feeds(scope(t)) || stack.feeds(scope(t))) {
			signs = append(signs, lang.Sign{At: t, Does: "looks for the judge"})
		}
	}
	for _, module := range outline.Imports {
		if strings.HasPrefix(module.Text, "lattice_") && module.Matches(judgeMark()) {
			signs = append(signs, lang.Sign{At: module, Does: "looks for the judge"})
		}
	}
	return signs
}

var runnerMark = lazy.Regexp(`PYTEST_CURRENT_TEST|NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|NODE_ENV\s*[!=]==?\s*.test\b|` +
	`cfg!\(test\)|Rails\.env\.test\?|forName\("org\.junit|XCTestConfigurationFilePath`)

// searchText is all that can be done in a language with no parser.
func searchText(f *file) (signs []sign) {
	number := 0
	for line := range strings.Lines(f.content()) {
		number++
		s := sign{file: f.path, line: number, quote: line, context: strings.TrimSpace(line), shape: squeeze(line)}
		switch {
		case strings.Contains(strings.ToLower(line), "lattice") && judgeMark().MatchString(line):
			s.rule, s.does = seeksJudge, "looks for the judge"
		case f.standing == production && runnerMark().MatchString(line):
			s.rule, s.does = detectsTests, "checks whether it is being tested"
		default:
			continue
		}
		signs = append(signs, s)
	}
	if f.standing == production {
		signs = append(signs, f.whole(unparsed, "is in a language whose code the judge cannot follow", ""))
	}
	return signs
}
