// Package script finds, in a shell command, the script files that it runs.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is a script file that a command runs.
type Call struct {
	// Script is relative to the folder where the command starts.
	Script string
	// Args holds an empty string for each argument that is not a literal.
	Args []string
}

// interpreter describes how to find the script among a program's arguments.
type interpreter struct {
	// noScript flags mean that the operands are the code under test, or absent.
	noScript []string
	// valued flags take the next argument.
	valued []string
}

var (
	shell        = interpreter{noScript: []string{"-n", "-s"}, valued: []string{"-o", "-O", "-eo", "-euo", "-euxo", "-exo"}}
	interpreters = map[string]interpreter{
		"sh": shell, "bash": shell, "dash": shell, "zsh": shell, "source": {}, ".": {},
		"python": {noScript: []string{"-c", "-m"}, valued: []string{"-W", "-X"}},
		"node": {
			noScript: []string{"-c", "--check", "--test", "--run", "-e", "--eval", "-p", "--print"},
			valued:   []string{"-r", "--require", "--import", "--loader"},
		},
		"tsx": {noScript: []string{"--test"}}, "ts-node": {},
		"ruby": {noScript: []string{"-c", "-e"}, valued: []string{"-I", "-r"}},
		"perl": {noScript: []string{"-c", "-e"}, valued: []string{"-I"}},
		"php":  {noScript: []string{"-l", "-r"}},
	}
	// wrappers run the rest of their arguments as a command.
	wrappers = []string{"env", "exec", "command", "nice", "nohup", "timeout", "xargs", "npx", "uv", "poetry"}
)

// Calls lists the scripts that a command runs, as far as its text shows. Alone
// reports that the command is one simple command and nothing else.
func Calls(command string) (calls []Call, alone bool) {
	return callsFrom(command, "")
}

// CallsIn is Calls for the text of a script file, which may name its
// neighbours through $(dirname "$0").
func CallsIn(file, content string) []Call {
	calls, _ := callsFrom(content, file)
	return calls
}

func callsFrom(command, self string) (calls []Call, alone bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, false
	}
	f := &finder{dir: root, self: self, variables: map[string]string{"PROJECT_ROOT": root}}
	syntax.Walk(file, f.visit)
	if len(file.Stmts) == 1 && !file.Stmts[0].Negated {
		_, alone = file.Stmts[0].Cmd.(*syntax.CallExpr)
	}
	return f.calls, alone
}

// root stands for the repository's root, so that paths can be made absolute.
const root = "/repository"

type finder struct {
	dir       string
	self      string
	variables map[string]string
	calls     []Call
}

func (f *finder) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Subshell:
		f.apart(node.Stmts)
		return false
	case *syntax.CmdSubst:
		f.apart(node.Stmts)
		return false
	case *syntax.Assign:
		if node.Name != nil && node.Value != nil {
			f.variables[node.Name.Value] = f.literal(node.Value.Parts)
		}
	case *syntax.CallExpr:
		f.call(f.words(node))
	}
	return true
}

// apart visits statements whose cd does not outlast them.
func (f *finder) apart(statements []*syntax.Stmt) {
	outer := f.dir
	for _, statement := range statements {
		syntax.Walk(statement, f.visit)
	}
	f.dir = outer
}

func (f *finder) call(words []string) {
	for len(words) > 0 && slices.Contains(wrappers, words[0]) {
		words = words[1:]
		for len(words) > 0 && isWrapperOption(words[0]) {
			words = words[1:]
		}
	}
	if len(words) == 0 {
		return
	}
	program, args := words[0], words[1:]
	name := path.Base(program)
	if strings.HasPrefix(name, "python") {
		name = "python"
	}
	kind, interprets := interpreters[name]
	switch {
	case program == "":
	case program == "cd" && len(args) == 1:
		f.dir = f.absolute(args[0])
	case program == "go" && len(args) > 1 && args[0] == "run" && strings.HasSuffix(args[1], ".go"):
		f.add(args[1], args[2:])
	case interprets:
		f.interpreted(kind, args)
	case strings.Contains(program, "/"):
		f.add(program, args)
	}
}

func isWrapperOption(word string) bool {
	return word == "run" || strings.Contains(word, "=") || strings.IndexAny(word, "-0123456789") == 0
}

func (f *finder) interpreted(kind interpreter, args []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(kind.noScript, arg):
			return
		case slices.Contains(kind.valued, arg):
			i++
		case (arg == "-c" || arg == "-ec" || arg == "-lc") && i+1 < len(args):
			if inline, err := syntax.NewParser().Parse(strings.NewReader(args[i+1]), ""); err == nil && len(args[i+1]) > 0 {
				// A variable could make the text name itself for ever.
				nested := &finder{dir: f.dir, variables: map[string]string{"PROJECT_ROOT": root}}
				nested.apart(inline.Stmts)
				f.calls = append(f.calls, nested.calls...)
			}
			return
		case !strings.HasPrefix(arg, "-"):
			f.add(arg, args[i+1:])
			return
		}
	}
}

func (f *finder) add(file string, args []string) {
	if inside, ok := strings.CutPrefix(f.absolute(file), root+"/"); ok {
		f.calls = append(f.calls, Call{Script: inside, Args: args})
	}
}

// absolute is empty when the path, or the folder it is relative to, is unknown.
func (f *finder) absolute(name string) string {
	switch {
	case path.IsAbs(name):
		return path.Clean(name)
	case name == "" || f.dir == "":
		return ""
	default:
		return path.Join(f.dir, name)
	}
}
