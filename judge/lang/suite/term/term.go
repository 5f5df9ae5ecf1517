// Package term is test code, and the values that it stands for, in a form that all languages share.
package term

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
)

// Op is the kind of a Term. Each is described with its Kids.
type Op string

// Expressions.
const (
	OpLiteral Op = "literal" // Text is nil, undefined, true, false, a number, or " and a string
	OpName    Op = "name"    // once evaluated, Origin is the module that it came from
	OpImport  Op = "import"  // member Text of module Origin, or all of it
	OpSelect  Op = "select"  // owner; Text is the field
	OpIndex   Op = "index"   // owner, key
	OpCall    Op = "call"    // callee, arguments
	OpList    Op = "list"    // elements
	OpRecord  Op = "record"  // pairs; Text is the type
	OpPair    Op = "pair"    // key, value
	OpSpread  Op = "spread"  // value
	OpJoin    Op = "join"    // the parts of a template
	OpAwait   Op = "await"   // value
	OpAddress Op = "address" // the name of a variable that other code may set
	OpNot     Op = "not"
	OpAnd     Op = "and"
	OpOr      Op = "or"
	OpEqual   Op = "equal"  // two values; Text is a strictness
	OpLess    Op = "less"   // two values
	OpHolds   Op = "holds"  // subject, then what narrows relation Text
	OpChoice  Op = "choice" // condition, then, else
	OpOther   Op = "other"  // any other syntax, named by Text
	OpFunc    Op = "func"   // list of parameters, body, decorators; Text is its name, and Origin is Promised if it is async
	OpClass   Op = "class"  // list of bases, body, decorators; Text is its name
)

// Statements, and what calls to a framework mean.
const (
	OpBlock  Op = "block"  // statements; Text is Scoped, or empty
	OpAssign Op = "assign" // target, value; Text is Declares, Lazy, or empty
	OpIf     Op = "if"     // condition, then, else
	OpLoop   Op = "loop"   // key, element, collection, body
	OpLeave  Op = "leave"  // value; Text is return, yield, break or continue
	OpThrow  Op = "throw"  // value
	OpTry    Op = "try"    // body, handler, finally; Text is Swallows, or empty
	OpWith   Op = "with"   // context, target, body
	OpDefer  Op = "defer"  // clean-up
	OpAssert Op = "assert" // condition; Text is Promised, or empty
	OpSkip   Op = "skip"   // condition; Text names a mark, which acts only on what it decorates
	OpQuiet  Op = "quiet"  // logging and the like
	OpMock   Op = "mock"   // the names or modules replaced
	OpTest   Op = "test"   // name, function, condition to skip, arguments; Text is Focused, or empty
	OpGroup  Op = "group"  // as a test
	OpExtend Op = "extend" // a function, then the values whose members it gains
	OpHook   Op = "hook"   // function; Text is After, or empty
)

// The values of Text that the ops above mention.
const (
	Scoped   = "scoped"
	Declares = "declares"
	Lazy     = "lazy"
	Swallows = "swallows"
	Promised = "promised"
	Focused  = "focused"
	After    = "after"
	// Settled is a value, and the functions in it that have been followed.
	Settled = "settled"
	// Sequence is an iterator over the elements of its kid, which a loop takes in its first variable.
	Sequence = "sequence"
	// Bound starts the Text of a list of parameters whose first is a receiver.
	Bound = "bound"

	Loose     = "loose"
	Strict    = "strict"
	Identical = "identical"

	Contains = "contains"
	Empty    = "empty"
	Raises   = "raises"
)

// Term is a piece of test code, or the value that it stands for.
type Term struct {
	Op           Op
	Text, Origin string
	Kids         []*Term
	// Sum is equal, within one process, for terms that are equal.
	Sum uint64
	// Line and Source are set on statements and calls, and Source on lists and records too.
	Line   int
	Source string
}

var termSeed = maphash.MakeSeed()

// The literals that are not numbers or strings.
var (
	Nil   = New(OpLiteral, "nil")
	True  = New(OpLiteral, "true")
	False = New(OpLiteral, "false")
)

// New makes a term, with Nil for each missing kid.
func New(op Op, text string, kids ...*Term) *Term {
	t := &Term{Op: op, Text: text, Kids: slices.Clone(kids), Sum: maphash.Comparable(termSeed, [2]string{string(op), text})}
	for i, kid := range kids {
		if kid == nil {
			t.Kids[i] = New(OpLiteral, "nil")
		}
		t.Sum = maphash.Comparable(termSeed, [2]uint64{t.Sum, t.Kids[i].Sum})
	}
	return t
}

// Make makes a term that needs no Text.
func Make(op Op, kids ...*Term) *Term { return New(op, "", kids...) }

// Named makes a name or an import.
func Named(op Op, text, origin string) *Term {
	return &Term{Op: op, Text: text, Origin: origin, Sum: maphash.Comparable(termSeed, [3]string{string(op), text, origin})}
}

// Name makes a name that is not yet resolved.
func Name(text string) *Term { return Named(OpName, text, "") }

// String makes a string literal.
func String(value string) *Term { return New(OpLiteral, `"`+value) }

// Number makes a literal that is the same however the number is spelt.
func Number(text string) *Term {
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		text = strconv.FormatInt(whole, 10)
	} else if fraction, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		text = strconv.FormatFloat(fraction, 'f', -1, 64)
	}
	return New(OpLiteral, text)
}

// Length stands for the length of a value.
func Length(of *Term) *Term { return Make(OpCall, Name("len"), of) }

// Binary applies an operator, written as in C.
func Binary(operator string, left, right *Term) *Term {
	switch operator {
	case "&&":
		return Make(OpAnd, left, right)
	case "||":
		return Make(OpOr, left, right)
	case "==":
		return Make(OpEqual, left, right)
	case "!=":
		return Make(OpNot, Make(OpEqual, left, right))
	case "<":
		return Make(OpLess, left, right)
	case ">":
		return Make(OpLess, right, left)
	case "<=":
		return Make(OpNot, Make(OpLess, right, left))
	case ">=":
		return Make(OpNot, Make(OpLess, left, right))
	}
	return New(OpOther, operator, left, right)
}

// At gives a term its place.
func (t *Term) At(line int, source string) *Term {
	placed := *t
	placed.Line, placed.Source = line, source
	return &placed
}

// Kid returns Nil past the last kid.
func (t *Term) Kid(i int) *Term {
	if i < len(t.Kids) {
		return t.Kids[i]
	}
	return Nil
}

// Is reports whether two terms are equal.
func (t *Term) Is(other *Term) bool { return t.Sum == other.Sum }

// Quoted gives the value of a string literal.
func (t *Term) Quoted() (string, bool) {
	if t.Op != OpLiteral {
		return "", false
	}
	return strings.CutPrefix(t.Text, `"`)
}

// Plain is a literal as a runner would print it, and empty for any other term.
func (t *Term) Plain() string {
	if t.Op != OpLiteral {
		return ""
	}
	return strings.TrimPrefix(t.Text, `"`)
}

// Callee is the last name of what a term calls or names.
func (t *Term) Callee() string {
	if t.Op == OpCall {
		t = t.Kids[0]
	}
	if t.Op == OpName || t.Op == OpSelect {
		return t.Text
	}
	return ""
}

// Field returns the value of the pair with a key among the kids, or nil.
func (t *Term) Field(key string) *Term {
	for _, kid := range slices.Backward(t.Kids) {
		if kid.Op == OpPair && kid.Kids[0].Op == OpLiteral && kid.Kids[0].Plain() == key {
			return kid.Kids[1]
		}
	}
	return nil
}

// Walk visits each term at or below this one that is not yet in seen.
func (t *Term) Walk(seen map[*Term]bool, visit func(*Term)) {
	if !seen[t] {
		seen[t] = true
		visit(t)
		for _, kid := range t.Kids {
			kid.Walk(seen, visit)
		}
	}
}

// Among reports whether a word is in a list separated by spaces.
func Among(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}
