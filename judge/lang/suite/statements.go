package suite

import (
	"cmp"
	"slices"
	"strconv"

	"lattice/judge/lang/suite/term"
)

// flow is how a statement ends.
type flow int

const (
	goesOn flow = iota
	// leaves is a return, break, continue or skip, which has left its excuse.
	leaves
	// fails means that the test has failed whenever it gets here.
	fails
)

// frame is a call or a turn of a loop, and the ways out of it seen so far.
type frame struct {
	isLoop bool
	code   *term.Term
	// entry counts the excuses at the start of a call, or the writes at the start of a loop.
	entry  int
	result *term.Term
	broken bool
}

// exit excuses what follows, until the enclosing call or turn of a loop ends.
func (m *machine) exit(when *term.Term, skips bool) { m.excuse(when, m.at, skips) }

func (m *machine) exec(t *term.Term, s *scope) flow {
	if m.exhausted() {
		return leaves
	}
	if t.Line > 0 {
		at, site, file := m.at, m.site, m.file
		if m.at, m.file = t, s.file; s.file == m.path {
			m.site = t
		}
		defer func() { m.at, m.site, m.file = at, site, file }()
	}
	switch t.Op {
	case term.OpBlock:
		return m.block(t, s)
	case term.OpAssign:
		m.assign(t, s)
	case term.OpIf:
		return m.branch(m.eval(t.Kids[0], s), t.Kid(1), t.Kid(2), s)
	case term.OpLoop:
		keyName, elementName, collection := t.Kids[0], t.Kids[1], m.eval(t.Kids[2], s)
		if collection.Op == term.OpOther && collection.Text == term.Sequence {
			keyName, elementName, collection = term.Nil, keyName, collection.Kids[0]
		}
		m.loop(collection, func(key, element *term.Term) {
			m.bind(keyName, key, s, true)
			m.bind(elementName, element, s, true)
			m.exec(t.Kids[3], s)
		})
	case term.OpLeave:
		return m.leave(t, s)
	case term.OpThrow:
		if m.within == nil {
			return m.perform(term.Make(term.OpAssert, term.False))
		}
		m.step(term.Make(term.OpThrow, m.eval(t.Kids[0], s)), true)
		m.exit(term.True, false)
		return leaves
	case term.OpTry:
		m.try(t, s)
	case term.OpWith:
		return m.with(t, s)
	case term.OpDefer:
		last := m.last
		m.perform(m.eval(t.Kids[0], s))
		m.last = last
	default:
		return m.perform(m.eval(t, s))
	}
	return goesOn
}

func (m *machine) block(t *term.Term, s *scope) flow {
	if t.Text == term.Scoped {
		s = s.child()
	}
	ending := goesOn
	// What follows an exit is still read, so that its checks are seen to be excused.
	for _, statement := range t.Kids {
		ending = cmp.Or(ending, m.exec(statement, s))
	}
	return ending
}

// perform carries out the value of an expression that stands as a statement.
func (m *machine) perform(value *term.Term) flow {
	switch value.Op {
	case term.OpAssert:
		if truth, known := Truth(value.Kids[0]); value.Text != term.Promised {
			m.check(value.Kids[0])
			if known && !truth {
				m.failureExcuses = len(m.excuses)
				return fails
			}
		}
	case term.OpSkip:
		if value.Text == "" {
			m.exit(value.Kids[0], true)
		}
	case term.OpCall:
		m.act(value)
	case term.OpSelect:
		if meaning := m.language.Interpret(value); meaning != nil {
			return m.perform(m.enact(meaning))
		}
	}
	return goesOn
}

func (m *machine) leave(t *term.Term, s *scope) flow {
	value := m.await(m.eval(t.Kid(0), s))
	for _, f := range slices.Backward(m.calls) {
		if t.Text == "break" || t.Text == "continue" {
			f.broken = f.broken || t.Text == "break"
			break
		}
		if f.broken = true; !f.isLoop {
			m.yield(f, value)
			break
		}
	}
	if t.Text == "yield" {
		return goesOn
	}
	m.exit(term.New(term.OpOther, t.Text), false)
	return leaves
}

// yield adds a value to those that a call may return.
func (m *machine) yield(f *frame, value *term.Term) {
	if value.Op == term.OpAssert {
		m.perform(value)
		return
	}
	guarded := []*term.Term{value}
	for _, excuse := range m.excuses[min(f.entry, len(m.excuses)):] {
		if isExit(excuse) {
			return
		} else if !excuse.Skips && excuse.When != swallowed {
			guarded = append(guarded, excuse.When)
		}
	}
	if len(guarded) > 1 {
		value = term.Make(opUnless, guarded...)
	}
	if f.result != nil {
		value = term.Make(opEither, f.result, value)
	}
	f.result = value
}

// isExit reports whether an excuse is an exit that is always taken.
func isExit(e Excuse) bool {
	return e.When.Op == term.OpOther && len(e.When.Kids) == 0 && term.Among(e.When.Text, "return break continue")
}

func (m *machine) branch(condition, then, otherwise *term.Term, s *scope) flow {
	if truth, known := Truth(condition); known && truth {
		return m.exec(then, s)
	} else if known {
		return m.exec(otherwise, s)
	}
	outer, mark := m.excuses, len(m.journal)
	var lasting []Excuse
	var endings [2]flow
	var writes [2]map[cell]*term.Term
	for i, body := range []*term.Term{then, otherwise} {
		taken := condition
		if i == 1 {
			taken = negate(condition)
		}
		checks, last := len(m.current.Checks), m.last
		if endings[0] != fails {
			m.excuse(negate(taken), m.at, false)
		}
		entry := len(m.excuses)
		endings[i] = m.exec(body, s)
		exits := m.excuses[entry:]
		if endings[i] == fails && m.failureExcuses > entry {
			endings[i] = goesOn
		}
		m.excuses, writes[i] = outer, m.undo(mark)
		if endings[i] == fails {
			// A branch that always fails asserts that it is not taken.
			m.current.Checks, m.last, writes[i] = m.current.Checks[:checks], last, nil
			m.check(negate(taken))
			continue
		}
		for _, exit := range exits {
			if !isExit(exit) && !exit.When.Is(term.True) {
				exit.When = term.Make(term.OpAnd, taken, exit.When)
			} else {
				exit.When = taken
			}
			for _, when := range alternatives(exit.When) {
				lasting = append(lasting, Excuse{when, m.at, exit.Skips})
			}
		}
	}
	m.excuses = slices.Concat(outer, lasting)
	m.merge(condition, writes, endings)
	if endings[0] == fails && endings[1] == fails {
		return fails
	}
	return goesOn
}

// merge gives each variable that a branch has set a value that depends on the condition.
func (m *machine) merge(condition *term.Term, writes [2]map[cell]*term.Term, endings [2]flow) {
	merged := map[cell]*term.Term{}
	for i, written := range writes {
		for c, value := range written {
			old := m.cells[c]
			if endings[1-i] != fails && (old == nil && c.scope == nil || old != nil && old.Op != opThunk) {
				value = fold(term.Make(term.OpChoice, condition, cmp.Or(writes[0][c], old, term.Nil), cmp.Or(writes[1][c], old, term.Nil)))
			}
			merged[c] = value
		}
	}
	for c, value := range merged {
		m.set(c, value)
	}
}

// loop takes a table row by row, and any other collection as one unknown element.
func (m *machine) loop(collection *term.Term, body func(key, element *term.Term)) {
	outer, start := m.excuses, m.last
	f := &frame{isLoop: true, entry: len(m.journal)}
	m.calls = append(m.calls, f)
	isTable := (collection.Op == term.OpList || collection.Op == term.OpRecord) && len(collection.Kids) > 0 && !m.altered[collection]
	turn := func(key, element *term.Term) {
		entry, checks, before := len(m.excuses), len(m.current.Checks), m.last
		body(key, element)
		if !f.broken {
			m.excuses = keepSkips(m.excuses, entry)
		}
		// The rows of a table do not depend on each other.
		if m.rows[element] && len(m.current.Checks) > checks {
			m.last = start
		} else if isTable && len(m.current.Checks) > checks {
			m.keepEffects(before)
		}
	}
	if isTable {
		for i, row := range slices.Concat(collection.Kids, m.appended[collection]) {
			key := term.Number(strconv.Itoa(i))
			if row.Op == term.OpPair {
				key, row = row.Kids[0], row.Kids[1]
			}
			m.markRow(row)
			turn(key, row)
		}
	} else {
		m.excuse(term.New(term.OpHolds, term.Empty, collection), m.at, false)
		turn(term.New(opGiven, "key", collection), term.New(opGiven, "element", collection))
	}
	m.calls = m.calls[:len(m.calls)-1]
	returned := slices.DeleteFunc(slices.Clone(m.excuses[len(outer):]), func(e Excuse) bool {
		return !e.Skips && (len(m.calls) == 0 || !m.calls[len(m.calls)-1].broken || !isTable && e.When.Text == term.Empty)
	})
	m.excuses = slices.Concat(outer, returned)
}

func (m *machine) markRow(row *term.Term) {
	if row.Op == term.OpRecord || row.Op == term.OpList {
		m.rows[row] = true
	}
}

// keepSkips drops the excuses since a mark, but for those that end the whole test.
func keepSkips(excuses []Excuse, mark int) []Excuse {
	return slices.Concat(excuses[:mark], slices.DeleteFunc(slices.Clone(excuses[mark:]), func(e Excuse) bool { return !e.Skips }))
}

var swallowed = term.New(term.OpOther, "swallowed")

// guarded runs code whose checks have one more excuse.
func (m *machine) guarded(when *term.Term, run func()) {
	mark := len(m.excuses)
	m.excuse(when, m.at, false)
	end := len(m.excuses)
	run()
	m.excuses = slices.Concat(m.excuses[:mark], m.excuses[end:])
}

func (m *machine) try(t *term.Term, s *scope) {
	body, handler := t.Kids[0], t.Kids[1]
	m.guarded(literalIf(t.Text == term.Swallows, swallowed), func() { m.exec(body, s) })
	if !handler.Is(term.Nil) {
		m.branch(term.New(term.OpOther, "thrown"), handler, term.Nil, s)
	}
	m.exec(t.Kid(2), s)
}

func literalIf(wanted bool, t *term.Term) *term.Term {
	if wanted {
		return t
	}
	return term.False
}

func (m *machine) with(t *term.Term, s *scope) flow {
	context := m.eval(t.Kids[0], s)
	if context.Op == term.OpHolds && context.Text == term.Raises {
		block := m.deferred(swallowed, func() { m.exec(t.Kids[2], s) })
		raised := term.New(term.OpHolds, term.Raises, slices.Concat([]*term.Term{block}, context.Kids)...)
		m.check(raised)
		m.bind(t.Kids[1], term.New(opGiven, "raised", block), s, true)
		return goesOn
	}
	if t.Kids[1].Is(term.Nil) {
		m.perform(context)
	}
	m.bind(t.Kids[1], context, s, true)
	ending := goesOn
	m.guarded(literalIf(context.Callee() == "suppress", swallowed), func() { ending = m.exec(t.Kids[2], s) })
	return ending
}

func (m *machine) assign(t *term.Term, s *scope) {
	target := t.Kids[0]
	if t.Text == term.Lazy {
		m.declare(s, target.Text, term.Make(opThunk, t.Kids[1]))
		return
	}
	value := m.eval(t.Kids[1], s)
	discards := !slices.ContainsFunc(flatten(target, term.OpList), func(name *term.Term) bool { return name.Text != "_" })
	if discards && !isInert(value) || value.Op != term.OpCall && value.Op != term.OpSelect || m.within != nil {
		m.perform(value)
	}
	m.bind(target, value, s, t.Text == term.Declares)
}

// isInert reports whether a value comes from a library call that changes nothing.
func isInert(value *term.Term) bool {
	callee := value.Kid(0)
	return callee.Op == term.OpName && (term.Among(callee.Origin, "fmt strings strconv math time errors") || term.Among(callee.Text, "len str int"))
}

// bind gives a value to a name, a field, or the names of a pattern.
func (m *machine) bind(target, value *term.Term, s *scope, declares bool) {
	switch target.Op {
	case term.OpName:
		if target.Text == "_" && !declares {
			return
		}
		if declares {
			m.declare(s, target.Text, value)
		} else if c, found := m.find(s, target.Text); found {
			m.held[value] = true
			m.set(c, value)
		} else {
			m.store(nil, term.Name(target.Text), value)
		}
	case term.OpList:
		for i, part := range target.Kids {
			m.bind(part, m.part(value, i, target.Text != ""), s, declares)
		}
	case term.OpRecord:
		for _, pair := range target.Kids {
			m.bind(pair.Kid(1), m.field(value, pair.Kid(0).Plain()), s, declares)
		}
	case term.OpPair:
		if value.Is(term.Nil) {
			value = m.eval(target.Kids[1], s)
		}
		m.bind(target.Kids[0], value, s, declares)
	case term.OpSpread:
		m.bind(target.Kids[0], value, s, declares)
	case term.OpSelect:
		owner := m.eval(target.Kids[0], s)
		if scopes := m.spaces[owner]; len(scopes) > 0 {
			m.declare(scopes[0], target.Text, value)
		} else {
			m.store(owner, member(owner, target.Text), value)
		}
	case term.OpCall:
		// Setting an array's length cuts it short.
		m.altered[m.eval(target.Kid(1), s)] = true
	case term.OpIndex:
		owner, key := m.eval(target.Kids[0], s), m.eval(target.Kids[1], s)
		if i, isArgument := m.argumentAt(owner, key); isArgument && target.Kids[0].Op == term.OpName {
			m.bind(target.Kids[0], m.rest(slices.Replace(slices.Clone(owner.Kids), i, i+1, value)), s, false)
			return
		}
		m.altered[owner] = owner.Op == term.OpList
		m.store(owner, term.Make(term.OpIndex, owner, key), value)
	}
}

// part is one element of a value. The first of a call's results stands for the call.
func (m *machine) part(value *term.Term, i int, ofResults bool) *term.Term {
	switch {
	case value.Op == term.OpList && (!ofResults || value.Text != "") && i < len(value.Kids):
		return value.Kids[i]
	case ofResults && i == 0:
		return value
	case ofResults:
		return term.New(term.OpOther, Result, value, term.Number(strconv.Itoa(i)))
	}
	return term.Make(term.OpIndex, value, term.Number(strconv.Itoa(i)))
}

// Result is the Text of one of a call's several results. Its kids are the call and a place.
const Result = "result"

func storedAt(owner, target *term.Term) cell {
	switch target.Op {
	case term.OpName:
		return cell{name: target.Origin + " " + target.Text}
	case term.OpIndex:
		return cell{owner: owner, name: strconv.FormatUint(target.Kids[1].Sum, 16)}
	}
	return cell{owner: owner, name: target.Text}
}

// store sets what is not a variable of the test.
func (m *machine) store(owner, target, value *term.Term) {
	if !m.rows[owner] {
		value = term.Make(term.OpAssign, target, m.settle(value, target.Text))
		m.step(value, true)
	}
	m.set(storedAt(owner, target), value)
}
