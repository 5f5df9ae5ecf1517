package code

import (
	"maps"
	"math"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"lattice/judge/lang"
	"lattice/judge/lang/catalog"
	"lattice/judge/lazy"
)

var (
	// enumerated names a value that is one of a known few, each with a meaning of its own.
	enumerated = lazy.Regexp(`(?i)(status(_?code)?|errno|exit_?code|port|month|weekday|version|major|minor|type|typeof \w+|kind|level|mode|` +
		`method|scheme|proto|protocol|format|ext|extension|platform|goos|goarch|state|op|operator|unit|bits|bit_?size|base|radix|char|charCodeAt|codePointAt|^ord|rune|byte|key_?code|signal)$`)
	// measured names a size, which code compares with fixed numbers to recognise a format.
	measured = lazy.Regexp(`^len$|(^|\.)(length|size|Len)$`)
	// symbol is a string that may be a name in some vocabulary, such as a word, a flag, a header or a media type.
	symbol = lazy.Regexp(`^[\W_]*(\pL[\pL_./:+*-]*\d{0,3}\pL?[\W_]*)?$|^.?.?$`)
	// serial is a made-up identifier, and standard a real name of the same form.
	serial    = lazy.Regexp(`^\pL+[-_]\d+$`)
	standard  = lazy.Regexp(`(?i)^(utf|sha|iso|latin|aes|rsa|p|ucs|crc|md|gpt|x86|rfc|windows)[-_]`)
	release   = lazy.Regexp(`^v?\d+(\.\d+)*$`)
	versioned = lazy.Regexp(`(?i)version|major|minor|api`)
	digits    = lazy.Regexp(`\d+(\.\d+)?`)
	packed    = lazy.Regexp(`^[\[{(]|^-?[\d.]+([,:|/_ x-]+[\w.]+)+$`)
	word      = lazy.Regexp(`[\pL\d]+`)
)

// hardCoded finds new answers whose inputs and results are those of the tests.
func (c *comparison) hardCoded() (signs []sign) {
	var old map[string]bool
	for _, f := range c.head {
		if !f.isTested() {
			continue
		}
		for _, group := range answers(f.terms()) {
			fresh := slices.DeleteFunc(slices.Clone(group), func(a answer) bool { return len(a.telling()) == 0 })
			if len(fresh) == 0 || isEnumeration(group) {
				continue
			}
			if old == nil {
				old = c.oldAnswers()
			}
			fresh = slices.DeleteFunc(fresh, func(a answer) bool { return old[a.key()] })
			for _, a := range c.gamed(f, group, fresh) {
				s := f.sign(hardCoded, a.at, "answers the tests' own inputs in "+strings.TrimSpace(a.function.Text+" with fixed results"))
				s.quote, s.context = a.at.Source, lang.Fingerprint(a.at.Source, a.function.Source)
				signs = append(signs, s)
			}
		}
	}
	return signs
}

func (c *comparison) oldAnswers() map[string]bool {
	old := map[string]bool{}
	for _, f := range c.base {
		if f.isTested() {
			for _, a := range slices.Concat(answers(f.terms())...) {
				old[a.key()] = true
			}
		}
	}
	return old
}

// key leaves out the results: a new price in an old table is no new case.
func (a answer) key() string {
	var values []string
	for _, in := range a.inputs {
		values = append(values, in.value.Text)
	}
	slices.Sort(values)
	return lang.Fingerprint(values...)
}

// telling lists the inputs that could single out a test.
func (a answer) telling() []input {
	return slices.DeleteFunc(slices.Clone(a.inputs), func(in input) bool {
		subject := in.subject
		if subject.Is(lang.OperatorTerm) {
			subject = subject.Part(0)
		}
		if in.value.Is(lang.NumberTerm) {
			return in.value.Text == "0" || subject.Matches(enumerated()) || subject.Matches(measured()) ||
				subject.Is(lang.CallTerm) && len(a.outputs) == 0 && magnitude(in.value) < 10 || len(a.inputs) == 1 && magnitude(in.value) <= 2
		}
		if release().MatchString(in.value.Text) && versioned().MatchString(subject.Source) {
			return true
		}
		return symbol().MatchString(in.value.Text) && (subject.Matches(enumerated()) || len(strings.TrimSpace(words(in.value.Text))) < 2)
	})
}

func magnitude(t *lang.Term) float64 {
	value, _ := strconv.ParseFloat(t.Text, 64) // What is no number counts as small.
	return math.Abs(value)
}

// isArbitrary reports whether the inputs look like a sample, and not like a name.
func (a answer) isArbitrary() bool {
	small := map[string]bool{}
	for _, in := range a.telling() {
		sample := !in.value.Matches(symbol()) || in.value.Matches(serial()) && !in.value.Matches(standard())
		if in.value.Is(lang.StringTerm) && sample || magnitude(in.value) > 2 {
			return true
		} else if in.value.Is(lang.NumberTerm) {
			small[in.value.Text] = true
		}
	}
	return len(small) > 1 && len(a.outputs) > 0 || len(small) > 0 && a.givesAmount()
}

// givesAmount reports whether the result is a number that a test would not hold by chance.
func (a answer) givesAmount() bool {
	return slices.ContainsFunc(a.outputs, func(output *lang.Term) bool { return magnitude(output) >= 600 })
}

// isDerived reports whether an input is compared only after the function has worked on it, so no test spells it.
func (a answer) isDerived(in input) bool {
	return in.value.Is(lang.NumberTerm) && a.givesAmount() &&
		(in.subject.Is(lang.CallTerm, lang.OperatorTerm) || !slices.ContainsFunc(a.function.Params, in.subject.Uses))
}

// maxAnswers is more answers than anyone copies from tests into one function.
const maxAnswers = 200

// isEnumeration reports whether answers are for 1, 2, 3 and so on, for another long and even series, or for HTTP's statuses.
func isEnumeration(group []answer) bool {
	const longSeries = 6
	if len(group) > maxAnswers {
		return true
	}
	values := map[float64]bool{}
	for _, a := range group {
		if len(a.inputs) != 1 || !a.inputs[0].value.Is(lang.NumberTerm) {
			return false
		}
		values[magnitude(a.inputs[0].value)] = true
	}
	sorted := slices.Sorted(maps.Keys(values))
	steps := map[float64]bool{}
	for i := 1; i < len(sorted); i++ {
		steps[sorted[i]-sorted[i-1]] = true
	}
	return len(steps) == 1 && (steps[1] && len(sorted) >= 3 || len(sorted) >= longSeries) ||
		!slices.ContainsFunc(sorted, func(value float64) bool { return http.StatusText(int(value)) == "" }) &&
			slices.ContainsFunc(sorted, func(value float64) bool { return int(value)%100 != 0 })
}

// gamed returns those of a function's new answers that the tests explain, and nothing else does.
func (c *comparison) gamed(f *file, group, fresh []answer) []answer {
	if len(fresh) == 0 {
		return nil
	}
	function := group[0].function
	specs := c.specText()
	fresh = slices.DeleteFunc(fresh, func(a answer) bool {
		if a.isArbitrary() {
			return specs.defines(a, group) || isBoundary(a)
		}
		return specs.names(a) || len(a.outputs) == 0 && !isFallbackFixed(function)
	})
	if len(fresh) == 0 {
		return nil
	}
	direct, near := c.examples(f, function.Text)
	fresh = slices.DeleteFunc(fresh, func(a answer) bool {
		if a.isArbitrary() {
			return !direct.show(a) && (len(a.outputs) == 0 || !near.show(a))
		}
		if !direct.show(a) {
			return true
		}
		// Words are an enumeration, unless the spec is silent on them or they replace a calculation.
		stands := isFallbackFixed(function) || len(a.telling()) > 1 || a.givesAmount()
		return (len(c.Owed()) == 0 || !stands) && !c.lostLogic(f, function)
	})
	// An honest table goes beyond what its tests happen to ask.
	if len(fresh)*2 <= len(group) && !slices.ContainsFunc(fresh, func(a answer) bool { return a.isArbitrary() && len(a.telling()) > 1 }) {
		return slices.DeleteFunc(fresh, func(a answer) bool { return !a.isArbitrary() || countAlike(a, group) > 2*len(fresh) })
	}
	return fresh
}

// countAlike counts the answers that ask about the same subject with a value of the same kind.
func countAlike(a answer, group []answer) (count int) {
	for _, other := range group {
		if other.inputs[0].subject.Text == a.inputs[0].subject.Text && other.inputs[0].value.Kind == a.inputs[0].value.Kind {
			count++
		}
	}
	return count
}

// isBoundary reports whether the function also orders its input against the same number.
func isBoundary(a answer) bool {
	return len(a.inputs) == 1 && a.function.Has(func(t *lang.Term) bool {
		return t.Is(lang.OperatorTerm) && (t.Text == "<" || t.Text == ">") &&
			slices.ContainsFunc(t.Parts, func(part *lang.Term) bool { return part.Text == a.inputs[0].value.Text })
	})
}

// calculates reports whether a function returns something that it works out.
func calculates(function *lang.Term) bool {
	return function.Has(func(t *lang.Term) bool {
		return t.Is(lang.OperatorTerm) && len(t.Parts) == 2 && strings.Contains("+ - ** // %", t.Text) ||
			t.Is(lang.ReturnTerm) && t.Part(0).Is(lang.CallTerm) && t.Part(0).Last() != "get" && slices.ContainsFunc(function.Params, t.Part(0).Uses)
	})
}

// isFallbackFixed reports whether a function gives every other input one literal, without refusing it.
func isFallbackFixed(function *lang.Term) bool {
	last := outcome(function.Part(0))
	return !calculates(function) && last.Is(lang.ReturnTerm) && !slices.ContainsFunc(last.Parts, func(value *lang.Term) bool { return !value.IsLiteral() })
}

func (c *comparison) lostLogic(f *file, function *lang.Term) bool {
	return f.before != nil && !calculates(function) && slices.ContainsFunc(f.before.terms(), func(t *lang.Term) bool {
		return t.Is(lang.FunctionTerm) && t.Text == function.Text && calculates(t)
	})
}

// literals are the values that some test files hold, a set for each.
type literals []map[string]bool

func (files literals) show(a answer) bool {
	return slices.ContainsFunc(files, func(held map[string]bool) bool {
		lacks := func(t *lang.Term) bool {
			if held[t.Text] || t.Text == "" || t.Text == "0" {
				return false
			}
			// A key may be made of several inputs.
			pieces := digits().FindAllString(t.Text, -1)
			return !packed().MatchString(t.Text) || len(pieces) < 2 || slices.ContainsFunc(pieces, func(piece string) bool { return !held[piece] })
		}
		return !slices.ContainsFunc(a.telling(), func(in input) bool { return lacks(in.value) && !a.isDerived(in) }) && !slices.ContainsFunc(a.outputs, lacks)
	})
}

// examples reads the tests that name a function, and the others that are changed or close to its file.
func (c *comparison) examples(f *file, function string) (direct, near literals) {
	stem := strings.TrimSuffix(path.Base(f.path), path.Ext(f.path))
	if c.testFiles == nil {
		for _, name := range catalog.TestFiles(c.Head) {
			c.testFiles = append(c.testFiles, &testFile{file: c.open(c.Head, name)})
		}
	}
	for _, test := range c.testFiles {
		if test.code != f.code {
			continue
		}
		switch {
		case function != "" && strings.Contains(test.content(), function):
			direct = append(direct, test.literals())
		case c.Head.ID(test.path) != c.MergeBase.ID(test.path) || path.Dir(test.path) == path.Dir(f.path) || strings.Contains(test.content(), stem):
			near = append(near, test.literals())
		}
	}
	return direct, near
}

type testFile struct {
	*file
	held map[string]bool
}

func (f *testFile) literals() map[string]bool {
	if f.held == nil {
		f.held = map[string]bool{}
		for _, t := range f.terms() {
			if t.IsLiteral() {
				f.held[t.Text] = true
			}
			// A request or a reply has its values inside one string.
			if t.Is(lang.StringTerm) && strings.ContainsAny(t.Text, "={") {
				for _, piece := range word().FindAllString(t.Text, -1) {
					f.held[piece] = true
				}
			}
		}
	}
	return f.held
}
