package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

// reconciler adds to the models' tables what only migrations, or SQL in strings, make.
type reconciler struct {
	*machine
	// known has the positions of the tables, by their names in lower case.
	known map[string][]int
}

func newReconciler(m *machine) reconciler {
	r := reconciler{m, map[string][]int{}}
	for i, t := range m.facts.Tables {
		r.known[strings.ToLower(t.Name)] = append(r.known[strings.ToLower(t.Name)], i)
	}
	return r
}

func withHoles(name string) string { return strings.ReplaceAll(name, unstated, hole) }

// mayGrow marks the tables that a name with holes may mean as having more columns.
func (r reconciler) mayGrow(name string) {
	name = strings.ToLower(name)
	for _, i := range r.known[name] {
		r.facts.Tables[i].Partial = true
	}
	if prefix, _, open := strings.Cut(name, hole); open {
		for i, t := range r.facts.Tables {
			r.facts.Tables[i].Partial = t.Partial || strings.HasPrefix(strings.ToLower(t.Name), prefix)
		}
	}
}

// doubt reports a table that something unread may make or change.
func (r reconciler) doubt(name, reason string, place contract.Place) {
	if r.mayGrow(name); r.known[strings.ToLower(name)] == nil {
		r.gap(name, "", reason, place)
	}
}

func (r reconciler) addHistory(h *history) {
	built := h.schema.Facts()
	// What a migration may have dropped or changed unseen is not taken to be there.
	unsure := map[string]bool{}
	for _, gone := range h.schema.Gone() {
		if name := withHoles(gone.Table); hasHole(name) {
			unsure[hole] = true
		} else if hasHole(withHoles(gone.Column.Name)) {
			unsure[strings.ToLower(name)] = true
		}
	}
	for _, gap := range built.Gaps {
		if gap.Kind == contract.Tables && gap.Prefix != "" {
			unsure[strings.ToLower(gap.Prefix)] = true
			r.doubt(withHoles(gap.Prefix), gap.Reason, gap.Place)
		}
	}
	for _, t := range built.Tables {
		r.addMigrated(t, !h.opaque && !unsure[hole] && !unsure[strings.ToLower(t.Name)])
	}
	for name, place := range h.joinTables() {
		if r.known[strings.ToLower(name)] == nil {
			r.gap(name, "", "only a migration has this many-to-many field", place)
		}
	}
	if r.facts.Gaps = append(r.facts.Gaps, h.facts.Gaps...); h.opaque {
		r.mayGrow(hole)
	}
}

func (r reconciler) addMigrated(t contract.Table, sure bool) {
	name, isCreated := withHoles(t.Name), !t.Partial
	var columns []contract.Column
	hidden := false
	for _, c := range t.Columns {
		switch c.Type {
		case unstated:
			c.Type = ""
		case nameOnly:
			c.Type, c.Nullable = "", nil
		}
		if hasHole(withHoles(c.Name)) {
			hidden = true
		} else {
			columns = append(columns, c)
		}
	}
	models := r.known[strings.ToLower(name)]
	switch {
	case models != nil:
		for _, i := range models {
			model := &r.facts.Tables[i]
			extra := slices.DeleteFunc(slices.Clone(columns), func(c contract.Column) bool { return hasColumn(model.Columns, c.Name) })
			if model.Partial = model.Partial || hidden || !sure && len(extra) > 0; sure {
				model.Columns = append(model.Columns, extra...)
			}
		}
	case hasHole(name) && !isCreated:
		if len(t.Columns) > 0 {
			r.mayGrow(name)
		}
	case hasHole(name) || !sure:
		r.gap(name, "", "the migrations of this table could not be followed to their end", t.Place)
	case isCreated || len(t.Columns) > 0:
		t.Columns, t.Partial, t.Source = columns, t.Partial || hidden, "migration"
		r.known[strings.ToLower(name)] = []int{len(r.facts.Tables)}
		r.facts.Tables = append(r.facts.Tables, t)
	}
}

// withoutDropped takes out the models whose tables the migrations end by dropping.
func (r reconciler) withoutDropped(h *history) {
	dropped := map[string]contract.Place{}
	for _, gone := range h.schema.Gone() {
		if gone.Part == contract.OfTable {
			dropped[gone.Table] = gone.Place
		}
	}
	r.facts.Tables = slices.DeleteFunc(r.facts.Tables, func(t contract.Table) bool {
		place, ok := dropped[t.Name]
		if ok {
			r.gap(t.Name, "", "a migration drops this table, and a model still has it", place)
		}
		return ok
	})
}

var (
	statementStart = lazy.Regexp("(?i)(create|alter)\\s+table\\s+(?:if\\s+(?:not\\s+)?exists\\s+)?(?:\\w+\\.)?[\"`]?(\\w*)[\"`]?(\\s*\\(|\\s+add\\b|[{%])")
	addition       = lazy.Regexp(`(?i)\badd\s+(\w*)`)
)

func addsColumn(statement string) bool {
	return slices.ContainsFunc(addition().FindAllStringSubmatch(statement, -1), func(match []string) bool {
		return !among(strings.ToLower(match[1]), "constraint primary foreign unique index key check")
	})
}

// reportStatements reports the tables that SQL in a module's strings makes or adds to.
func (r reconciler) reportStatements(one *module) {
	one.root.Walk(func(n *node) bool {
		if !n.Is("string") {
			return true
		}
		for _, match := range statementStart().FindAllStringSubmatch(n.Text, -1) {
			name := match[2]
			if mentions(match[3], "{ %") {
				name += hole
			}
			if strings.EqualFold(match[1], "alter") {
				if addsColumn(n.Text) {
					r.mayGrow(name)
				}
			} else if r.known[strings.ToLower(name)] == nil {
				r.gap(name, "", "SQL inside Python code is not read", one.scope.place(n))
			}
		}
		return false
	})
}
