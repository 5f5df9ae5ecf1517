package pyfacts

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/names"
)

// codeNames are what an error calls its code.
const codeNames = "code error_code err_code errcode errno default_code biz_code errorCode"

// codebook finds error codes.
type codebook struct {
	*machine
	// raised has the names of the constants that errors are given as their codes.
	raised map[string]bool
}

func readErrorCodes(m *machine) {
	b := codebook{m, map[string]bool{}}
	modules := m.runWhere(func(_, source string) bool {
		return mentions(source, "Err Exception Enum code Code") || hasConstant(source)
	})
	for _, one := range modules {
		b.search(one)
	}
	for _, one := range modules {
		for _, declared := range one.scope.members {
			b.member(declared, nil)
		}
	}
	for _, c := range slices.Clone(m.classes) {
		for _, declared := range c.scope.members {
			b.member(declared, c)
		}
	}
}

// hasConstant is a quick search for a line that assigns to a name in capitals.
func hasConstant(source string) bool {
	for line := range strings.Lines(source) {
		if end := strings.IndexAny(line, "=:"); end > 0 && strings.Contains(line, "=") && isConstantName(strings.TrimSpace(line[:end])) {
			return true
		}
	}
	return false
}

func isConstantName(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}

func speaksOfErrors(name string) bool {
	return names.HasWord(name, "err errs error errors errno errcode errorcode fail failure exception exceptions exc fault")
}

// namesCodes reports whether the name of a constant, class or table is that of error codes.
func namesCodes(name string) bool {
	lower := strings.ToLower(name)
	if !strings.HasPrefix(lower, "err_") && names.HasWord(name, "max min length size ttl limit count prefix key format level msg message exit log base offset template view policy") {
		return false
	}
	return speaksOfErrors(name) || strings.HasPrefix(lower, "code_") || among(lower, "code codes") ||
		names.HasWord(name, "code codes") && names.HasWord(name, "biz business resp response result ret api app")
}

// isStatus reports whether a number is too small to tell from an HTTP status, a count or a flag.
func isStatus(v value) bool {
	n, ok := v.(number)
	return ok && n > -600 && n < 600
}

// isCode reports whether a value looks like a code by itself.
func isCode(v value) bool { return !isStatus(v) && names.IsSymbol(spell(v)) }

func (b codebook) add(name string, v value, certain bool, place contract.Place) {
	if code := spell(v); names.IsSymbol(code) || certain && names.IsSlug(code) {
		b.facts.ErrorCodes = append(b.facts.ErrorCodes, contract.ErrorCode{Name: name, Value: code, Incidental: !certain, Place: place})
	}
}

func isError(c *class) bool {
	return !c.isEnum() && slices.ContainsFunc(c.libraryBases(), func(base *foreign) bool { return speaksOfErrors(base.name) })
}

func (b codebook) member(declared member, owner *class) {
	name := declared.name
	if declared.bare || strings.HasPrefix(name, "_") || is[*function](declared.value) {
		return
	}
	if owner != nil && isError(owner) && among(name, codeNames) {
		if v := b.force(declared.value); v != number(0) {
			b.add(owner.name, v, !isStatus(v), declared.Place)
		}
		return
	}
	file := strings.TrimSuffix(path.Base(moduleOf(declared.File)), "s")
	inCodebook := speaksOfErrors(file) || file == "code"
	inGroup := owner != nil && namesCodes(owner.name) && (owner.isEnum() || isConstantName(name) || len(owner.libraryBases()) == 0 && declared.annotation == nil)
	// A member that is only called ERROR is a level or a state.
	isState := owner != nil && among(strings.ToLower(name), "error fail failure exception")
	named := inGroup || (namesCodes(name) && !isState || b.raised[name]) && (owner == nil || isConstantName(name) || owner.isEnum())
	if !named && !isConstantName(name) && (owner == nil || !owner.isEnum()) {
		return
	}
	v := b.force(declared.value)
	if table, ok := v.(*dict); ok && (named || inCodebook) {
		b.table(table, declared)
	}
	if named || inCodebook {
		v = b.codeOf(v)
	}
	certain := named && (inGroup || !isStatus(v) || strings.HasPrefix(strings.ToLower(name), "err")) || inCodebook && isCode(v)
	switch {
	case inGroup && is[text](v) && isExact(v) && !names.IsSlug(spell(v)):
		b.facts.ErrorCodes = append(b.facts.ErrorCodes, contract.ErrorCode{Name: name, Place: declared.Place})
	case certain && isConstantName(name) && (v == nil || inGroup && is[*foreign](v)):
		b.gap(name+hole, "", "the value of "+name+" could not be worked out", declared.Place)
	default:
		b.add(name, v, certain, declared.Place)
	}
}

// maxParts bounds a tuple of a code with its message, status and the like.
const maxParts = 4

// codeOf takes the code out of a tuple or an object that also holds a message or a status.
func (b codebook) codeOf(v value) value {
	var parts []value
	switch v := v.(type) {
	case *list:
		// A longer one is a list of codes, and no description of one.
		if len(v.items) <= maxParts {
			parts = v.items
		}
	case *dict:
		return b.entry(v.entries)
	case *instance:
		for name := range strings.FieldsSeq(codeNames) {
			if code := b.force(v.attrs[name]); code != nil {
				return code
			}
		}
		if v.base != nil {
			parts = v.base.call.args
		}
	case *foreign:
		if v.call == nil || readsEnvironment(v) {
			return v
		}
		if code := b.entry(v.call.named.entries); !is[none](code) {
			return code
		}
		parts = v.call.args
	default:
		return v
	}
	for _, fits := range []func(value) bool{isCode, is[number], func(v value) bool { return names.IsSlug(spell(v)) }} {
		if i := slices.IndexFunc(parts, func(part value) bool { return fits(b.force(part)) }); i >= 0 {
			return b.force(parts[i])
		}
	}
	return none{}
}

func (b codebook) entry(entries map[value]value) value {
	for name := range strings.FieldsSeq(codeNames) {
		if code, ok := entries[text(name)]; ok {
			return b.force(code)
		}
	}
	return none{}
}

// table reads a dictionary from codes to messages, or from names to codes.
func (b codebook) table(entries *dict, declared member) {
	for _, key := range entries.keys {
		if code := b.codeOf(b.force(entries.entries[key])); is[text](key) && is[number](code) && isCode(code) {
			b.add(spell(key), code, true, declared.Place)
		} else if isCode(key) && !b.raised[spell(key)] {
			b.add("", key, true, declared.Place)
		}
	}
}

// search finds the codes that are given to errors anywhere in a module.
func (b codebook) search(one *module) {
	one.root.Walk(func(n *node) bool {
		switch {
		case n.Is("assignment") && n.Field("left").Is("identifier") && isConstantName(n.Field("left").Text):
			// The constant itself has the code, and the keys of a table may name others.
			for _, pair := range clauses(n.Field("right"), "pair") {
				if key := pair.Field("key"); key.Is("identifier", "attribute") && namesCodes(n.Field("left").Text) {
					b.raised[spell(b.get(key, one.scope))] = true
				}
			}
			return false
		case n.Is("pair") && n.Field("key").Is("string") && among(strings.Trim(n.Field("key").Text, `"'`), codeNames+" error"):
			if given := n.Field("value"); given.Is("integer") || strings.Contains(given.String(), "_") || n.Field("key").Text[1:] != "code"+n.Field("key").Text[:1] {
				b.given(given, one, false)
			}
		case n.Is("call") && (speaksOfErrors(lastName(n.Field("function"))) || strings.HasPrefix(n.Text, "super(")) && !isLogging(n.Field("function")):
			for i, argument := range n.Field("arguments").Named() {
				if argument.Is("keyword_argument") && among(argument.Field("name").String(), codeNames) {
					b.given(argument.Field("value"), one, true)
				} else if i < 2 && !mentions(n.Field("function").Text, "KeyError ValueError") {
					b.given(argument, one, false)
				}
			}
		}
		return true
	})
}

func lastName(n *node) string {
	name := n.String()
	return name[strings.LastIndex(name, ".")+1:]
}

func isLogging(callee *node) bool {
	return names.HasWord(callee.Field("object").String(), "log logger logging")
}

// given takes an argument that is stated to be a code, or that may be one.
func (b codebook) given(n *node, in *module, stated bool) {
	isName := n.Is("identifier", "attribute") && isConstantName(lastName(n))
	if !isName && !n.Is("integer", "string", "unary_operator") {
		return
	}
	switch v := b.get(n, in.scope); {
	case isStatus(v) || !stated && !isCode(v):
	case isName:
		b.raised[lastName(n)] = true
	default:
		b.add("", v, true, in.scope.place(n))
	}
}
