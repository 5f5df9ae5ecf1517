package suite

import (
	"slices"

	"lattice/judge/lang/suite/term"
)

// The ops of values that only evaluation makes.
const (
	opGiven     term.Op = "given"     // a parameter whose value the source does not show
	opNamespace term.Op = "namespace" // a module of helpers, or an instance of a test class
	opEither    term.Op = "either"    // the values that a function may return
	opUnless    term.Op = "unless"    // one of those, and the conditions under which it is not returned
	opThunk     term.Op = "thunk"     // a declaration that nothing has needed yet
)

// Own is the Origin of a name that test code declares.
const Own = "test code"

type scope struct {
	parent *scope
	file   string
	// names are in the order of their first declaration.
	names []string
}

func (s *scope) child() *scope { return &scope{parent: s, file: s.file} }

// cell is a variable of a scope, or a field that a test has set on a value.
type cell struct {
	scope *scope
	owner *term.Term
	name  string
}

type write struct {
	cell cell
	old  *term.Term
}

// closure is code and the scope in which it was written.
type closure struct {
	code       *term.Term
	scope      *scope
	decorators []*term.Term
	self       *term.Term
}

// place is what is restored when a test or a group ends.
type place struct {
	current *Case
	group   *group
	excuses []Excuse
	last    *Step
	within  *term.Term
	// inTest is false while tests are being declared.
	inTest bool
}

// machine evaluates one test file over terms instead of values.
type machine struct {
	*Reader
	place
	path    string
	cells   map[cell]*term.Term
	journal []write
	modules map[string]*scope
	shared  map[string][]string
	// local says of each module whether the repository holds it.
	local map[string]bool

	closures map[*term.Term]*closure
	spaces   map[*term.Term][]*scope
	// held values were given a name, rows come from a table, and altered tables cannot be unrolled.
	held, rows, altered map[*term.Term]bool
	// appended holds the rows that a table gained after it was made.
	appended map[*term.Term][]*term.Term
	// rests are the lists that gather a call's remaining arguments.
	rests map[*term.Term]bool
	// extended holds the values whose members a function has been given.
	extended map[*term.Term][]*term.Term
	// promised holds the checks that count only once their value is awaited.
	promised map[*term.Term][]*Check

	// at is the statement being followed, in file, and site is the one in path that led to it.
	at, site *term.Term
	file     string
	calls    []*frame
	pending  []func()
	focused  bool
	cases    []*Case
	spent    int
	// failureExcuses counts the excuses that the latest outright failure had.
	failureExcuses int
}

func newMachine(r *Reader, path string) *machine {
	return &machine{
		Reader: r, path: path, file: path, at: term.Nil, site: term.Nil, place: place{current: &Case{}, group: &group{}},
		cells: map[cell]*term.Term{}, modules: map[string]*scope{}, shared: map[string][]string{}, local: map[string]bool{},
		closures: map[*term.Term]*closure{}, spaces: map[*term.Term][]*scope{}, promised: map[*term.Term][]*Check{},
		held: map[*term.Term]bool{}, rows: map[*term.Term]bool{}, altered: map[*term.Term]bool{}, appended: map[*term.Term][]*term.Term{},
		rests: map[*term.Term]bool{}, extended: map[*term.Term][]*term.Term{},
	}
}

func (m *machine) exhausted() bool {
	m.spent++
	return m.spent > maxSteps
}

func (m *machine) set(c cell, value *term.Term) {
	m.journal = append(m.journal, write{c, m.cells[c]})
	m.cells[c] = value
}

func (m *machine) declare(s *scope, name string, value *term.Term) {
	c := cell{scope: s, name: name}
	if m.cells[c] == nil {
		s.names = append(s.names, name)
	}
	m.held[value] = true
	m.set(c, value)
}

// undo takes back the writes since a mark, and returns the values that they left.
func (m *machine) undo(mark int) map[cell]*term.Term {
	left := map[cell]*term.Term{}
	for _, w := range slices.Backward(m.journal[mark:]) {
		if left[w.cell] == nil {
			left[w.cell] = m.cells[w.cell]
		}
		m.cells[w.cell] = w.old
	}
	m.journal = m.journal[:mark]
	return left
}

// find returns the cell of a name, looking last in the files that share theirs.
func (m *machine) find(s *scope, name string) (cell, bool) {
	for in := s; in != nil; in = in.parent {
		if c := (cell{scope: in, name: name}); m.cells[c] != nil {
			return c, true
		}
	}
	for _, file := range m.sharedWith(s.file) {
		c := cell{scope: m.module(file), name: name}
		if value := m.cells[c]; value != nil && (value.Op == opThunk || m.isFixture(value)) {
			return c, true
		}
	}
	return cell{}, false
}

func (m *machine) sharedWith(file string) []string {
	if _, known := m.shared[file]; !known {
		m.shared[file] = m.language.Shared(m.files, file)
	}
	return m.shared[file]
}

func (m *machine) read(c cell) *term.Term {
	value := m.cells[c]
	if value.Op != opThunk {
		return value
	}
	// The name stands for itself while its own declaration is followed.
	m.set(c, term.Named(term.OpName, c.name, Own))
	value = m.eval(value.Kids[0], c.scope)
	m.held[value] = true
	m.set(c, value)
	return value
}

// module declares the names of a helper file, once and for good.
func (m *machine) module(file string) *scope {
	if m.modules[file] == nil {
		m.modules[file] = &scope{file: file}
		if code, err := m.Lower(file); err == nil {
			outer, mark, pending, focused := m.place, len(m.journal), m.pending, m.focused
			m.place = place{current: &Case{}, group: &group{}}
			m.exec(code, m.modules[file])
			m.place, m.journal, m.pending, m.focused = outer, m.journal[:mark], pending, focused
		}
	}
	return m.modules[file]
}

func (m *machine) namespace(name string, scopes ...*scope) *term.Term {
	space := term.New(opNamespace, name)
	m.spaces[space] = scopes
	return space
}

func (m *machine) excuse(when, at *term.Term, skips bool) {
	for _, condition := range alternatives(when) {
		m.excuses = append(slices.Clip(m.excuses), Excuse{condition, at, skips})
	}
}

// check records that a condition must hold.
func (m *machine) check(condition *term.Term) {
	for _, claims := range clauses(condition) {
		if m.last != nil {
			m.spent += m.last.weight / stepsPerUnit
		}
		// A failure that an earlier exit avoids asserts the condition of that exit.
		excuses := m.excuses
		if last := len(excuses) - 1; len(claims) == 0 && last >= 0 && !excuses[last].Skips && excuses[last].When.Op != term.OpOther {
			claims, excuses = []*term.Term{excuses[last].When}, excuses[:last]
		}
		m.current.Checks = append(m.current.Checks,
			&Check{Case: m.current, Claims: claims, Excuses: excuses, At: m.at, File: m.file, last: m.last})
	}
}
