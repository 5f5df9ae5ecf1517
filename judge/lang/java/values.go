package java

import (
	"strconv"
	"strings"

	"lattice/judge/lang/treesitter"
)

// hole stands, in a text, for a part that could not be worked out.
const hole = "\x00"

// maxText bounds texts that are built by doubling.
const maxText = 4 << 10

// value is a string or an integer. The text of an integer is in decimal.
type value struct {
	text     string
	number   int64
	isNumber bool
}

var unknown = value{text: hole}

func integer(n int64) value { return value{strconv.FormatInt(n, 10), n, true} }

func isExact(text string) bool { return !strings.Contains(text, hole) }

// scope is where an expression stands.
type scope struct {
	*project
	class *class
	// locals holds parameters, and what is known of an enum's member, by how they are written.
	locals map[string]value
}

func (p *project) in(c *class) scope { return scope{project: p, class: c} }

func (p *project) valueOf(f *field) value {
	if f.value == nil {
		// This is what a constant that refers to itself sees.
		f.value = &unknown
		source := f.initializer
		if injected, ok := named(f.annotations, "Value"); ok {
			source = injected.argument("value")
		}
		f.value = new(p.in(f.owner).evaluate(source))
	}
	return *f.value
}

func (s scope) evaluate(node *treesitter.Node) value {
	if node == nil {
		return unknown
	}
	switch node.Kind {
	case "string_literal":
		if text, err := strconv.Unquote(strings.ReplaceAll(node.Text, `\'`, "'")); err == nil {
			return value{text: text}
		}
	case "character_literal":
		if text, err := strconv.Unquote(node.Text); err == nil {
			return value{text: text}
		}
	case "decimal_integer_literal", "hex_integer_literal", "octal_integer_literal", "binary_integer_literal":
		return integerLiteral(node)
	case "parenthesized_expression":
		return s.evaluate(node.First())
	case "cast_expression":
		return s.evaluate(node.Field("value"))
	case "unary_expression":
		if operand := s.evaluate(node.Field("operand")); operand.isNumber {
			return operate(integer(0), node.Field("operator").String(), operand)
		}
	case "binary_expression":
		return operate(s.evaluate(node.Field("left")), node.Field("operator").String(), s.evaluate(node.Field("right")))
	case "identifier", "field_access":
		name := dotted(node)
		if local, ok := s.locals[name]; ok {
			return local
		}
		if found := s.resolveField(s.class, name); found != nil {
			return s.valueOf(found)
		}
	case "method_invocation":
		return s.invoke(node)
	}
	return unknown
}

func integerLiteral(node *treesitter.Node) value {
	digits := strings.TrimRight(node.Text, "lL")
	n, err := strconv.ParseInt(digits, 0, 64)
	if err != nil {
		return unknown
	}
	// 0xFFFFFFFF is an int, and negative.
	if digits == node.Text && !node.Is("decimal_integer_literal") {
		n = int64(int32(n))
	}
	return integer(n)
}

func (s scope) invoke(node *treesitter.Node) value {
	receiver, name := node.Field("object").String(), node.Field("name").String()
	if local, ok := s.locals[name+"()"]; ok && (receiver == "" || receiver == "this") {
		return local
	}
	if arguments := node.Field("arguments").Named(); len(arguments) == 1 && name == "valueOf" {
		switch argument := s.evaluate(arguments[0]); {
		case receiver == "String":
			return value{text: argument.text}
		case argument.isNumber && (receiver == "Integer" || receiver == "Long"):
			return argument
		}
	}
	return unknown
}

func operate(left value, operator string, right value) value {
	if !left.isNumber || !right.isNumber {
		if operator != "+" || len(left.text)+len(right.text) > maxText {
			return unknown
		}
		return value{text: left.text + right.text}
	}
	a, b := left.number, right.number
	switch {
	case operator == "+":
		return integer(a + b)
	case operator == "-":
		return integer(a - b)
	case operator == "*":
		return integer(a * b)
	case operator == "/" && b != 0:
		return integer(a / b)
	case operator == "%" && b != 0:
		return integer(a % b)
	case operator == "<<" && b >= 0:
		return integer(a << b)
	case operator == ">>" && b >= 0:
		return integer(a >> b)
	case operator == "|":
		return integer(a | b)
	case operator == "&":
		return integer(a & b)
	}
	return unknown
}

// texts evaluates an annotation's value or array of values.
func (s scope) texts(node *treesitter.Node) []string {
	var texts []string
	for _, item := range items(node) {
		texts = append(texts, s.evaluate(item).text)
	}
	return texts
}
