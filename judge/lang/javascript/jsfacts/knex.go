package jsfacts

import (
	"strings"

	"lattice/judge/contract"
)

// knexTypes has a family where the type depends on the database.
var knexTypes = map[string]contract.Column{
	"increments": {Type: "integer"}, "bigincrements": {Type: "bigint"}, "integer": {Type: "integer"}, "biginteger": {Type: "bigint"}, "bigint": {Type: "bigint"},
	"smallint": {Type: "smallint"}, "string": {Type: "varchar", Length: 255}, "varchar": {Type: "varchar", Length: 255}, "text": {Type: "text"},
	"decimal": {Type: "decimal", Length: 8, Scale: 2}, "boolean": {Type: "boolean"}, "bool": {Type: "boolean"}, "date": {Type: "date"}, "time": {Type: "time"},
	"json": {Type: "json"}, "jsonb": {Type: "jsonb"}, "tinyint": {Family: contract.Integer}, "mediumint": {Family: contract.Integer},
	"float": {Family: contract.Decimal}, "double": {Family: contract.Decimal}, "real": {Family: contract.Decimal}, "datetime": {Family: contract.Time},
	"timestamp": {Family: contract.Time}, "uuid": {Family: contract.Text}, "char": {Family: contract.Text}, "tinytext": {Family: contract.Text},
	"mediumtext": {Family: contract.Text}, "longtext": {Family: contract.Text}, "binary": {Family: contract.Bytes}, "blob": {Family: contract.Bytes},
	"enum": {}, "enu": {}, "specifictype": {}, "geometry": {}, "geography": {}, "point": {},
}

// knexBuilder is the table that Knex hands to a callback. Its changes wait for
// the callback's end, because a column's modifiers come after it.
type knexBuilder struct {
	composite
	r       *migrator
	table   string
	changes []func()
}

func (r *migrator) knexTable(table, method string, build *function, c *call) {
	if strings.HasPrefix(method, "create") {
		r.ddl.create(table, r.doubt > 0 || method == "createTableIfNotExists")
	}
	b := &knexBuilder{r: r, table: table}
	r.enter(build, &call{this: b, args: []value{b}, place: c.place})
	for _, change := range b.changes {
		change()
	}
}

func (b *knexBuilder) later(c *call, change func(d *ddl)) {
	r, doubtful := b.r, b.r.doubt > 0
	r.effects++
	r.followed[c.node] = true
	b.changes = append(b.changes, func() {
		r.ddl.at, r.ddl.doubtful = c.place, doubtful
		change(r.ddl)
	})
}

func (b *knexBuilder) names(values ...value) []string {
	var names []string
	for _, v := range flatten(values...) {
		names = append(names, b.r.identifier(spell(v)))
	}
	return names
}

// keyName is the stated name of a unique key, or the one that Knex gives it.
func (b *knexBuilder) keyName(columns []string, stated value) string {
	if name, ok := stated.(text); ok {
		return string(name)
	}
	return spellOr(option(stated, "indexName"), strings.ToLower(b.table+"_"+strings.Join(columns, "_")+"_unique"))
}

func (b *knexBuilder) member(method string) value {
	return builtin(func(c *call) value {
		if column, ok := knexTypes[strings.ToLower(method)]; ok {
			return b.column(strings.ToLower(method), column, c)
		}
		if method == "timestamps" {
			b.timestamps(c)
		} else {
			b.later(c, func(d *ddl) { b.change(d, method, c) })
		}
		return nil
	})
}

func (b *knexBuilder) change(d *ddl, method string, c *call) {
	columns, first := b.names(c.arg(0)), b.r.identifier(spell(c.arg(0)))
	switch method {
	case "primary":
		d.addKey(b.table, primaryKey, "", columns...)
	case "unique":
		d.addKey(b.table, uniqueKey, b.keyName(columns, c.arg(1)), columns...)
	case "dropUnique":
		d.dropKey(b.table, b.keyName(columns, c.arg(1)))
	case "dropPrimary":
		d.dropKey(b.table, b.table+"_pkey")
	case "dropColumn", "dropColumns":
		for _, column := range b.names(c.args...) {
			d.dropColumn(b.table, column)
		}
	case "dropTimestamps":
		d.dropColumn(b.table, "created_at")
		d.dropColumn(b.table, "updated_at")
	case "renameColumn":
		d.renameColumn(b.table, first, b.r.identifier(spell(c.arg(1))))
	case "setNullable", "dropNullable":
		d.setNullable(b.table, first, method == "setNullable")
	case "index", "dropIndex", "foreign", "dropForeign", "comment", "engine", "charset", "collate", "check", "dropChecks":
	default:
		d.define(b.table, contract.Column{Name: hole})
	}
}

func (b *knexBuilder) timestamps(c *call) {
	names := []string{"created_at", "updated_at"}
	if isTrue(c.arg(2)) || isTrue(option(c.arg(0), "useCamelCase")) {
		names = []string{"createdAt", "updatedAt"}
	}
	for _, name := range names {
		column := b.column("timestamp", knexTypes["timestamp"], c.with(text(name)))
		column.Nullable = new(!isTrue(c.arg(1)) && !isTrue(option(c.arg(0), "defaultToNow")))
	}
}

// knexColumn takes a column's modifiers.
type knexColumn struct {
	composite
	contract.Column
	table    *knexBuilder
	replaces bool
}

func (b *knexBuilder) column(method string, stated contract.Column, c *call) *knexColumn {
	column := &knexColumn{Column: stated, table: b}
	column.Name, column.Nullable = b.r.identifier(spellOr(c.arg(0), "id")), new(true)
	switch {
	case len(c.args) < 2:
	case method == "decimal":
		if column.Length = integer(c.arg(1)); len(c.args) > 2 {
			column.Scale = integer(c.arg(2))
		}
	case stated.Length > 0:
		column.Length = integer(c.arg(1))
	case method == "text":
		column.Type, column.Family = "", contract.Text
	}
	b.later(c, func(d *ddl) {
		if column.replaces {
			d.redefine(b.table, column.Column)
		} else {
			d.define(b.table, column.Column)
		}
	})
	if strings.HasSuffix(method, "increments") {
		if column.Nullable = new(false); option(c.arg(1), "primaryKey") != boolean(false) {
			b.later(c, func(d *ddl) { d.addKey(b.table, primaryKey, "", column.Name) })
		}
	}
	return column
}

func (column *knexColumn) member(modifier string) value {
	return builtin(func(c *call) value {
		switch modifier {
		case "notNullable", "notNull", "nullable":
			column.Nullable = new(modifier == "nullable")
		case "alter":
			if column.replaces = true; len(c.args) > 0 {
				column.Nullable = nil
			}
		case "primary", "unique":
			column.table.later(c, func(d *ddl) { column.table.change(d, modifier, c.with(text(column.Name), c.arg(0))) })
		}
		return column
	})
}
