package script

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxWordBytes is the longest value worth following: a path or a short command.
const maxWordBytes = 4096

func (f *finder) words(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = f.literal(word.Parts)
	}
	return words
}

// literal is a word's value, or empty when only running the command would tell.
func (f *finder) literal(parts []syntax.WordPart) string {
	var value strings.Builder
	for _, part := range parts {
		var text string
		switch part := part.(type) {
		case *syntax.Lit:
			text = part.Value
		case *syntax.SglQuoted:
			text = part.Value
		case *syntax.DblQuoted:
			text = f.literal(part.Parts)
		case *syntax.ParamExp:
			text = f.variable(part)
		case *syntax.CmdSubst:
			text = f.substitute(part.Stmts)
		}
		if value.WriteString(text); text == "" || value.Len() > maxWordBytes {
			return ""
		}
	}
	return value.String()
}

func (f *finder) variable(expansion *syntax.ParamExp) string {
	if expansion.Param == nil || expansion.Exp != nil || expansion.Repl != nil || expansion.Slice != nil {
		return ""
	}
	switch name := expansion.Param.Value; {
	case name == "PWD":
		return f.dir
	case (name == "0" || name == "BASH_SOURCE") && f.self != "":
		return path.Join(root, f.self)
	default:
		return f.variables[name]
	}
}

// substitute knows the two idioms by which a script finds its own folder:
// $(dirname X) and $(cd X && pwd).
func (f *finder) substitute(statements []*syntax.Stmt) string {
	if len(statements) != 1 {
		return ""
	}
	command, wanted := statements[0].Cmd, "dirname"
	if both, ok := command.(*syntax.BinaryCmd); ok {
		command, wanted = both.X.Cmd, "cd"
	}
	call, ok := command.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	words := f.words(call)
	if len(words) < 2 || words[0] != wanted || words[len(words)-1] == "" {
		return ""
	}
	if wanted == "cd" {
		return f.absolute(words[len(words)-1])
	}
	return path.Dir(words[len(words)-1])
}
