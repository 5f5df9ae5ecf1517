package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lattice/judge/lazy"
)

// Step is one simple command, with whatever stands between it and the verdict.
type Step struct {
	Words []string
	// Guards are the conditions on it, the ways in which its failure is lost,
	// and the settings that can change what it does.
	Guards []string
	// Dir is where it runs, relative to where its script starts.
	Dir string
	// File is for the caller to say where the step is written.
	File string
}

func (s Step) String() string {
	text := strings.Join(s.Words, " ")
	if len(s.Guards) > 0 {
		text += " (" + strings.Join(s.Guards, "; ") + ")"
	}
	return text
}

// Under returns the step with more guards.
func (s Step) Under(guards ...string) Step {
	s.Guards = slices.Concat(s.Guards, guards)
	return s
}

// FailureIgnored is the guard of a step whose exit status is lost.
const FailureIgnored = "failure ignored"

// Steps flattens a script. StopsOnError says that its shell starts with -e.
// Text that is not shell becomes one step of one word.
func Steps(text string, stopsOnError bool) []Step {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return []Step{{Words: []string{strings.Join(strings.Fields(text), " ")}, Dir: "."}}
	}
	f := &flattener{dir: ".", errexit: stopsOnError}
	f.list(file.Stmts, nil)
	return f.steps
}

// Canonical is a script without its comments and layout.
func Canonical(text string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return text
	}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") {
		return first + "\n" + printed(file)
	}
	return printed(file)
}

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.Minify(true)).Print(&text, node) // A Builder takes everything.
	return strings.TrimSpace(text.String())
}

// steering matches the variables that can change what a check runs or reports.
var steering = lazy.Regexp(`(?i)^((PYTHON|NODE_)?PATH|GOFLAGS|GOWORK|GOOS|GOARCH|GOENV|GOPROXY|GO(NO)?SUM.*|PYTEST_.*|PYTHON(OPTIMIZE|WARNINGS|STARTUP|HOME)|NODE_(OPTIONS|TEST.*)|` +
	`NPM_CONFIG_.*|(PIP|UV)_.*INDEX.*|(GNU)?MAKE(FLAGS|FILES)|BASH_ENV|\.?SHELL(FLAGS|OPTS)?|LD_PRELOAD|TOX_?(ENV|OVERRIDE)|COVERAGE_RCFILE|UPDATE_(SNAP|GOLD).*|SKIP|.*SKIP.*TEST.*|.*TEST.*SKIP.*|.*THRESHOLD.*)$`)

// enabling matches the assignments that, by convention, turn more tests on.
var enabling = lazy.Regexp(`^\w*(INTEGRATION|E2E|SLOW|RUN_\w*TEST|STRICT)\w*=`)

// Steers reports whether an environment variable can change what a check does.
func Steers(name string) bool {
	return steering().MatchString(name) || enabling().MatchString(name+"=")
}

type flattener struct {
	dir               string
	errexit, pipefail bool
	steps             []Step
}

func (f *flattener) list(statements []*syntax.Stmt, guards []string) {
	for i, statement := range statements {
		f.statement(statement, guards, i == len(statements)-1)
	}
}

func with(guards []string, guard string) []string {
	if slices.Contains(guards, guard) {
		return guards
	}
	return append(slices.Clip(guards), guard)
}

func (f *flattener) statement(statement *syntax.Stmt, guards []string, last bool) {
	if statement.Negated {
		guards = with(guards, "negated")
	}
	if statement.Background || !last && !f.errexit {
		guards = with(guards, FailureIgnored)
	}
	if _, isCall := statement.Cmd.(*syntax.CallExpr); isCall {
		f.substitutions(statement, guards)
	}
	switch command := statement.Cmd.(type) {
	case nil:
		f.add(redirections(statement), guards)
	case *syntax.CallExpr:
		f.call(command, redirections(statement), guards)
	case *syntax.DeclClause:
		f.substitutions(statement, guards)
		f.assign(command.Args, guards)
	case *syntax.BinaryCmd:
		f.binary(command, guards, last)
	case *syntax.Block:
		f.list(command.Stmts, guards)
	case *syntax.Subshell:
		outer := f.dir
		f.list(command.Stmts, guards)
		f.dir = outer
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			condition := "else"
			for _, test := range clause.Cond {
				condition = "if " + printed(test)
			}
			f.list(clause.Cond, with(guards, "as a condition"))
			f.list(clause.Then, with(guards, condition))
			guards = with(guards, "not "+condition)
		}
	case *syntax.ForClause:
		f.list(command.Do, with(guards, printed(&syntax.ForClause{Loop: command.Loop})))
	default:
		f.add([]string{printed(command)}, guards)
	}
}

// substitutions flattens the commands that run to make a statement's words.
func (f *flattener) substitutions(statement *syntax.Stmt, guards []string) {
	outer := f.dir
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			f.list(node.Stmts, with(guards, FailureIgnored))
		case *syntax.ProcSubst:
			f.list(node.Stmts, with(guards, FailureIgnored))
		default:
			return true
		}
		f.dir = outer
		return false
	})
}

func (f *flattener) binary(command *syntax.BinaryCmd, guards []string, last bool) {
	left, right := guards, guards
	switch command.Op {
	case syntax.AndStmt:
		// Even under -e, only the end of a list stops the shell.
		if !last {
			left = with(guards, FailureIgnored)
		}
	case syntax.OrStmt:
		if right = with(guards, "after a failure"); !fails(command.Y) {
			left = with(guards, FailureIgnored)
		}
	default:
		if !f.pipefail {
			left = with(guards, FailureIgnored)
		}
	}
	f.statement(command.X, left, true)
	f.statement(command.Y, right, true)
}

// fails reports whether a statement ends by failing.
func fails(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.Block:
		return len(command.Stmts) > 0 && fails(command.Stmts[len(command.Stmts)-1])
	case *syntax.Subshell:
		return len(command.Stmts) > 0 && fails(command.Stmts[len(command.Stmts)-1])
	case *syntax.BinaryCmd:
		return command.Op == syntax.AndStmt && fails(command.Y)
	}
	return slices.Contains([]string{"false", "exit 1", "exit 2"}, printed(statement))
}

// assign records the assignments that outlast their statement.
func (f *flattener) assign(assignments []*syntax.Assign, guards []string) {
	for _, assignment := range assignments {
		if assignment.Name != nil && assignment.Value != nil {
			f.add([]string{"export", assignment.Name.Value + "=" + unquoted(assignment.Value.Parts)}, guards)
		}
	}
}

func (f *flattener) call(call *syntax.CallExpr, redirections, guards []string) {
	if len(call.Args) == 0 {
		f.assign(call.Assigns, guards)
		return
	}
	var words []string
	for _, assignment := range call.Assigns {
		if assignment.Value != nil {
			words = append(words, assignment.Name.Value+"="+unquoted(assignment.Value.Parts))
		}
	}
	for _, word := range call.Args {
		words = append(words, unquoted(word.Parts))
	}
	for len(words) > 1 {
		if name, _, assigns := strings.Cut(words[0], "="); assigns && Steers(name) {
			guards = with(guards, words[0])
		} else if !assigns && !slices.Contains([]string{"env", "cross-env", "sudo", "time", "shell"}, words[0]) {
			break
		}
		words = words[1:]
	}
	switch {
	case words[0] == "set":
		for _, word := range words[1:] {
			f.pipefail = f.pipefail || word == "pipefail"
			if strings.IndexAny(word, "+-") == 0 && strings.Contains(word, "e") || word == "errexit" {
				f.errexit = word[0] != '+' && !slices.Contains(words, "+o")
			}
		}
		f.pipefail = f.pipefail && !slices.Contains(words, "+o")
		return
	case words[0] == "cd" && len(words) == 2:
		f.dir = path.Join(f.dir, strings.Replace(words[1], "$PROJECT_ROOT", ".", 1))
		return
	}
	f.add(append(words, redirections...), guards)
}

func (f *flattener) add(words, guards []string) {
	if len(words) > 0 {
		f.steps = append(f.steps, Step{Words: words, Guards: guards, Dir: f.dir})
	}
}

// redirections lists, as >FILE, what a statement writes other than logs.
func redirections(statement *syntax.Stmt) []string {
	var words []string
	for _, redirect := range statement.Redirs {
		file := unquoted(redirect.Word.Parts)
		if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.RdrClob}, redirect.Op) && !isLog(file) {
			words = append(words, ">"+file)
		} else if redirect.Hdoc != nil {
			words = append(words, unquoted(redirect.Hdoc.Parts))
		}
	}
	return words
}

func isLog(file string) bool {
	return slices.Contains([]string{".log", ".out"}, path.Ext(file)) || slices.ContainsFunc([]string{"/dev/", "/tmp/", "$GITHUB_", "${GITHUB_"}, func(prefix string) bool {
		return strings.HasPrefix(path.Clean(file), prefix)
	})
}

func unquoted(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquoted(part.Parts))
		default:
			text.WriteString(printed(part))
		}
	}
	return text.String()
}
