package java

import (
	"maps"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/names"
	"lattice/judge/lang/treesitter"
	"lattice/judge/lazy"
)

// slot is an argument of a constructor, with its parameter's name when that is known.
type slot struct {
	name string
	value
	// isStatus marks one of a library's HTTP statuses.
	isStatus bool
}

var (
	codeName   = lazy.Regexp(`^(get )?((err|error|biz|business|result|ret|response|app|sub) )?(code|errno|errcode)$`)
	numberName = lazy.Regexp(`\b(code|id|value|number|status)$`)
)

func (b *codebook) readMember(c *class, member *treesitter.Node, ordinal int, certain bool) {
	name := member.Field("name")
	if name == nil {
		return
	}
	slots := b.slotsOf(c, member.Field("arguments").Named(), c)
	code, found := codeAmong(slots)
	if computed, ok := b.computedCode(c, name.Text, ordinal, slots); ok {
		code, found = computed, true
	}
	if !found || !certain && !names.IsSymbol(code.text) {
		code = value{text: name.Text}
	}
	b.addNamed(c, name, code, certain)
	for _, other := range slots {
		// A second number or a key, such as cart.empty, may be what clients see.
		isKey := certain && names.IsSlug(other.text) && strings.ContainsAny(strings.Trim(other.text, ".-"), "._-")
		if (other.isCode() || isKey) && other.text != code.text && !codeName().MatchString(words(other.name)) {
			b.out.facts.ErrorCodes = append(b.out.facts.ErrorCodes,
				contract.ErrorCode{Name: name.Text, Value: other.text, Incidental: true, Place: c.file.place(name)})
		}
	}
}

// slotsOf evaluates the arguments that some code gives to a class, which may be nil.
func (b *codebook) slotsOf(where *class, arguments []*treesitter.Node, made *class) []slot {
	slots := make([]slot, len(arguments))
	names := made.parameterNames(len(arguments))
	for i, argument := range arguments {
		slots[i].value = b.in(where).evaluate(argument)
		slots[i].isStatus = !isExact(slots[i].text) && strings.Contains(where.file.qualify(argument.Text), "Status.")
		if names != nil {
			slots[i].name = names[i]
		}
	}
	return slots
}

func (c *class) constructor(arity int) *method {
	for _, m := range c.methods {
		if m.name == c.name && len(m.parameters) == arity {
			return m
		}
	}
	return nil
}

// parameterNames falls back on the fields, as Lombok's constructors do.
func (c *class) parameterNames(arity int) []string {
	if c == nil {
		return nil
	}
	var names []string
	if m := c.constructor(arity); m != nil {
		for _, p := range m.parameters {
			names = append(names, p.name)
		}
		return names
	}
	for _, f := range c.fields {
		if !f.constant && f.initializer == nil {
			names = append(names, f.name.Text)
		}
	}
	if len(names) != arity {
		return nil
	}
	return names
}

// codeAmong picks the code from beside a status and a message.
func codeAmong(slots []slot) (value, bool) {
	for _, fits := range []func(slot) bool{
		func(s slot) bool { return codeName().MatchString(words(s.name)) && !s.isSmall() },
		func(s slot) bool { return s.isCode() && (s.isNumber || !notCode().MatchString(words(s.name))) },
		func(s slot) bool { return codeName().MatchString(words(s.name)) },
		func(s slot) bool { return s.isNumber && !strings.Contains(words(s.name), "http") },
		func(s slot) bool {
			return numberName().MatchString(words(s.name)) && names.IsSlug(s.text) && !s.isNumber
		},
		func(s slot) bool { return s.name == "" && !isExact(s.text) },
	} {
		if i := slices.IndexFunc(slots, func(s slot) bool { return !s.isStatus && fits(s) }); i >= 0 {
			return slots[i].value, true
		}
	}
	return value{}, false
}

// computedCode follows an enum whose constructor or getter does more than hand the code on.
func (b *codebook) computedCode(c *class, name string, ordinal int, slots []slot) (code value, found bool) {
	s := scope{b.project, c, map[string]value{"name()": {text: name}, "ordinal()": integer(int64(ordinal))}}
	for _, given := range slots {
		s.locals[given.name], s.locals["this."+given.name] = given.value, given.value
	}
	compute := func(target string, expression *treesitter.Node) value {
		v := s.evaluate(expression)
		if codeName().MatchString(words(target)) && !expression.Is("identifier", "field_access") && !strings.Contains(strings.ToLower(expression.String()), "status") {
			code, found = v, true
		}
		return v
	}
	if m := c.constructor(len(slots)); m != nil {
		assigned := map[string]value{}
		for _, statement := range m.body.Named() {
			if assignment := statement.First(); assignment.Is("assignment_expression") {
				target := lastPart(dotted(assignment.Field("left")))
				v := compute(target, assignment.Field("right"))
				assigned[target], assigned["this."+target] = v, v
			}
		}
		maps.Copy(s.locals, assigned)
	}
	for _, m := range c.methods {
		if len(m.parameters) == 0 && m.body.First().Is("return_statement") && codeName().MatchString(words(m.name)) {
			compute(m.name, m.body.First().First())
		}
	}
	return code, found
}
