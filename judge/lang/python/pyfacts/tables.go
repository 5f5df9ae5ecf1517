package pyfacts

import (
	"regexp"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lang"
)

const unreadORMs = "peewee tortoise pony.orm ormar piccolo sqlobject gino databases.orm prisma"

func readTables(m *machine) {
	first := len(m.facts.Tables)
	modules := m.runWhere(func(file, source string) bool {
		// The models in a migration are stand-ins for tables as they once were.
		return !lang.Under(file, "migrations", "alembic") && !strings.Contains(source, "\ndown_revision") && (mentions(source, unreadORMs+" Table( __table table=True CREATE") ||
			strings.Contains(source, "class ") && (strings.Contains(file, "model") || mentions(source, "Column( Mapped[ mapped_column models.Model django.db db.Model")))
	})
	readAlchemy(m)
	readDjangoModels(m)
	m.reportUnread(unreadORMs)
	m.reportStatements(modules, m.facts.Tables[first:])
}

var createTable = regexp.MustCompile("(?i)create\\s+table\\s+(?:if\\s+not\\s+exists\\s+)?[\"`]?([\\w.]*)")

// reportStatements reports the tables that only SQL in strings, or Alembic, creates.
func (m *machine) reportStatements(modules []*module, modelled []contract.Table) {
	known := map[string]bool{}
	for _, table := range modelled {
		known[table.Name] = true
	}
	for _, one := range modules {
		one.root.Walk(func(n *node) bool {
			if n.Is("string") {
				for _, match := range createTable.FindAllStringSubmatch(n.Text, -1) {
					if !known[match[1]] && strings.Contains(n.Text, "(") {
						m.gap(match[1]+hole, "", "SQL inside Python code is not read", one.scope.place(n))
					}
				}
			}
			return !n.Is("string")
		})
	}
	for _, file := range m.Paths {
		if len(modelled) == 0 && strings.Contains(m.sources[file], "op.create_table(") {
			m.gap(hole, "", "Alembic's migrations are not read, and there are no models", contract.Place{File: file, Line: 1})
		}
	}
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
	if slices.ContainsFunc(t.Columns, func(other contract.Column) bool { return other.Name == c.Name }) {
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
