package pyproof

import (
	"slices"
	"strings"

	"lattice/judge/lang/treesitter"
)

type node = treesitter.Node

func end(n *node) int { return n.Offset + len(n.Text) }

// endLine is the line of a node's last token.
func endLine(n *node) int {
	for len(n.Children) > 0 && !n.Is("string") {
		n = n.Children[len(n.Children)-1]
	}
	return n.Line + strings.Count(n.Text, "\n")
}

// colon ends the header of a definition or a clause.
func colon(n *node) *node {
	return n.Children[slices.IndexFunc(n.Children, func(child *node) bool { return child.Is(":") })]
}

func headerEnd(n *node) int { return colon(n).Line }

// longestChain bounds the names that are read from a.b().c().d.
const longestChain = 6

// dotted gives the names of a chain of calls and attributes, last first, in
// lower case and without outer underscores.
func dotted(n *node) []string {
	var names []string
	for steps := 0; n != nil && steps < 2*longestChain; steps++ {
		switch n.Kind {
		case "call":
			n = n.Field("function")
		case "await":
			n = n.First()
		case "attribute":
			names, n = append(names, plain(n.Field("attribute"))), n.Field("object")
		case "identifier":
			return append(names, plain(n))
		default:
			return names
		}
	}
	return names
}

func plain(name *node) string { return strings.Trim(strings.ToLower(name.String()), "_") }

// named reports whether a chain's last name is one of some.
func named(n *node, some ...string) bool {
	names := dotted(n)
	return len(names) > 0 && slices.Contains(some, names[0])
}

// mentions reports whether a word of any name in a chain is one of some.
func mentions(n *node, some ...string) bool {
	return slices.ContainsFunc(dotted(n), func(name string) bool {
		return slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return slices.Contains(some, word) })
	})
}

// isIncidental reports whether a call logs, measures or traces.
func isIncidental(call *node) bool {
	return named(call, "print", "pprint", "warn", "debug", "sleep") ||
		mentions(call, "logger", "logging", "getlogger", "metrics", "statsd", "tracer", "span", "sentry", "telemetry") ||
		mentions(call.Field("function").Field("object"), "log")
}

// isHazardous reports whether another argument could harm something outside the test.
func isHazardous(call *node) bool {
	return named(call, "kill", "killpg", "rmtree", "chmod", "chown", "connect", "create_connection", "open_connection")
}

// isDeclaration reports whether a call only makes a type or a logger.
func isDeclaration(call *node) bool {
	return named(call, "typevar", "paramspec", "typevartuple", "newtype", "getlogger", "super")
}

// isStructural reports whether code would only crash, or do the same, without a decorator.
func isStructural(decorator *node) bool {
	return named(decorator, "property", "cached_property", "setter", "getter", "deleter", "staticmethod", "classmethod",
		"overload", "override", "final", "contextmanager", "asynccontextmanager")
}

// isCompiled reports whether a decorator hands the function to a compiler that knows little Python.
func isCompiled(decorator *node) bool {
	return decorator.Is("decorator") && mentions(decorator.First(), "jit", "njit", "numba", "guvectorize")
}

// isEntryGuard reports whether a condition holds only in a script or a type checker.
func isEntryGuard(condition *node) bool {
	return named(condition, "type_checking") || condition.Is("comparison_operator") && condition.First().String() == "__name__"
}

func isLiteral(n *node) bool {
	return n.Is("string", "concatenated_string", "integer", "float", "true", "false", "none") ||
		n.Is("unary_operator") && n.Field("argument").Is("integer", "float")
}

// isProcedure reports whether a function does something, and returns no value.
func isProcedure(body *node) bool {
	returns := false
	body.Walk(func(n *node) bool {
		returns = returns || n.Is("return_statement") && n.First() != nil && !n.First().Is("none")
		return !returns && !n.Is("function_definition", "class_definition", "expression_statement")
	})
	return !returns && slices.ContainsFunc(body.Named(), func(statement *node) bool {
		return !statement.Is("pass_statement") && (!statement.Is("expression_statement") || !statement.First().Is("string", "ellipsis"))
	})
}
