package jsfacts

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// inert is a library that knows no framework.
type inert struct{}

func (inert) intercept(value, *call) value { return nil }

func readTables(p *project) contract.Facts {
	m := newMachine(p, contract.Tables, inert{})
	m.unsupported("drizzle-orm", "@mikro-orm/core", "mongoose", "objection", "bookshelf", "knex", "kysely", "waterline",
		"@adonisjs/lucid", "@loopback/repository", "sequelize-typescript", "@sequelize/core")
	all := contract.Facts{Gaps: m.gaps}
	for _, read := range []func(*project) contract.Facts{readPrisma, readTypeORM, readSequelize} {
		found := read(p)
		all.Tables, all.Gaps = append(all.Tables, found.Tables...), append(all.Gaps, found.Gaps...)
	}
	return all
}

// visit shows each node of some files, once they have run.
func (m *machine) visit(files []string, see func(*node, *module)) {
	for _, file := range files {
		in := m.load(file)
		in.tree.Root.Walk(func(n *node) bool {
			see(n, in)
			return true
		})
	}
}

// unmodelled reports the tables that migrations leave behind, and that no model describes.
func (m *machine) unmodelled(tables []contract.Table) {
	created := map[string]contract.Place{}
	for _, file := range m.mentioning(".createTable(", ".dropTable(") {
		in := m.load(file)
		in.tree.Root.Walk(func(n *node) bool {
			switch methodCalled(n) {
			case "createTable":
				created[m.migratedTable(n, in)] = in.place(n)
			case "dropTable":
				if name := m.migratedTable(n, in); !strings.Contains(name, hole) {
					delete(created, name)
				}
			}
			return lastName(cmp.Or(n.Field("key"), n.Field("name"), n.Field("left")).String()) != "down"
		})
	}
	for _, table := range tables {
		delete(created, table.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(created)) {
		prefix, _, _ := strings.Cut(name, hole)
		m.gaps = append(m.gaps, contract.Gap{
			Kind: contract.Tables, Reason: "a migration that is not read creates a table which has no model", Prefix: prefix, Place: created[name],
		})
	}
}

func (m *machine) migratedTable(statement *node, in *module) string {
	stated := statement.Field("arguments").First()
	if stated.Is("new_expression") {
		stated = stated.Field("arguments").First()
	}
	table := m.eval(stated, in.scope)
	return spellOr(option(table, "name"), spellOr(option(table, "tableName"), spell(table)))
}

// tableFacts makes a gap of each table whose name is not known.
func (m *machine) tableFacts(tables []contract.Table) contract.Facts {
	facts := contract.Facts{Gaps: m.gaps}
	for _, table := range tables {
		if parts := strings.Split(table.Name, hole); len(parts) > 1 {
			facts.Gaps = append(facts.Gaps, contract.Gap{
				Kind: contract.Tables, Reason: "a table's name is made at run time", Prefix: parts[0], Suffix: parts[len(parts)-1], Place: table.Place,
			})
		} else {
			facts.Tables = append(facts.Tables, table)
		}
	}
	return facts
}

// draft is a table whose keys still name fields.
type draft struct {
	contract.Table
	// names has the column of each field, and positions the index of each column.
	names     map[string]string
	positions map[string]int
}

func newDraft(name, source string, place contract.Place) draft {
	return draft{contract.Table{Name: name, Source: source, Place: place}, map[string]string{}, map[string]int{}}
}

// add reports whether the column is new, and has a known name.
func (d *draft) add(field string, column contract.Column) bool {
	d.names[field] = column.Name
	if strings.Contains(column.Name, hole) {
		d.Partial = true
		return false
	}
	if _, exists := d.positions[column.Name]; exists {
		return false
	}
	d.positions[column.Name], d.Columns = len(d.Columns), append(d.Columns, column)
	return true
}

// column is zero for a field that has none.
func (d *draft) column(field string) contract.Column {
	if i, ok := d.positions[d.names[field]]; ok {
		return d.Columns[i]
	}
	return contract.Column{}
}

func (d *draft) finish() contract.Table {
	table, seen := d.Table, map[string]bool{}
	isUnknown := func(name string) bool { _, ok := d.positions[name]; return !ok }
	if table.PrimaryKey = renamed(d.PrimaryKey, d.names); slices.ContainsFunc(table.PrimaryKey, isUnknown) {
		table.PrimaryKey = nil
	}
	for _, name := range table.PrimaryKey {
		table.Columns[d.positions[name]].Nullable = new(false)
	}
	table.Unique = nil
	for _, fields := range d.Unique {
		if key := renamed(fields, d.names); len(key) > 0 && !seen[strings.Join(key, hole)] && !slices.ContainsFunc(key, isUnknown) {
			table.Unique, seen[strings.Join(key, hole)] = append(table.Unique, key), true
		}
	}
	return table
}

// renamed turns the names of fields into those of their columns.
func renamed(fields []string, columns map[string]string) []string {
	var names []string
	for _, field := range fields {
		names = append(names, cmp.Or(columns[field], field))
	}
	return names
}

func spellAll(items value) []string {
	var names []string
	for _, item := range itemsOf(items) {
		names = append(names, spell(item))
	}
	return names
}

var (
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	wordEnd    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separated  = regexp.MustCompile(`[-_\s]+.?`)
)

// snakeCase is TypeORM's, which keeps an acronym whole.
func snakeCase(name string) string {
	return strings.ToLower(wordEnd.ReplaceAllString(acronymEnd.ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}

// camelCase leaves the first letter as it is.
func camelCase(name string) string {
	return separated.ReplaceAllStringFunc(name, func(part string) string { return strings.ToUpper(strings.TrimLeft(part, "-_ ")) })
}
