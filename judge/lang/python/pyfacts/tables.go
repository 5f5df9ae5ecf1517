package pyfacts

import (
	"slices"
	"strings"

	"lattice/judge/contract"
)

const unreadORMs = "peewee tortoise pony.orm ormar piccolo sqlobject gino databases.orm prisma"

func readTables(m *machine) {
	m.runWhere(func(file, source string) bool {
		return !isMigration(file, source) && (mentions(source, unreadORMs+" Table( __table table=True") ||
			strings.Contains(source, "class ") && (strings.Contains(file, "model") || mentions(source, "Column( Mapped[ mapped_column models.Model django.db db.Model")))
	})
	readAlchemy(m)
	h := replayMigrations(m.project, readDjangoModels(m))
	m.reportUnread(unreadORMs)
	r := newReconciler(m)
	r.addHistory(h)
	for _, one := range m.runWhere(func(file, source string) bool {
		return !h.replayed[file] && mentions(source, "TABLE table") && statementStart().MatchString(source)
	}) {
		r.reportStatements(one)
	}
	r.withoutDropped(h)
}

// column is a column with its keys.
type column struct {
	contract.Column
	primary, unique bool
}

// table is a table that is being put together.
type table struct{ contract.Table }

func (t *table) add(c column) {
	if hasHole(c.Name) {
		t.Partial = true
		return
	}
	if hasColumn(t.Columns, c.Name) {
		return
	}
	if c.primary {
		t.PrimaryKey, c.Nullable = append(t.PrimaryKey, c.Name), new(false)
	}
	if c.unique {
		t.addUnique([]string{c.Name})
	}
	t.Columns = append(t.Columns, c.Column)
}

func hasColumn(columns []contract.Column, name string) bool {
	return slices.ContainsFunc(columns, func(c contract.Column) bool { return strings.EqualFold(c.Name, name) })
}

func (t *table) addUnique(names []string) {
	if len(names) > 0 && !slices.ContainsFunc(names, hasHole) {
		t.Unique = append(t.Unique, names)
	}
}

func (m *machine) addTable(t *table) {
	if hasHole(t.Name) {
		m.gap(t.Name, "", "the table's name is only known at run time", t.Place)
	} else {
		m.facts.Tables = append(m.facts.Tables, t.Table)
	}
}

// fields lists the members of some classes, of which earlier ones override later ones.
func (m *machine) fields(classes []*class) []member {
	var fields []member
	seen := map[string]bool{}
	for _, c := range classes {
		m.fuel -= len(c.scope.members)
		for _, field := range c.scope.members {
			if !seen[field.name] {
				seen[field.name], field.value = true, m.force(c.scope.vars[field.name])
				fields = append(fields, field)
			}
		}
	}
	return fields
}

func size(v value) int {
	n, _ := v.(number)
	return int(n)
}

// flag reads an argument that is true or false, and is nil when that is not known.
func flag(v value, fallback *bool) *bool {
	if is[none](v) {
		return fallback
	}
	if holds, known := truth(v); known {
		return &holds
	}
	return nil
}
