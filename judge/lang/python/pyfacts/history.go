package pyfacts

import (
	"fmt"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/contract/sqlfacts"
	"lattice/judge/lang"
)

// Words of SQL that stand for what is not known.
const (
	// unstated is a type, or a part of a name.
	unstated = "lattice_unstated"
	// nameOnly is the type of a column whose nullability is not known either.
	nameOnly = "lattice_name_only"
)

// history replays the migrations of Alembic and Django as the SQL that they stand for.
// Its machine is its own, because the models in a migration are tables as they once were.
type history struct {
	*machine
	schema sqlfacts.Schema
	// states has Django's models as its migrations know them, by label and name.
	states map[string]*modelState
	// modelTables has the tables of the models in the code, likewise.
	modelTables map[string]string
	// replayed has the files of the migrations.
	replayed map[string]bool
	// opaque means that a migration runs SQL which could do anything.
	opaque bool
}

type migration struct {
	// names are what others call it, and needs are the names of those that go first.
	names, needs []string
	apply        func()
}

func isMigration(file, source string) bool {
	return lang.Under(file, "migrations", "alembic") || strings.Contains(source, "\ndown_revision")
}

func replayMigrations(code *project, modelTables map[string]string) *history {
	h := &history{machine: newMachine(code, contract.Tables, &contract.Facts{}), states: map[string]*modelState{}, replayed: map[string]bool{}}
	h.modelTables, h.schema.SkipRows = modelTables, true
	modules := h.runWhere(func(file, source string) bool {
		return isMigration(file, source) && mentions(source, "down_revision Migration")
	})
	all := slices.Concat(h.revisions(modules), h.djangoMigrations(modules))
	named := map[string][]*migration{}
	for _, one := range all {
		for _, name := range one.names {
			named[name] = append(named[name], one)
		}
	}
	started := map[*migration]bool{}
	var apply func([]*migration)
	apply = func(migrations []*migration) {
		for _, one := range migrations {
			if !started[one] {
				started[one] = true
				for _, need := range one.needs {
					apply(named[need])
				}
				one.apply()
			}
		}
	}
	apply(all)
	return h
}

// asked calls a migration's function, and returns what it asks of libraries.
func (h *history) asked(f *function, args ...value) []*foreign {
	first := len(h.made)
	h.invoke(f, newCall(f.scope.place(f.node), args...))
	return slices.Clone(h.made[first:])
}

// execute applies SQL that a migration writes out. Only a migration tool's own
// call is sure to be given SQL, and not a query that was built some other way.
func (h *history) execute(script value, sure bool, place contract.Place) {
	f := h.object(script)
	if f.from("sqlalchemy", "text DDL") {
		script, f = h.arg(f.call, 0, "text"), nil
	}
	switch written := spell(h.force(script)); {
	case !strings.HasPrefix(strings.TrimSpace(written), hole):
		h.schema.Apply(strings.ReplaceAll(written, hole, unstated), place)
		sure = sure && len(written) > maxText
	// A query, or a library's script for its own needs, makes none of the project's tables.
	case f != nil && (f.path != "" && f.call == nil || among(f.library(), alchemies+" alembic") || among(f.name, "update insert delete where values")):
		return
	}
	if sure && hasHole(spell(h.force(script))) {
		h.opaque = true
		h.gap(hole, "", "a migration runs SQL that is only known at run time", place)
	}
}

// quoted spells names for SQL.
func quoted(names ...string) string {
	escaped := make([]string, len(names))
	for i, name := range names {
		escaped[i] = `"` + strings.ReplaceAll(strings.ReplaceAll(name, `"`, `""`), hole, unstated) + `"`
	}
	return strings.Join(escaped, ", ")
}

func typeSQL(c contract.Column) string {
	switch {
	case c.Type == "":
		return unstated
	case c.Scale > 0:
		return fmt.Sprintf("%s(%d, %d)", c.Type, c.Length, c.Scale)
	case c.Length > 0:
		return fmt.Sprintf("%s(%d)", c.Type, c.Length)
	}
	return c.Type
}

func (h *history) alter(name, change string, place contract.Place) {
	h.schema.Apply("ALTER TABLE "+quoted(name)+" "+change, place)
}

func (h *history) create(t *table) {
	h.schema.Apply("CREATE TABLE "+quoted(t.Name)+" ()", t.Place)
	h.extend(t)
}

func (h *history) drop(name string, place contract.Place) {
	h.schema.Apply("DROP TABLE "+quoted(name), place)
}

// extend adds columns and a primary key. Unique keys stay unstated, as they are dropped by names that are not known.
func (h *history) extend(t *table) {
	if t.Partial {
		h.alter(t.Name, "ADD COLUMN "+quoted(hole)+" "+unstated, t.Place)
	}
	for _, c := range t.Columns {
		definition := quoted(c.Name) + " " + typeSQL(c)
		if c.Nullable == nil {
			definition = quoted(c.Name) + " " + nameOnly
		} else if !*c.Nullable {
			definition += " NOT NULL"
		}
		h.alter(t.Name, "ADD COLUMN "+definition, c.Place)
	}
	if len(t.PrimaryKey) > 0 {
		h.alter(t.Name, "ADD PRIMARY KEY ("+quoted(t.PrimaryKey...)+")", t.Place)
	}
}
