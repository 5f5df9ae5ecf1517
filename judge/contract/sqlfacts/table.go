package sqlfacts

import (
	"cmp"
	"slices"
	"strings"

	"lattice/judge/contract"
)

// table is a table while scripts change it.
type table struct {
	contract.Table
	schema *Schema
	// described is false while scripts have only put rows in it.
	described bool
	keys      []key
	rows      []contract.Row
}

type key struct {
	// name is empty when the database chooses it.
	name    string
	columns []string
	primary bool
}

func (t *table) export() contract.Table {
	exported := t.Table
	exported.Columns = slices.Clone(t.Columns)
	for _, k := range t.keys {
		if !k.primary {
			exported.Unique = append(exported.Unique, k.columns)
			continue
		}
		exported.PrimaryKey = k.columns
		for _, name := range k.columns {
			if i := t.index(name); i >= 0 {
				exported.Columns[i].Nullable = new(false)
			}
		}
	}
	return exported
}

func (t *table) index(column string) int {
	return slices.IndexFunc(t.Columns, func(c contract.Column) bool { return strings.EqualFold(c.Name, column) })
}

// column returns a column for the current statement to change, adding it if need be.
func (t *table) column(name string) *contract.Column {
	i := t.index(name)
	if i < 0 {
		i, t.Columns = len(t.Columns), append(t.Columns, contract.Column{Name: name})
		t.setGone(name, false)
	}
	t.Columns[i].Place = t.schema.placeOf(name)
	return &t.Columns[i]
}

func (t *table) define(column contract.Column) {
	if column.Nullable == nil && !t.schema.Outline {
		column.Nullable = new(true)
	}
	slot := t.column(column.Name)
	column.Place = slot.Place
	*slot = column
}

// inherit copies another table's columns, as LIKE and INHERITS do.
func (t *table) inherit(name string) {
	parent := t.schema.find(name)
	t.Columns, t.Partial = append(t.Columns, parent.Columns...), t.Partial || parent.Partial
}

func (t *table) setGone(column string, gone bool) {
	t.schema.setGone(contract.Term{Part: contract.OfColumn, Table: t.Name, Column: contract.Column{Name: column}}, gone)
}

func (t *table) dropColumn(name string) {
	isIt := func(column string) bool { return strings.EqualFold(column, name) }
	t.Columns = slices.DeleteFunc(t.Columns, func(c contract.Column) bool { return isIt(c.Name) })
	t.keys = slices.DeleteFunc(t.keys, func(k key) bool { return slices.ContainsFunc(k.columns, isIt) })
	t.setGone(name, true)
}

func (t *table) renameColumn(from, to string) {
	if t.index(from) >= 0 || t.index(to) < 0 {
		t.column(from).Name = to
	}
	t.setGone(from, true)
	t.setGone(to, false)
	for _, k := range t.keys {
		for i, column := range k.columns {
			if strings.EqualFold(column, from) {
				k.columns[i] = to
			}
		}
	}
}

// addKey ignores a key on an expression, which has a column with no name.
func (t *table) addKey(k key) {
	if len(k.columns) == 0 || slices.Contains(k.columns, "") {
		return
	}
	if k.primary {
		t.dropPrimaryKey()
		k.name = cmp.Or(k.name, t.Name+"_pkey")
	}
	t.keys = append(t.keys, k)
	name := strings.ToLower(k.name)
	t.schema.indexed[name] = append(t.schema.indexed[name], t)
}

func (t *table) dropPrimaryKey() {
	t.keys = slices.DeleteFunc(t.keys, func(k key) bool { return k.primary })
}

// dropKey knows the names that MySQL and Postgres give to a key without one.
func (t *table) dropKey(name string) {
	t.keys = slices.DeleteFunc(t.keys, func(k key) bool {
		if k.name != "" {
			return strings.EqualFold(k.name, name)
		}
		return strings.EqualFold(k.columns[0], name) || strings.EqualFold(t.Name+"_"+strings.Join(k.columns, "_")+"_key", name)
	})
}
