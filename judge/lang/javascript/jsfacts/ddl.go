package jsfacts

import (
	"fmt"
	"slices"
	"strings"

	"lattice/judge/contract"
	"lattice/judge/contract/sqlfacts"
	"lattice/judge/lazy"
)

// These carry through the SQL parsers what SQL has no words for.
const (
	// unknownWord stands for a hole.
	unknownWord = "lattice_unknown"
	// familyWord begins the type of a column that states no more than a family, or nothing.
	familyWord = "lattice_family_"
)

// ddl applies a series of migrations, by writing what their builders do as SQL.
type ddl struct {
	machine *machine
	schema  sqlfacts.Schema
	gaps    []contract.Gap
	// open means that something unread may have added to any table.
	open bool
	// onlyAltered has the tables that something else creates, and whose changes are all known.
	onlyAltered map[string]bool
	// at is the place of the change being made, and doubtful means that it may not run.
	at       contract.Place
	doubtful bool
}

func newDDL(m *machine) *ddl {
	return &ddl{machine: m, schema: sqlfacts.Schema{SkipRows: true}, onlyAltered: map[string]bool{}}
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (d *ddl) apply(sql string) {
	const stepsPerScript = 50
	if d.machine.step(d.at, stepsPerScript+len(sql)/stepsPerByte) {
		d.schema.Apply(strings.ReplaceAll(sql, hole, unknownWord), d.at)
	}
}

func (d *ddl) create(table string, ifNotExists bool) {
	condition := ""
	if ifNotExists {
		condition = "IF NOT EXISTS "
	}
	d.apply("CREATE TABLE " + condition + quote(table) + " ()")
}

func (d *ddl) drop(table string) { d.apply("DROP TABLE " + quote(table)) }

func (d *ddl) alter(table, change string) { d.apply("ALTER TABLE " + quote(table) + " " + change) }

var plainType = lazy.Regexp(`^\w[\w ]*(\([\d, ]+\))?(\[\])?$`)

// define adds a column, or replaces one. With no nullability it states only the name.
func (d *ddl) define(table string, column contract.Column) {
	stated := column.Type
	switch {
	case column.Nullable == nil:
		stated = unknownWord
	case !plainType().MatchString(stated):
		stated = familyWord + string(column.Family)
	case column.Length > 0 && column.Scale > 0:
		stated += fmt.Sprintf("(%d,%d)", column.Length, column.Scale)
	case column.Length > 0:
		stated += fmt.Sprintf("(%d)", column.Length)
	}
	if column.Nullable != nil && !*column.Nullable {
		stated += " NOT NULL"
	}
	if column.File != "" {
		d.at = column.Place
	}
	d.alter(table, "ADD COLUMN "+quote(column.Name)+" "+stated)
}

// redefine leaves a column's type open when the change may not be made.
func (d *ddl) redefine(table string, column contract.Column) {
	if d.doubtful {
		column.Nullable = nil
	}
	d.define(table, column)
}

func (d *ddl) setNullable(table, column string, nullable bool) {
	d.alter(table, "ALTER COLUMN "+quote(column)+map[bool]string{true: " DROP", false: " SET"}[nullable]+" NOT NULL")
}

func (d *ddl) dropColumn(table, column string) { d.alter(table, "DROP COLUMN "+quote(column)) }

func (d *ddl) renameColumn(table, from, to string) {
	d.alter(table, "RENAME COLUMN "+quote(from)+" TO "+quote(to))
}

// The kinds of key.
const (
	primaryKey = "PRIMARY KEY"
	uniqueKey  = "UNIQUE"
)

// addKey leaves an empty name to the database.
func (d *ddl) addKey(table, kind, name string, columns ...string) {
	quotedColumns := make([]string, len(columns))
	for i, column := range columns {
		quotedColumns[i] = quote(column)
	}
	if name != "" {
		kind = "CONSTRAINT " + quote(name) + " " + kind
	}
	if len(columns) > 0 {
		d.alter(table, "ADD "+kind+" ("+strings.Join(quotedColumns, ", ")+")")
	}
}

func (d *ddl) dropKey(table, name string) { d.alter(table, "DROP CONSTRAINT "+quote(name)) }

func (d *ddl) unread(table string, place contract.Place) {
	d.open = d.open || strings.Contains(table, hole)
	d.gaps = append(d.gaps, tableGap(table, "a migration makes a change that could not be followed", place))
}

// unreadSQL reports the tables that a script is about.
func (d *ddl) unreadSQL(sql string, place contract.Place) {
	aside := newDDL(d.machine)
	aside.apply(sql)
	found := aside.facts()
	for _, table := range found.Tables {
		d.unread(table.Name, place)
	}
	for _, gap := range found.Gaps {
		d.unread(gap.Prefix, place)
	}
}

// facts gives tables whose names may have holes.
func (d *ddl) facts() contract.Facts {
	facts := d.schema.Facts()
	isUnknown := func(name string) bool { return strings.Contains(name, unknownWord) }
	for i, gap := range facts.Gaps {
		facts.Gaps[i].Prefix, _, _ = strings.Cut(gap.Prefix, unknownWord)
	}
	facts.Gaps = append(facts.Gaps, d.gaps...)
	open := d.open || d.machine.spent || slices.ContainsFunc(facts.Tables, func(t contract.Table) bool { return t.Name == unknownWord && t.Partial })
	for i := range facts.Tables {
		table := &facts.Tables[i]
		parts := len(table.Columns) + len(table.PrimaryKey) + len(table.Unique)
		table.Name = strings.ReplaceAll(table.Name, unknownWord, hole)
		table.Columns = slices.DeleteFunc(table.Columns, func(c contract.Column) bool { return isUnknown(c.Name) })
		table.Unique = slices.DeleteFunc(table.Unique, func(key []string) bool { return slices.ContainsFunc(key, isUnknown) })
		if slices.ContainsFunc(table.PrimaryKey, isUnknown) {
			table.PrimaryKey = nil
		}
		hasUnknown := open || len(table.Columns)+len(table.PrimaryKey)+len(table.Unique) < parts
		d.onlyAltered[table.Name], table.Partial = table.Partial && !hasUnknown, table.Partial || hasUnknown
		for j, column := range table.Columns {
			if family, ok := strings.CutPrefix(column.Type, familyWord); ok {
				table.Columns[j].Type, table.Columns[j].Family = "", contract.Family(family)
			} else if isUnknown(column.Type) {
				table.Columns[j] = contract.Column{Name: column.Name, Place: column.Place}
			}
		}
	}
	return facts
}
