package jsfacts

import (
	"regexp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

func readTables(p *project) contract.Facts {
	facts := readPrisma(p)
	for _, found := range []contract.Facts{readTypeORM(p), readSequelize(p)} {
		facts.Tables, facts.Gaps = append(facts.Tables, found.Tables...), append(facts.Gaps, found.Gaps...)
	}
	others := newMachine(p, contract.Tables, nil)
	others.unsupported("knex", "kysely", "drizzle-orm", "mongoose", "@mikro-orm/core", "objection", "bookshelf", "waterline", "@adonisjs/lucid", "node-pg-migrate")
	facts.Gaps = append(facts.Gaps, others.gaps...)
	return facts
}

// keep adds a table to a list, unless its name is not known. It leaves out the columns whose names are not.
func (m *machine) keep(tables []contract.Table, table contract.Table) []contract.Table {
	if prefix, _, unknown := strings.Cut(table.Name, hole); unknown || table.Name == "" {
		m.gaps = append(m.gaps, contract.Gap{
			Kind: contract.Tables, Reason: "a table's name is known only at run time", Place: table.Place,
			Prefix: prefix, Suffix: table.Name[strings.LastIndex(table.Name, hole)+1:],
		})
		return tables
	}
	count := len(table.Columns)
	table.Columns = slices.DeleteFunc(table.Columns, func(c contract.Column) bool { return hasHole(c.Name) })
	table.Partial = table.Partial || len(table.Columns) < count
	table.Unique = slices.DeleteFunc(table.Unique, func(key []string) bool { return len(key) == 0 || slices.ContainsFunc(key, hasHole) })
	if slices.ContainsFunc(table.PrimaryKey, hasHole) {
		table.PrimaryKey = nil
	}
	return append(tables, table)
}

func hasHole(s string) bool { return strings.Contains(s, hole) }

// addColumn leaves a column of the same name as it is.
func addColumn(table *contract.Table, column contract.Column) {
	if !slices.ContainsFunc(table.Columns, func(c contract.Column) bool { return c.Name == column.Name }) {
		table.Columns = append(table.Columns, column)
	}
}

// flag is a setting that is true, false or not known.
func flag(v value, fallback bool) *bool {
	if isAbsent(v) {
		return &fallback
	}
	if truthy, certain := truth(v); certain {
		return &truthy
	}
	return nil
}

// familyOf goes by a field's TypeScript type. Both ORMs store a number as an integer.
func familyOf(field *node) contract.Family {
	return map[string]contract.Family{
		"string": contract.Text, "number": contract.Integer, "bigint": contract.Integer,
		"boolean": contract.Boolean, "Date": contract.Time, "Buffer": contract.Bytes,
	}[field.Field("type").First().String()]
}

var wordBreak = regexp.MustCompile(`[-_\s]+.?`)

// camelize joins words, and leaves the first letter as it is.
func camelize(name string) string {
	return wordBreak.ReplaceAllStringFunc(name, func(part string) string { return strings.ToUpper(strings.TrimLeft(part, "-_ \t\n")) })
}
