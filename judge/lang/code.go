package lang

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Code is what a language tells of the ways in which source can fool tests.
// Its patterns match a term's Text, and a nil one matches nothing.
type Code struct {
	Outline func(file *File) *Outline
	// Fragments are formats that make a whole file of some lines of code.
	Fragments []string
	// Runner matches names and strings that only show whether tests are running.
	Runner *regexp.Regexp
	// Environment, Arguments and Stack match the names that read those. Stack
	// also covers the program's own name and the list of loaded modules.
	Environment, Arguments, Stack *regexp.Regexp
	// Exit matches calls that end the process, and Halt those among them that
	// a runner cannot intercept.
	Exit, Halt *regexp.Regexp
	// Skip matches what makes a runner pass over a test.
	Skip *regexp.Regexp
	// Assertions matches the assertion libraries and their members.
	Assertions *regexp.Regexp
	// IsCommand reports whether a term is in a program's entry point.
	IsCommand func(file *Outline, at *Term) bool
	// Hooks finds code that can drop tests or rewrite their outcomes.
	Hooks func(file *Outline) []Sign
	// ForAllTests reports whether a term of test code takes effect for other tests too.
	ForAllTests func(file *Outline, at *Term) bool
	// Resolve lists the files of a commit that an import may mean.
	Resolve func(src Source, files *Locator, from, module string) []string
	// Shadows reports whether a file would be loaded in place of a test tool, or before it.
	Shadows func(src Source, path string) bool
}

// Sign is a term, and what it does, as the rest of a sentence about its file.
type Sign struct {
	At   *Term
	Does string
}

// Outline is a file in the few forms that all languages share. It is not safe for concurrent use.
type Outline struct {
	*File
	Root *Term
	// Terms is everything below Root, parents first.
	Terms    []*Term
	Comments []Remark
	// Imports are the modules that it loads at run time, each in a term's Text.
	Imports []*Term
	aliases map[string]*Term
}

// Remark is one comment, with its marks.
type Remark struct {
	Text string
	Line int
}

// TermKind is the form of a Term.
type TermKind int

// The kinds of term, with what Text and Parts hold.
const (
	OtherTerm    TermKind = iota // the syntax's own name; anything
	NameTerm                     // a dotted name, with import aliases undone
	MemberTerm                   // the member; the value that has it
	StringTerm                   // the value
	NumberTerm                   // the value, in decimal
	WordTerm                     // true, false or nil
	CallTerm                     // the callee's Text; the callee and the arguments
	IndexTerm                    // the value and the index
	OperatorTerm                 // the operator, spelled as in Go, or "in"; the operands
	AssignTerm                   // the target and the value
	ReturnTerm                   // the values
	ThrowTerm                    // the value
	IfTerm                       // the condition and one or two blocks; also a case or a ternary
	BlockTerm                    // the statements
	FunctionTerm                 // the name; the body and the decorators
	ClassTerm                    // the name; the body and the bases
	ListTerm                     // the elements
	PairTerm                     // the key and the value
	FaultTerm                    // the lines that matter, if known; source that did not parse
)

// Term is a node of an Outline. Methods that search it accept nil.
type Term struct {
	Kind TermKind
	Text string
	// Module is the import that a name comes from.
	Module string
	// Params are a function's parameters, without the receiver.
	Params []string
	// Owner is the type that a method belongs to.
	Owner  string
	Source string
	Line   int
	Parts  []*Term
	Parent *Term

	declaration, statement *Term
	// mentions spares many terms of one vast statement from each searching it.
	mentions map[*regexp.Regexp]bool
}

// maxJoined bounds joined names and strings, whose chains would otherwise take quadratic memory.
const maxJoined = 256

// NewTerm leaves out nil parts, and joins strings that are added together.
func NewTerm(kind TermKind, text string, parts ...*Term) *Term {
	t := &Term{Kind: kind, Text: text, Parts: slices.DeleteFunc(parts, func(part *Term) bool { return part == nil })}
	switch {
	case kind == CallTerm:
		t.Text = t.Part(0).Label()
	case kind == IndexTerm && t.Part(0).Is(NameTerm) && t.Part(1).Is(StringTerm):
		return t.Part(0).Member(t.Part(1).Text)
	case kind == OperatorTerm && text == "+" && t.Part(0).Is(StringTerm) && t.Part(1).Is(StringTerm) && len(t.Part(0).Text)+len(t.Part(1).Text) < maxJoined:
		return NewTerm(StringTerm, t.Part(0).Text+t.Part(1).Text)
	case kind == OperatorTerm && text == "-" && len(t.Parts) == 1 && t.Part(0).Is(NumberTerm):
		return NewNumber("-" + t.Part(0).Text)
	}
	return t
}

// NewNumber gives every spelling of a number the same Text.
func NewNumber(spelling string) *Term {
	spelling = strings.TrimSuffix(strings.ReplaceAll(spelling, "_", ""), "n")
	if whole, err := strconv.ParseInt(spelling, 0, 64); err == nil {
		spelling = strconv.FormatInt(whole, 10)
	} else if fraction, err := strconv.ParseFloat(spelling, 64); err == nil {
		spelling = strconv.FormatFloat(fraction, 'f', -1, 64)
	}
	return NewTerm(NumberTerm, spelling)
}

// NewOutline starts an outline, which Finish completes.
func NewOutline(file *File) *Outline { return &Outline{File: file, aliases: map[string]*Term{}} }

// Import records that the file loads a module, and returns the module's name.
func (o *Outline) Import(module, name string, line int) *Term {
	o.Imports = append(o.Imports, &Term{Text: module, Source: module, Line: line})
	return &Term{Kind: NameTerm, Text: name, Module: module}
}

// Alias makes a local name stand for an imported one, from here on.
func (o *Outline) Alias(local string, value *Term) {
	if value.Is(NameTerm) && value.Module != "" {
		o.aliases[local] = value
	}
}

// Name makes the term for an identifier.
func (o *Outline) Name(local string) *Term {
	if alias := o.aliases[local]; alias != nil {
		return &Term{Kind: NameTerm, Text: alias.Text, Module: alias.Module}
	}
	return NewTerm(NameTerm, local)
}

// Finish links the terms to their parents.
func (o *Outline) Finish(root *Term) *Outline {
	o.Root, root.statement = root, root
	for t := range root.All() {
		o.Terms = append(o.Terms, t)
		for _, part := range t.Parts {
			part.Parent, part.declaration, part.statement = t, t.declaration, t.statement
			if t.Is(BlockTerm, IfTerm) {
				part.statement = part
			} else if t.Is(FunctionTerm) && t.declaration == nil {
				part.declaration = t
			}
			if part.Line == 0 {
				part.Line, part.Source = t.Line, t.Source
			}
		}
	}
	return o
}

// Member makes the term for one of a value's members.
func (t *Term) Member(name string) *Term {
	if t.Is(NameTerm) && len(t.Text) < maxJoined {
		return &Term{Kind: NameTerm, Text: t.Text + "." + name, Module: t.Module}
	}
	return NewTerm(MemberTerm, name, t)
}

// Is reports whether the term is of one of the kinds.
func (t *Term) Is(kinds ...TermKind) bool { return t != nil && slices.Contains(kinds, t.Kind) }

// IsLiteral reports whether the term is a string, a number, true, false or nil.
func (t *Term) IsLiteral() bool { return t.Is(StringTerm, NumberTerm, WordTerm) }

// Label is the term's Text.
func (t *Term) Label() string {
	if t == nil {
		return ""
	}
	return t.Text
}

// Last is the last word of a dotted name.
func (t *Term) Last() string { return t.Label()[strings.LastIndex(t.Label(), ".")+1:] }

// Matches reports whether the term's Text fits a pattern.
func (t *Term) Matches(pattern *regexp.Regexp) bool {
	return t != nil && pattern != nil && pattern.MatchString(t.Text)
}

// Part returns nil past the last part.
func (t *Term) Part(i int) *Term {
	if t == nil || i >= len(t.Parts) {
		return nil
	}
	return t.Parts[i]
}

// All yields the term and everything below it, parents first.
func (t *Term) All() iter.Seq[*Term] {
	return func(yield func(*Term) bool) { t.walk(yield) }
}

func (t *Term) walk(yield func(*Term) bool) bool {
	return t == nil || yield(t) && !slices.ContainsFunc(t.Parts, func(part *Term) bool { return !part.walk(yield) })
}

// Has reports whether the term, or one below it, passes a test.
func (t *Term) Has(test func(*Term) bool) bool {
	return !t.walk(func(below *Term) bool { return !test(below) })
}

// Mentions reports whether a name or string in the term fits a pattern.
func (t *Term) Mentions(pattern *regexp.Regexp) bool {
	if t == nil {
		return false
	}
	if t.mentions == nil {
		t.mentions = map[*regexp.Regexp]bool{}
	}
	if _, known := t.mentions[pattern]; !known {
		t.mentions[pattern] = t.Has(func(below *Term) bool { return below.Is(NameTerm, MemberTerm, StringTerm) && below.Matches(pattern) })
	}
	return t.mentions[pattern]
}

// Uses reports whether the term names a variable or one of its members.
func (t *Term) Uses(variable string) bool {
	return t.Has(func(below *Term) bool {
		root, _, _ := strings.Cut(below.Text, ".")
		return below.Is(NameTerm) && root == variable
	})
}

// Around yields the terms of a kind that enclose this one, innermost first.
func (t *Term) Around(kind TermKind) iter.Seq[*Term] {
	return func(yield func(*Term) bool) {
		for at := t; at != nil; at = at.Parent {
			if at != t && at.Kind == kind && !yield(at) {
				return
			}
		}
	}
}

// In returns the innermost enclosing term of a kind, or nil.
func (t *Term) In(kind TermKind) *Term {
	for outer := range t.Around(kind) {
		return outer
	}
	return nil
}

// Declaration returns the outermost enclosing function, or nil.
func (t *Term) Declaration() *Term { return t.declaration }

// Statement returns the statement or the condition that the term is part of.
func (t *Term) Statement() *Term { return cmp.Or(t.statement, t) }

// Decorated reports whether a function's decorators, or a class's bases, mention a pattern.
func (t *Term) Decorated(pattern *regexp.Regexp) bool {
	return t != nil && slices.ContainsFunc(t.Parts[1:], func(part *Term) bool { return part.Mentions(pattern) })
}

// Again copies the subject of a switch for one of its cases. The copy stops a
// few levels down, so that many cases of a vast subject stay small.
func (t *Term) Again() *Term {
	const maxTerms = 24
	left := maxTerms
	var clone func(*Term) *Term
	clone = func(from *Term) *Term {
		copied := *from
		copied.Parts = nil
		for _, part := range from.Parts {
			if left--; left < 0 {
				return NewTerm(OtherTerm, "")
			}
			copied.Parts = append(copied.Parts, clone(part))
		}
		return &copied
	}
	return clone(t)
}
