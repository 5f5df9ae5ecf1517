package gosuite

import (
	"slices"
	"strings"

	"lattice/judge/lang/suite"
	"lattice/judge/lang/suite/syntax"
	"lattice/judge/lang/suite/term"
)

func interpret(call *term.Term) *term.Term {
	if call.Op != term.OpCall {
		return nil
	}
	callee, name, arguments := call.Kids[0], call.Callee(), call.Kids[1:]
	owner := callee.Kid(0)
	if kind := reflection(callee); kind != nil {
		return kind
	}
	switch {
	case callee.Op == term.OpName && isTestify(callee) && name != "New" && len(arguments) > 0:
		return testify(name, arguments[1:], arguments[0].Op != term.OpRecord)
	case callee.Op == term.OpName:
		return library(callee.Origin+"."+name, call)
	case callee.Op != term.OpSelect:
		return nil
	case owner.Op == term.OpCall && isTestify(owner.Kids[0]):
		return testify(name, arguments, owner.Kid(1).Op != term.OpRecord)
	case isSuite(owner) && term.Among(name, "T Require Assert"):
		if name == "T" {
			return term.Name(suite.Handle)
		}
		return owner
	case isSuite(owner) && name != "Run":
		if _, known := relation(strings.TrimSuffix(name, "f"), call); known {
			return testify(name, arguments, true)
		}
	case isHandle(owner) || isSuite(owner):
		return handle(name, call)
	}
	return nil
}

func isTestify(t *term.Term) bool {
	return term.Among(t.Origin, "github.com/stretchr/testify/assert github.com/stretchr/testify/require gotest.tools/v3/assert gotest.tools/assert")
}

func isHandle(t *term.Term) bool {
	return t.Op == term.OpName && t.Text == suite.Handle || t.Op == term.OpSelect && term.Among(t.Text, "t T tb")
}

func isSuite(t *term.Term) bool {
	return t.Op != term.OpName && t.Op != term.OpSelect && t.Text == "self"
}

func handle(method string, call *term.Term) *term.Term {
	switch method {
	case "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow":
		return term.Make(term.OpAssert, term.False)
	case "Skip", "Skipf", "SkipNow":
		return term.Make(term.OpSkip, term.True)
	case "Run":
		return term.Make(term.OpTest, call.Kid(1), call.Kid(2), term.False)
	case "Log", "Logf", "Helper", "Parallel":
		return term.Make(term.OpQuiet)
	case "Context":
		return term.Name("Context")
	case "TempDir":
		return temporaryFolder().Kids[0]
	case "Setenv", "Chdir":
		return term.Make(term.OpCall, slices.Concat([]*term.Term{term.Named(term.OpName, method, "os")}, call.Kids[1:])...)
	}
	return nil
}

// temporaryFolder stands for any way to make one. Whether that worked says nothing of the code under test.
func temporaryFolder() *term.Term {
	return term.New(term.OpList, results, term.Make(term.OpCall, term.Name("TempDir")), term.Nil)
}

// library gives one form to the calls that say what an operator or an assertion can.
func library(name string, call *term.Term) *term.Term {
	a, b := call.Kid(1), call.Kid(2)
	switch name {
	case "reflect.DeepEqual", "bytes.Equal", "slices.Equal", "maps.Equal", "errors.Is":
		return term.Make(term.OpEqual, a, b)
	case "strings.Contains", "bytes.Contains", "slices.Contains":
		return term.New(term.OpHolds, term.Contains, a, b)
	case "context.Background", "context.TODO":
		return term.Name("Context")
	case "fmt.Print", "fmt.Println", "fmt.Printf", "log.Print", "log.Println", "log.Printf", ".println", "time.Sleep":
		return term.Make(term.OpQuiet)
	case "log.Fatal", "log.Fatalf":
		return term.Make(term.OpAssert, term.False)
	case "os.Exit", "runtime.Goexit", "syscall.Exit":
		return term.Make(term.OpSkip, term.True)
	case "io/ioutil.TempDir", "os.MkdirTemp":
		return temporaryFolder()
	case "io/ioutil.TempFile":
		return term.Make(term.OpCall, term.Named(term.OpName, "CreateTemp", "os"), a, b)
	case "net/http.NewRequestWithContext", "net/http/httptest.NewRequestWithContext":
		if a.Is(term.Name("Context")) {
			return term.Make(term.OpCall, slices.Concat([]*term.Term{term.Named(term.OpName, "NewRequest", call.Kids[0].Origin)}, call.Kids[2:])...)
		}
	case "bytes.NewBufferString":
		return term.Make(term.OpCall, term.Named(term.OpName, "NewReader", "strings"), a)
	case "fmt.Sprintf":
		return format(call)
	case ".append":
		if a.Op == term.OpList && len(a.Kids) < 1<<12 {
			return term.Make(term.OpList, slices.Concat(a.Kids, call.Kids[2:])...)
		}
	}
	return idiom(name, call)
}

// format restates a string of plain verbs, such as a subtest's name, as its parts.
func format(call *term.Term) *term.Term {
	text, known := call.Kid(1).Quoted()
	var parts []*term.Term
	for _, argument := range call.Kids[min(2, len(call.Kids)):] {
		before, rest, _ := strings.Cut(text, "%")
		if rest == "" || !strings.Contains("sdv", rest[:1]) || argument.Op == term.OpSpread || len(argument.Plain()) > 1<<12 {
			return nil
		}
		parts, text = append(parts, term.String(before), argument), rest[1:]
	}
	if !known {
		return nil
	}
	return syntax.Join(append(parts, term.String(text)))
}

// testify finds no assertion when reports is false: a test handle made for the purpose takes the failure.
func testify(name string, arguments []*term.Term, reports bool) *term.Term {
	if !reports {
		return nil
	}
	call := term.Make(term.OpCall, slices.Concat([]*term.Term{term.Nil}, arguments)...)
	claim, known := relation(name, call)
	if !known {
		claim, _ = relation(strings.TrimSuffix(name, "f"), call)
	}
	return term.Make(term.OpAssert, claim)
}

var comparisons = map[string]string{"Greater": ">", "GreaterOrEqual": ">=", "Less": "<", "LessOrEqual": "<="}

// operands counts the arguments before the message, for assertions that have no other form.
var operands = map[string]int{
	"ElementsMatch": 2, "Subset": 2, "Regexp": 2, "JSONEq": 2, "YAMLEq": 2, "IsType": 2, "Implements": 2, "ErrorAs": 2,
	"InDelta": 3, "InEpsilon": 3, "WithinDuration": 3, "Eventually": 1, "Never": 3, "FileExists": 1, "NoFileExists": 1,
	"DirExists": 1, "Positive": 1, "Negative": 1,
}

// relation is what an assertion claims. An unknown one claims all its arguments.
func relation(name string, call *term.Term) (claim *term.Term, known bool) {
	if positive, negated := strings.CutPrefix(name, "Not"); negated {
		claim, known = relation(positive, call)
		return term.Make(term.OpNot, claim), known
	}
	a, b := call.Kid(1), call.Kid(2)
	message := term.Make(term.OpCall, term.New(term.OpSelect, "Error", a))
	switch name {
	case "Equal", "Exactly", "DeepEqual", "ErrorIs":
		return term.Make(term.OpEqual, a, b), true
	case "EqualValues":
		return term.New(term.OpEqual, term.Loose, a, b), true
	case "Same":
		return term.New(term.OpEqual, term.Identical, a, b), true
	case "True", "Assert", "Check":
		return a, true
	case "False":
		return term.Make(term.OpNot, a), true
	case "Nil", "NoError", "NilError":
		return term.Binary("==", a, term.Nil), true
	case "Error":
		return term.Binary("!=", a, term.Nil), true
	case "EqualError":
		return term.Make(term.OpAnd, term.Binary("!=", a, term.Nil), term.Binary("==", message, b)), true
	case "ErrorContains":
		return term.Make(term.OpAnd, term.Binary("!=", a, term.Nil), term.New(term.OpHolds, term.Contains, message, b)), true
	case "Len":
		return term.Binary("==", term.Length(a), b), true
	case "Empty", "Zero":
		return term.New(term.OpHolds, term.Empty, a), true
	case "Contains":
		return term.New(term.OpHolds, term.Contains, a, b), true
	case "Panics":
		return term.New(term.OpHolds, term.Raises, a), true
	case "PanicsWithValue", "PanicsWithError":
		return term.New(term.OpHolds, term.Raises, b, a), true
	case "Fail", "FailNow":
		return term.False, true
	}
	if operator := comparisons[name]; operator != "" {
		return term.Binary(operator, a, b), true
	}
	arguments := call.Kids[1:]
	count, known := operands[name]
	if known {
		arguments = arguments[:min(count, len(arguments))]
	}
	return term.New(term.OpHolds, name, arguments...), known
}
