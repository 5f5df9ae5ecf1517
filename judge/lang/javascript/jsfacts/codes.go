package jsfacts

import (
	"path"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
	"lattice/judge/lang/names"
	"lattice/judge/lazy"
)

var (
	// packedCode is a number and its message in one text.
	packedCode = lazy.Regexp(`^(-?\d+)\s*[:|]\D`)
	// namesConstant helps to choose the files to look into. The syntax decides what they hold.
	namesConstant = lazy.Regexp(`[A-Z][A-Z0-9_]+\s*[:=]`)
	codeKeys      = []string{"code", "errorCode", "error_code", "errCode", "errcode", "errno", "bizCode"}
)

// codebook finds error codes.
type codebook struct {
	*machine
	codes []contract.ErrorCode
	// raised has the names and values of the constants that errors are given as their codes.
	raised map[[2]string]bool
	// seen says of each table that has been read whether it was read as one of codes.
	seen map[*object]bool
}

func readErrorCodes(p *project) contract.Facts {
	b := &codebook{machine: newMachine(p, contract.ErrorCodes, inert{}), raised: map[[2]string]bool{}, seen: map[*object]bool{}}
	files := slices.DeleteFunc(slices.Clone(p.Paths), func(file string) bool {
		return !p.mentions(file, "enum ", "Err", "err", "Exception", "code", "Code") && !namesConstant().Match(p.content(file))
	})
	lang.ParseAll(p.Files, files)
	b.run(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !speaksOfErrors(file) && !p.mentions(file, "ErrorCode", "ERROR_CODE", "ERR_")
	}))
	for _, file := range files {
		b.search(b.load(file))
	}
	for _, file := range files {
		loaded := b.load(file)
		for _, name := range loaded.scope.vars.keys {
			if declared := loaded.scope.vars.slots[name]; declared.place.File == file {
				b.constant(name, declared, false, 0)
			}
		}
		if exports, ok := loaded.exports().(*object); ok {
			if fallback := exports.slots["default"]; fallback != nil {
				b.table(propertiesOf(fallback.held), file, isCodebook(file), 0)
			}
			b.table(exports, file, isCodebook(file) && !exports.module, 0)
		}
	}
	return contract.Facts{ErrorCodes: b.listed(), Gaps: b.gaps}
}

// listed leaves out the uses of a code that has a name, and puts a certain reading of a constant before an incidental one.
func (b *codebook) listed() []contract.ErrorCode {
	var certain, incidental []contract.ErrorCode
	named := map[string]bool{}
	for _, code := range b.codes {
		named[code.Value] = named[code.Value] || code.Name != "" && !code.Incidental
	}
	for _, code := range b.codes {
		if code.Incidental {
			incidental = append(incidental, code)
		} else if code.Name != "" || !named[code.Value] {
			certain = append(certain, code)
		}
	}
	return append(certain, incidental...)
}

func speaksOfErrors(name string) bool {
	return names.HasWord(name, "err errs error errors errno errcode errorcode failure exception exceptions fault")
}

// namesCodes reports whether the name of a constant, enum or table is that of error codes.
func namesCodes(name string) bool {
	lower := strings.ToLower(name)
	if !strings.HasPrefix(lower, "err_") && !strings.HasSuffix(lower, "exception") && names.HasWord(name, "max min length size ttl limit count prefix key format level msg message exit log base offset template "+
		"timeout delay threshold rate color class style styles props state options config handler event schema") {
		return false
	}
	return speaksOfErrors(name) || lower == "codes" || names.HasWord(name, "code codes") && names.HasWord(name, "biz business resp response result ret api app")
}

func isCodebook(file string) bool {
	name := stem(path.Base(file))
	if name == "index" {
		name = path.Base(path.Dir(file))
	}
	return namesCodes(name)
}

// isStatus reports whether a number is too small to tell from an HTTP status, a count or a flag.
func isStatus(v value) bool {
	n, ok := v.(number)
	return ok && n > -600 && n < 600
}

// isCode reports whether a value looks like a code by itself.
func isCode(v value) bool { return !isStatus(v) && names.IsSymbol(spell(v)) }

func isConstantName(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}

func (b *codebook) add(name string, v value, certain bool, place contract.Place) {
	_, isFlag := v.(boolean)
	if code := spell(v); names.IsSymbol(code) || certain && !isFlag && names.IsSlug(code) {
		b.codes = append(b.codes, contract.ErrorCode{Name: name, Value: code, Incidental: !certain, Place: place})
	}
}

// constant reads a variable, or a member of a table, which is grouped when the table is one of codes.
func (b *codebook) constant(name string, declared *slot, grouped bool, depth int) {
	v, place := declared.held, declared.place
	named := grouped || namesCodes(name) && (depth == 0 || isConstantName(name) && strings.Contains(name, "_") || !isPrimitive(v))
	inCodebook := isCodebook(place.File)
	if code := codeIn(v); code != nil && (named || inCodebook) {
		b.add(name, code, true, place)
		return
	}
	switch held := v.(type) {
	case *object:
		if held.class == nil {
			b.table(held, place.File, named, depth+1)
		}
	case *class:
		b.table(&held.statics, place.File, named, depth+1)
	case text, number:
		_, isText := v.(text)
		switch packed := packedCode().FindStringSubmatch(spell(v)); {
		case grouped && packed != nil:
			b.add(name, text(packed[1]), true, place)
		case grouped && isText && !names.IsSlug(spell(v)) && isConstantName(name):
			b.codes = append(b.codes, contract.ErrorCode{Name: name, Place: place})
		default:
			certain := grouped || b.raised[[2]string{name, spell(v)}] || inCodebook && isCode(v) && !names.HasWord(name, "max min timeout base offset ms") ||
				named && (!isStatus(v) || strings.HasPrefix(strings.ToLower(name), "err"))
			b.add(name, v, certain, place)
		}
	case nil, unread, *foreign:
		if named && (grouped || isConstantName(name)) && name[:1] != strings.ToLower(name[:1]) {
			b.gaps = append(b.gaps, contract.Gap{Kind: contract.ErrorCodes, Reason: "the value of " + name + " could not be worked out", Prefix: name, Place: place})
		}
	}
}

// table reads the members that a file gives an enum, a class or an object.
func (b *codebook) table(members *object, file string, ofCodes bool, depth int) {
	const maxNesting = 4
	if asCodes, seen := b.seen[members]; members == nil || depth > maxNesting || seen && (asCodes || !ofCodes) {
		return
	}
	b.seen[members] = ofCodes
	for _, key := range members.keys {
		member := members.slots[key]
		switch _, isNumber := member.held.(number); {
		case member.place.File != file || key == "" || key == "default":
		// A table that is keyed by messages only indexes codes that have names.
		case strings.Contains(key, " ") && !isPrimitive(member.held):
		case key[0] >= '0' && key[0] <= '9' || key[0] == '-':
			if ofCodes && !isNumber && isCode(number(integer(text(key)))) {
				b.add("", text(key), true, member.place)
			}
		case ofCodes && slices.Contains([]string{"message", "name", "status", "statusCode", "type"}, key):
		default:
			b.constant(key, member, ofCodes, max(depth, 1))
		}
	}
}

// codeIn takes the code out of what also holds a message or a status.
func codeIn(v value) value {
	var parts []value
	switch v := v.(type) {
	case *object:
		for _, key := range codeKeys {
			if code := option(v, key); names.IsSlug(spell(code)) {
				return code
			}
		}
	case *list:
		if len(v.items) > 1 && !isCode(v.items[1]) {
			parts = v.items[:1]
		}
	case *foreign:
		if v.call != nil && speaksOfErrors(v.module+" "+v.name) {
			parts = v.call.args
		}
	}
	if i := slices.IndexFunc(parts, isCode); i >= 0 {
		return parts[i]
	}
	return nil
}
