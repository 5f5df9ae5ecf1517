package gofacts

import (
	"go/ast"
	"go/token"
	"slices"
)

// flow is how a statement ends.
type flow int

const (
	proceeds flow = iota
	continues
	breaks
	returns
)

// maxRounds is how often a counting loop is followed before its counter is given up.
const maxRounds = 200

func (m *machine) block(statements []ast.Stmt, s *scope) flow {
	for _, statement := range statements {
		if end := m.exec(statement, s); end != proceeds {
			return end
		}
	}
	return proceeds
}

func (m *machine) exec(statement ast.Stmt, s *scope) flow {
	if statement == nil {
		return proceeds
	}
	defer m.leave()
	if !m.enter(statement, s) {
		return returns
	}
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		m.eval(statement.X, s)
	case *ast.GoStmt:
		m.eval(statement.Call, s)
	case *ast.DeferStmt:
		m.eval(statement.Call, s)
	case *ast.SendStmt:
		m.library.call(caller{}, &call{site: site{s.file, statement}, args: []value{m.eval(statement.Value, s)}})
	case *ast.AssignStmt:
		m.assignment(statement, s)
	case *ast.IncDecStmt:
		step := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[statement.Tok]
		m.assign(statement.X, operate(step, m.eval(statement.X, s), integer(1)), s)
	case *ast.DeclStmt:
		for _, declared := range membersOf(statement.Decl, s.file) {
			m.define(s, declared.name.Name, m.initial(declared, s))
		}
	case *ast.ReturnStmt:
		m.giveBack(statement, s)
		return returns
	case *ast.BranchStmt:
		return map[token.Token]flow{token.BREAK: breaks, token.CONTINUE: continues}[statement.Tok]
	case *ast.LabeledStmt:
		return m.exec(statement.Stmt, s)
	case *ast.BlockStmt:
		return m.block(statement.List, s.child())
	case *ast.IfStmt:
		return m.conditional(statement, s.child())
	case *ast.SwitchStmt:
		return m.selection(statement, s.child())
	case *ast.TypeSwitchStmt:
		return m.typeSelection(statement, s.child())
	case *ast.SelectStmt:
		var arms []func() flow
		for _, clause := range statement.Body.List {
			if clause, ok := clause.(*ast.CommClause); ok {
				arms = append(arms, m.arm(append([]ast.Stmt{clause.Comm}, clause.Body...), s))
			}
		}
		return m.either(arms...)
	case *ast.ForStmt:
		return m.loop(statement, s.child())
	case *ast.RangeStmt:
		return m.iteration(statement, s)
	}
	return proceeds
}

func skip() flow { return proceeds }

// either walks each arm from the same state, and leaves in each variable what any arm may have.
func (m *machine) either(arms ...func() flow) flow {
	if len(arms) == 0 {
		return proceeds
	}
	if len(arms) == 1 {
		return arms[0]()
	}
	outer, mark, end := m.fork, len(m.journal), returns
	m.fork = m.tick()
	var changed []*cell
	outcomes := map[*cell][]value{}
	onward := 0
	for _, arm := range arms {
		ended := arm()
		end = min(end, ended)
		if ended != returns {
			onward++
		}
		var seen map[*cell]bool
		for _, undo := range slices.Backward(m.journal[mark:]) {
			if c := undo.cell; !seen[c] && (ended != returns || !c.local) {
				if seen == nil {
					seen = map[*cell]bool{}
				}
				if seen[c] = true; outcomes[c] == nil {
					changed = append(changed, c)
				}
				outcomes[c] = append(outcomes[c], c.value)
			}
			undo.cell.value = undo.value
		}
		m.journal = m.journal[:mark]
	}
	m.fork = outer
	m.steps += len(changed)
	for _, c := range changed {
		values := outcomes[c]
		if len(values) < onward || !c.local && len(values) < len(arms) {
			values = append(values, c.value)
		}
		m.set(c, joinAll(values))
	}
	return end
}

// arm is a clause of a switch or select.
func (m *machine) arm(body []ast.Stmt, s *scope) func() flow {
	return func() flow {
		if end := m.block(body, s.child()); end != breaks {
			return end
		}
		return proceeds
	}
}

func (m *machine) conditional(statement *ast.IfStmt, s *scope) flow {
	m.exec(statement.Init, s)
	then := func() flow { return m.exec(statement.Body, s) }
	otherwise := func() flow { return m.exec(statement.Else, s) }
	switch truth, decided := asBool(m.eval(statement.Cond, s)); {
	case !decided:
		return m.either(then, otherwise)
	case truth:
		return then()
	}
	return otherwise()
}

func (m *machine) selection(statement *ast.SwitchStmt, s *scope) flow {
	m.exec(statement.Init, s)
	tag := boolean(true)
	if statement.Tag != nil {
		tag = m.eval(statement.Tag, s)
	}
	return m.clauses(statement.Body, s, func(option ast.Expr, _ *scope) value { return operate(token.EQL, tag, m.eval(option, s)) })
}

func (m *machine) typeSelection(statement *ast.TypeSwitchStmt, s *scope) flow {
	m.exec(statement.Init, s)
	var subject value
	name := "_"
	switch guard := statement.Assign.(type) {
	case *ast.AssignStmt:
		subject, name = m.eval(guard.Rhs[0], s), lastName(guard.Lhs[0])
	case *ast.ExprStmt:
		subject = m.eval(guard.X, s)
	}
	m.define(s, name, subject)
	return m.clauses(statement.Body, s, func(option ast.Expr, inner *scope) value {
		m.define(inner, name, m.typed(subject, option, s))
		return m.hasType(subject, m.typeOf(option, s))
	})
}

// clauses walks the clauses of a switch that may match.
func (m *machine) clauses(body *ast.BlockStmt, s *scope, matches func(option ast.Expr, inner *scope) value) flow {
	var arms []func() flow
	fallback := skip
	for i, statement := range body.List {
		clause, ok := statement.(*ast.CaseClause)
		if !ok {
			continue
		}
		inner, match := s.child(), boolean(false)
		for _, option := range clause.List {
			match = operate(token.LOR, match, matches(option, inner))
		}
		switch truth, decided := asBool(match); {
		case clause.List == nil:
			fallback = m.arm(clauseBody(body.List[i:]), inner)
		case truth:
			return m.either(append(arms, m.arm(clauseBody(body.List[i:]), inner))...)
		case !decided:
			arms = append(arms, m.arm(clauseBody(body.List[i:]), inner))
		}
	}
	return m.either(append(arms, fallback)...)
}

// clauseBody is the statements of the first clause, and of those that it falls through to.
func clauseBody(clauses []ast.Stmt) []ast.Stmt {
	var body []ast.Stmt
	for _, statement := range clauses {
		clause, ok := statement.(*ast.CaseClause)
		if !ok || len(clause.Body) == 0 {
			break
		}
		body = append(body, clause.Body...)
		if last, ok := body[len(body)-1].(*ast.BranchStmt); !ok || last.Tok != token.FALLTHROUGH {
			break
		}
	}
	return body
}

func (m *machine) loop(statement *ast.ForStmt, s *scope) flow {
	m.exec(statement.Init, s)
	for round := 0; round < maxRounds && statement.Post != nil; round++ {
		effects := m.effects + m.findings
		truth, decided := asBool(m.eval(statement.Cond, s))
		if !decided {
			break
		}
		if !truth {
			return proceeds
		}
		if end := m.exec(statement.Body, s); end >= breaks {
			return afterLoop(end)
		}
		m.exec(statement.Post, s)
		if round >= idleRounds && m.effects+m.findings == effects {
			break
		}
	}
	for _, counter := range s.cells {
		counter.value = nil
	}
	m.eval(statement.Cond, s)
	m.either(func() flow { return m.exec(statement.Body, s) }, skip)
	return proceeds
}

// idleRounds is how often a counting loop that changes only local variables is followed.
const idleRounds = 16

func afterLoop(end flow) flow {
	if end == returns {
		return returns
	}
	return proceeds
}

func (m *machine) iteration(statement *ast.RangeStmt, s *scope) flow {
	round := func(key, item value) flow {
		inner := s.child()
		m.receive(statement.Tok, statement.Key, key, inner)
		m.receive(statement.Tok, statement.Value, item, inner)
		return m.exec(statement.Body, inner)
	}
	items := rangeOf(dereference(first(m.eval(statement.X, s))))
	for i, item := range items.items {
		key := integer(i)
		if items.keys != nil {
			key = at(items.keys, i)
		}
		if end := round(key, item); end >= breaks {
			return afterLoop(end)
		}
	}
	if items.open {
		m.either(func() flow { return round(nil, m.assume(m.element(items.of))) }, skip)
	}
	return proceeds
}

// rangeOf is what a range statement goes through.
func rangeOf(v value) *list {
	if items, isList := v.(*list); isList {
		return items
	}
	if count, isCount := asInt(v); isCount && count <= idleRounds {
		return &list{items: make([]value, max(count, 0))}
	}
	return &list{open: true}
}
