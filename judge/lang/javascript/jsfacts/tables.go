package jsfacts

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/lazy"
)

// inert is a library that knows no framework.
type inert struct{}

func (inert) intercept(value, *call) value { return nil }

func readTables(p *project) contract.Facts {
	m := newMachine(p, contract.Tables, inert{})
	m.unsupported("drizzle-orm", "@mikro-orm/core", "mongoose", "kysely", "waterline", "@adonisjs/lucid", "@loopback/repository", "@sequelize/core")
	all := contract.Facts{Gaps: m.gaps}
	for _, read := range []func(*project) contract.Facts{readPrisma, readTypeORM, readSequelize} {
		found := read(p)
		all.Tables, all.Gaps = append(all.Tables, found.Tables...), append(all.Gaps, found.Gaps...)
	}
	migrated := withMigrations(p, all.Tables)
	return contract.Facts{Tables: migrated.Tables, Gaps: append(all.Gaps, migrated.Gaps...)}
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

// tableFacts makes a gap of each table whose name is not known.
func (m *machine) tableFacts(tables []contract.Table) contract.Facts {
	facts := contract.Facts{Gaps: m.gaps}
	for _, table := range tables {
		if strings.Contains(table.Name, hole) {
			facts.Gaps = append(facts.Gaps, tableGap(table.Name, "a table's name is made at run time", table.Place))
		} else {
			facts.Tables = append(facts.Tables, table)
		}
	}
	return facts
}

func tableGap(name, reason string, place contract.Place) contract.Gap {
	gap := contract.Gap{Kind: contract.Tables, Reason: reason, Prefix: name, Place: place}
	if parts := strings.Split(name, hole); len(parts) > 1 {
		gap.Prefix, gap.Suffix = parts[0], parts[len(parts)-1]
	}
	return gap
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
	acronymEnd = lazy.Regexp(`([A-Z])([A-Z][a-z])`)
	wordEnd    = lazy.Regexp(`([a-z0-9])([A-Z])`)
	separated  = lazy.Regexp(`[-_\s]+.?`)
)

// snakeCase is TypeORM's, which keeps an acronym whole.
func snakeCase(name string) string {
	return strings.ToLower(wordEnd().ReplaceAllString(acronymEnd().ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}

// camelCase leaves the first letter as it is.
func camelCase(name string) string {
	return separated().ReplaceAllStringFunc(name, func(part string) string { return strings.ToUpper(strings.TrimLeft(part, "-_ ")) })
}
