package jsfacts

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/contract"
)

// codebook finds error codes. As a library it knows nothing.
type codebook struct {
	*machine
	codes []contract.ErrorCode
	// raised are the constants that are given to errors as their code.
	raised map[*slot]bool
	seen   map[*object]bool
}

func (*codebook) intercept(value, *call) value { return nil }

var (
	symbolic = regexp.MustCompile(`^[A-Z][A-Z0-9]*(?:[_.-][A-Z0-9]+)*$`)
	slug     = regexp.MustCompile(`^[\w.:-]+$`)
	// These match names in snake case.
	errorWord = regexp.MustCompile(`(^|_)(err|errs|errors?|errno|errcodes?|exceptions?|failures?|faults?)(_|$)`)
	codeTable = regexp.MustCompile(`^codes$|(^|_)(result|response|resp|biz|business|api|app|return|ret)_codes?(_enum)?$`)
	notCodes  = regexp.MustCompile(`(^|_)(max|min|limit|count|timeout|ms|delay|threshold|retries|level|levels|severity|colou?rs?|length|size|event|key|status|statuses)$|^(max|min)_`)
	codeField = regexp.MustCompile(`^((error|err|biz|business)_?)?code$|^errno$`)
	mayHold   = regexp.MustCompile(`\benum\s|\b(const|let|var|static|readonly)\s+[A-Z]|exports\b|export\s+(default|const)|Error|Exception|[cC]ode\b`)
)

func readErrorCodes(p *project) contract.Facts {
	b := &codebook{raised: map[*slot]bool{}, seen: map[*object]bool{}}
	b.machine = newMachine(p, contract.ErrorCodes, b)
	files := slices.DeleteFunc(slices.Clone(p.Paths), func(file string) bool { return !mayHold.Match(p.content(file)) })
	b.run(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !errorWord.MatchString(snakeCase(strings.NewReplacer("/", "_", ".", "_", "-", "_").Replace(file)))
	}))
	for _, file := range files {
		b.searchUses(b.load(file))
	}
	for _, file := range files {
		in := b.load(file)
		holder := strings.NewReplacer("-", "_", ".", "_").Replace(stem(file[strings.LastIndex(file, "/")+1:]))
		b.table(&in.scope.vars, file, "", 0)
		if exports, ok := in.exports().(*object); ok {
			b.table(exports, file, holder, 0)
		}
	}
	// A constant that is seen both ways is an error code.
	slices.SortStableFunc(b.codes, func(a, b contract.ErrorCode) int {
		return strings.Compare(strconv.FormatBool(a.Incidental), strconv.FormatBool(b.Incidental))
	})
	return contract.Facts{ErrorCodes: b.codes, Gaps: b.gaps}
}

func namesCodes(name string) bool {
	name = snakeCase(name)
	return (errorWord.MatchString(name) || codeTable.MatchString(name)) && !notCodes.MatchString(name)
}

func isStatus(v value) bool {
	n, ok := v.(number)
	return ok && n >= 100 && n < 600
}

// codeText spells a whole number, or a string that is no sentence.
func codeText(v value) (string, bool) {
	s, ok := known(v)
	if _, isText := v.(text); !isText {
		_, err := strconv.ParseInt(s, 10, 64)
		return s, ok && err == nil
	}
	return s, ok && slug.MatchString(s)
}

// table lists the constants that a file declares in a scope, an enum, an object or a class.
func (b *codebook) table(o *object, file, holder string, depth int) {
	const maxNesting = 4
	if depth > maxNesting || depth > 0 && b.seen[o] {
		return
	}
	b.seen[o] = depth > 0
	// One member that is raised shows what the others are.
	isCodes := namesCodes(holder) || depth > 0 && slices.ContainsFunc(o.keys, func(key string) bool { return b.raised[o.slots[key]] })
	for _, name := range o.keys {
		s := o.slots[name]
		if s.place.File != file {
			continue
		}
		v, certain := s.get(), b.raised[s] || isCodes && !notCodes.MatchString(snakeCase(name)) || depth == 0 && namesCodes(name)
		code, isEntry := entryCode(v)
		if inner := propertiesOf(v); inner != nil && !isEntry {
			if _, isClass := v.(*class); name == "default" || isCodes && !isClass && depth > 0 {
				name = holder
			}
			b.table(inner, file, name, depth+1)
			continue
		}
		if isEntry {
			v = code
		}
		spelled, isCode := codeText(v)
		_, isNumber := v.(number)
		switch {
		case certain && isCode && (depth > 0 || b.raised[s] || isNumber || symbolic.MatchString(name) || symbolic.MatchString(spelled)):
			b.codes = append(b.codes, contract.ErrorCode{Name: name, Value: spelled, Place: s.place})
		case certain && depth > 0 && slug.MatchString(name) && integer(text(name)) != 0:
			b.codes = append(b.codes, contract.ErrorCode{Value: name, Incidental: isStatus(number(integer(text(name)))), Place: s.place})
		case certain && depth > 0 && symbolic.MatchString(name):
			// The key is the code, and the value only its message.
			b.codes = append(b.codes, contract.ErrorCode{Name: name, Value: name, Place: s.place})
		case isCode && (isNumber || symbolic.MatchString(spelled)):
			b.codes = append(b.codes, contract.ErrorCode{Name: name, Value: spelled, Incidental: true, Place: s.place})
		case certain && v == nil && symbolic.MatchString(name):
			b.gap(s.place, "the value of "+name+" is known only at run time")
		}
	}
}

// entryCode reads an entry of a table of errors: {code: 1, message: ""}, or [1, ""].
func entryCode(v value) (value, bool) {
	switch v := v.(type) {
	case *object:
		if i := slices.IndexFunc(v.keys, func(key string) bool { return codeField.MatchString(snakeCase(key)) }); i >= 0 {
			return option(v, v.keys[i]), true
		}
	case *list:
		if len(v.items) > 1 {
			_, isNumber := v.items[0].(number)
			_, hasMessage := v.items[1].(text)
			return v.items[0], isNumber && hasMessage
		}
	}
	return nil, false
}

// searchUses finds the codes that are given to errors and to replies.
func (b *codebook) searchUses(in *module) {
	in.tree.Root.Walk(func(n *node) bool {
		switch n.Kind {
		case "new_expression", "call_expression":
			callee := n.Field("constructor").String() + n.Field("function").String()
			if makesError(callee) {
				for _, arg := range n.Field("arguments").Named() {
					b.given(arg, in, false)
				}
			}
		case "pair":
			if key := snakeCase(strings.Trim(n.Field("key").String(), `"'`)); codeField.MatchString(key) || key == "error" {
				b.given(n.Field("value"), in, key != "code" && key != "error")
			}
		case "assignment_expression":
			if codeField.MatchString(snakeCase(n.Field("left").Field("property").String())) {
				b.given(n.Field("right"), in, true)
			}
		case "public_field_definition", "field_definition":
			if codeField.MatchString(snakeCase(n.Field("name").String() + n.Field("property").String())) {
				b.given(n.Field("value"), in, true)
			}
		case "type_alias_declaration":
			if name := n.Field("name").String(); namesCodes(name) && strings.Contains(name, "Code") {
				n.Field("value").Walk(func(part *node) bool {
					if part.Is("literal_type") {
						b.given(part.First(), in, true)
					}
					return part.Is("union_type")
				})
			}
		}
		return true
	})
}

func makesError(callee string) bool {
	name := lastName(callee)
	return name == "super" || name == "fail" || name != "error" && slug.MatchString(name) && errorWord.MatchString(snakeCase(name))
}

// given notes what stands where a code may. Named says that nothing else would stand there.
func (b *codebook) given(n *node, in *module, named bool) {
	switch n = unwrap(n); {
	case n.Is("identifier"), n.Is("member_expression"):
		s := in.scope.lookup(n.Text)
		if n.Is("member_expression") && slug.MatchString(n.Text) {
			s = propertiesOrNone(b.eval(n.Field("object"), in.scope)).find(n.Field("property").String())
		}
		if s == nil {
			return
		}
		if _, ok := codeText(s.get()); ok && !isStatus(s.get()) {
			b.raised[s] = true
		}
	case n.Is("string", "number", "template_string", "unary_expression"):
		v := b.eval(n, in.scope)
		spelled, ok := codeText(v)
		const smallest = 1000
		isCode := named || symbolic.MatchString(spelled) && (strings.Contains(spelled, "_") || strings.ContainsAny(spelled, "0123456789")) || integer(v) >= smallest
		if ok && !isStatus(v) {
			code := contract.ErrorCode{Value: spelled, Incidental: !isCode, Place: in.place(n)}
			if integer(v) == 0 && spelled != "0" {
				code.Name = spelled
			}
			b.codes = append(b.codes, code)
		}
	case n.Is("ternary_expression"):
		b.given(n.Field("consequence"), in, named)
		b.given(n.Field("alternative"), in, named)
	case n.Is("binary_expression") && n.Field("operator").Is("||", "??"):
		b.given(n.Field("right"), in, named)
	}
}
