package java

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang/names"
	"lattice/judge/lang/treesitter"
	"lattice/judge/lazy"
)

// codebook finds error codes.
type codebook struct {
	*project
	out *report
	// raised holds the constants, and raisedEnums the enums, that are given to errors as their code.
	raised      map[*field]bool
	raisedEnums map[*class]bool
}

var (
	// The patterns below are matched with a name's words.
	failure   = lazy.Regexp(`\b(err|errors?|errno|errcode|errorcode|fail|failed|failure|exception|fault)\b`)
	errorType = lazy.Regexp(failure().String() + `( (codes?|constants?|consts?|enums?|types?|status|info|reasons?|msg|messages?|def|definitions?|catalog|registry|table|map|response|result))*$`)
	codeType  = lazy.Regexp(`\b(biz|business|resp|response|res|result|ret|return|api|app|status) codes?\b|^codes?( enum| msg)?$|^(result|response) (enum|status)\b`)
	notCode   = lazy.Regexp(`\b(max|min|length|size|ttl|limit|count|prefix|key|format|level|msg|message|log|base|offset|path|url|page|view|tag|topic|queue)$|^(max|level|default)\b`)
)

func words(name string) string {
	return strings.Join(names.Words(name), " ")
}

// namesCodes reports whether a type's name is that of errors or their codes.
func namesCodes(name string) bool {
	spoken := words(name)
	return errorType().MatchString(spoken) || codeType().MatchString(spoken)
}

// takesCodes reports whether a call makes an error, or fills a table of them.
func (c *class) takesCodes(found call) bool {
	receiver := strings.ToLower(found.receiver)
	if strings.HasSuffix(receiver, "log") || strings.HasSuffix(receiver, "logger") {
		return false
	}
	if found.name == "put" || found.name == "entry" {
		return namesCodes(c.name)
	}
	if found.name == "of" {
		return len(found.receiver) < maxText && namesCodes(found.receiver)
	}
	// Most calls are ruled out here, more cheaply.
	name := strings.ToLower(found.name)
	return slices.ContainsFunc([]string{"err", "fail", "exception", "fault"}, func(word string) bool { return strings.Contains(name, word) }) &&
		failure().MatchString(words(found.name))
}

// isSmall reports whether a number cannot be told from an HTTP status, a count or a flag.
func (v value) isSmall() bool {
	n, err := strconv.Atoi(v.text)
	return err == nil && v.text == strconv.Itoa(n) && n > -600 && n < 600
}

// isCode reports whether a value looks like a code with no help from a name.
func (v value) isCode() bool { return !v.isSmall() && names.IsSymbol(v.text) }

// raisings has a pattern for each word, because a search that starts with a fixed text is fast.
var raisings = func() (patterns []*regexp.Regexp) {
	for _, word := range []string{"Exception", "Err", "err", "Fail", "fail", "Fault"} {
		patterns = append(patterns, regexp.MustCompile(word+`\w*(<>|\.of)?\s*\(\s*(-?\d|"[A-Z0-9_.-]+"|[A-Z]|(\w+\.)+[A-Z])`))
	}
	return patterns
}()

// mayHoldCodes spares the parser the files that neither declare a constant nor give one to an error.
func mayHoldCodes(f *file) bool {
	count := func(word string) int { return bytes.Count(f.content, []byte(word)) }
	return f.mentions("enum", "interface") || count("static final")+count("final static") > count("serialVersionUID =") ||
		namesCodes(strings.TrimSuffix(path.Base(f.path), ".java")) ||
		slices.ContainsFunc(raisings, func(pattern *regexp.Regexp) bool { return pattern.Match(f.content) })
}

func readErrorCodes(code *project, out *report) {
	b := &codebook{code, out, map[*field]bool{}, map[*class]bool{}}
	classes := code.classesIn(out, mayHoldCodes)
	for _, c := range classes {
		initializers := map[*treesitter.Node]bool{}
		for _, f := range c.fields {
			initializers[f.initializer] = f.constant
		}
		for _, found := range c.calls {
			if !initializers[found.node] && c.takesCodes(found) {
				b.readCall(c, found)
			}
		}
	}
	for _, c := range classes {
		holdsCodes := b.holdsCodes(c)
		for _, f := range c.fields {
			if f.constant && f.initializer != nil && f.name.Text != "serialVersionUID" {
				b.readConstant(f, holdsCodes)
			}
		}
		for ordinal, member := range c.members {
			b.readMember(c, member, ordinal, holdsCodes || b.raisedEnums[c])
		}
	}
}

func (b *codebook) holdsCodes(c *class) bool {
	return slices.ContainsFunc(append([]string{c.name}, c.supertypes...), func(name string) bool { return namesCodes(lastPart(name)) }) ||
		c.outer != nil && !strings.HasSuffix(c.outer.name, "Exception") && b.holdsCodes(c.outer)
}

func (b *codebook) add(name string, v value, certain bool, place contract.Place) {
	if names.IsSymbol(v.text) || certain && names.IsSlug(v.text) {
		b.out.facts.ErrorCodes = append(b.out.facts.ErrorCodes, contract.ErrorCode{Name: name, Value: v.text, Incidental: !certain, Place: place})
	}
}

// addNamed reports a gap for an error code whose value is not known.
func (b *codebook) addNamed(c *class, name *treesitter.Node, v value, certain bool) {
	if certain && !isExact(v.text) {
		b.out.gap(contract.Gap{Reason: "the value of " + name.Text + " could not be worked out", Place: c.file.place(name)})
	}
	b.add(name.Text, v, certain, c.file.place(name))
}

// readCall takes the first argument that is a code. Only a status may precede it.
func (b *codebook) readCall(c *class, found call) {
	arguments := found.arguments()
	for _, argument := range arguments[:min(2, len(arguments))] {
		v := b.in(c).evaluate(argument)
		if argument.Is("method_invocation") {
			argument = argument.Field("object")
		}
		if argument.Is("identifier", "field_access") {
			name := dotted(argument)
			if f := b.resolveField(c, name); f != nil && v.isCode() {
				b.raised[f] = true
				return
			}
			if owner, _, ok := cutLast(c.file.qualify(name)); ok && b.resolve(c, owner) != nil {
				b.raisedEnums[b.resolve(c, owner)] = true
				return
			}
		}
		if v.isCode() {
			b.add("", v, true, c.file.place(found.node))
			return
		}
		if !v.isSmall() && !strings.Contains(argument.String(), "Status") {
			return
		}
	}
}

var plainTypes = []string{"int", "long", "short", "Integer", "Long", "Short", "String"}

func (b *codebook) readConstant(f *field, holdsCodes bool) {
	if made, ok := f.owner.callAt(f.initializer); ok && !slices.Contains(plainTypes, f.typeName) {
		if namesCodes(f.typeName) || f.owner.takesCodes(made) {
			if code, found := codeAmong(b.slotsOf(f.owner, made.arguments(), b.resolve(f.owner, f.typeName))); found {
				b.addNamed(f.owner, f.name, code, true)
			}
		}
		return
	}
	if !slices.Contains(plainTypes, f.typeName) {
		return
	}
	v, name := b.valueOf(f), words(f.name.Text)
	isLiteral := v.isNumber || f.typeName == "String" && isExact(v.text)
	byName := failure().MatchString(name) && (v.isCode() || !isLiteral && f.typeName != "String") || strings.HasPrefix(name, "err ") && !v.isSmall()
	byPlace := holdsCodes && (!v.isSmall() || !strings.Contains(f.owner.name, "Status")) && (isLiteral || f.typeName != "String" || !strings.Contains(v.text, " "))
	b.addNamed(f.owner, f.name, v, b.raised[f] || (byName || byPlace) && !notCode().MatchString(name))
}
